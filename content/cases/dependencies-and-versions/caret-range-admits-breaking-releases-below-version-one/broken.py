def parse(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def allows(base: list[int], version: list[int]) -> bool:
    return version >= base and version[0] == base[0]


def solve(requirement: str, available: list[str]) -> str | None:
    base = parse(requirement.removeprefix("^"))
    matches = [version for version in available if allows(base, parse(version))]
    return max(matches, key=parse, default=None)
