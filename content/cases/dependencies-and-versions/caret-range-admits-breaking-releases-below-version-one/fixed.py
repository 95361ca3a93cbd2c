def parse(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def allows(base: list[int], version: list[int]) -> bool:
    locked = next((count for count, part in enumerate(base, 1) if part), len(base))
    return version >= base and version[:locked] == base[:locked]


def solve(requirement: str, available: list[str]) -> str | None:
    base = parse(requirement.removeprefix("^"))
    matches = [version for version in available if allows(base, parse(version))]
    return max(matches, key=parse, default=None)
