def solve(text: str) -> list[str]:
    return text.splitlines()
