def precedence(version: str) -> tuple:
    core, _, label = version.partition("+")[0].partition("-")
    numbers = [int(part) for part in core.split(".")]
    parts = [
        (not part.isdigit(), int(part) if part.isdigit() else part) for part in label.split(".")
    ]
    return numbers, not label, parts


def solve(versions: list[str]) -> list[str]:
    return sorted(versions, key=precedence)
