def to_index(text: str, offset: int) -> int:
    return offset - sum(ord(char) > 0xFFFF for char in text[:offset])


def solve(text: str, start: int, end: int, replacement: str) -> str:
    before = text[: to_index(text, start)]
    after = text[to_index(text, end) :]
    return before + replacement + after
