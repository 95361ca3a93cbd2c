Response = tuple[list[int], str | None]


def solve(responses: dict[str | None, Response]) -> list[int]:
    found = []
    token = None
    while True:
        items, token = responses[token]
        found.extend(items)
        if not items or token is None:
            return found
