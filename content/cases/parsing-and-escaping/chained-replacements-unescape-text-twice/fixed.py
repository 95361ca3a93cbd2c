import re

ESCAPES = {r"\\": "\\", r"\n": "\n", r"\t": "\t"}


def solve(text: str) -> str:
    return re.sub(r"\\.", lambda match: ESCAPES.get(match[0], match[0]), text)
