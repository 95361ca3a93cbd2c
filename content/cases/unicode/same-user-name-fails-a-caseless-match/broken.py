def key(name: str) -> str:
    return name.casefold()


def solve(names: list[str], query: str) -> list[int]:
    wanted = key(query)
    return [index for index, name in enumerate(names) if key(name) == wanted]
