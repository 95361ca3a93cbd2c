import re


def precedence(version: str) -> tuple:
    core, _, label = version.partition("+")[0].partition("-")
    numbers = [int(part) for part in core.split(".")]
    parts = [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", label)]
    return numbers, not label, parts


def solve(versions: list[str]) -> list[str]:
    return sorted(versions, key=precedence)
