ESCAPES = {r"\n": "\n", r"\t": "\t", r"\\": "\\"}


def solve(text: str) -> str:
    for escape, char in ESCAPES.items():
        text = text.replace(escape, char)
    return text
