def solve(text: str) -> list[str]:
    records = text.split("\n")
    if not records[-1]:
        records.pop()
    return records
