Response = tuple[list[int], str | None]


def solve(responses: dict[str | None, Response]) -> list[int]:
    found = []
    token = None
    empty_pages = 0
    while True:
        items, token = responses[token]
        found.extend(items)
        empty_pages = 0 if items else empty_pages + 1
        if empty_pages == 3 or token is None:
            return found
