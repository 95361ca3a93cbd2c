def solve(text: str, start: int, end: int, replacement: str) -> str:
    before = text[:start]
    after = text[end:]
    return before + replacement + after
