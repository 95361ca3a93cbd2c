def solve(runs: list[dict[str, int | None]], count: int) -> dict[str, int | None]:
    merged = {}
    for run in reversed(runs[:count]):
        merged.update(run)
    older = runs[count] if count < len(runs) else {}
    return {key: value for key, value in merged.items() if value is not None or key in older}
