import re


def solve(text: str) -> list[str]:
    records = re.split(r"\r?\n", text)
    if not records[-1]:
        records.pop()
    return records
