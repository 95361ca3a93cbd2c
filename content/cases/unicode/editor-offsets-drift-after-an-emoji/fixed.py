def solve(text: str, start: int, end: int, replacement: str) -> str:
    data = text.encode("utf-16-le")
    before = data[: 2 * start].decode("utf-16-le")
    after = data[2 * end :].decode("utf-16-le")
    return before + replacement + after
