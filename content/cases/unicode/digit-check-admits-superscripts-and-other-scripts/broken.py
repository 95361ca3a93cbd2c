def solve(field: str, maximum: int) -> int | None:
    if not field.isdigit():
        return None
    value = int(field)
    return value if value <= maximum else None
