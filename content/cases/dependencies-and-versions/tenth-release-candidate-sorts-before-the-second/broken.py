def precedence(version: str) -> tuple:
    core, _, label = version.partition("+")[0].partition("-")
    numbers = [int(part) for part in core.split(".")]
    return numbers, not label, label


def solve(versions: list[str]) -> list[str]:
    return sorted(versions, key=precedence)
