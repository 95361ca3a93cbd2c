ESCAPES = {r"\\": "\\", r"\n": "\n", r"\t": "\t"}


def solve(text: str) -> str:
    for escape, char in ESCAPES.items():
        text = text.replace(escape, char)
    return text
