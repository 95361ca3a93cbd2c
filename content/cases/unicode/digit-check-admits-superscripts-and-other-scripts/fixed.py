def solve(field: str, maximum: int) -> int | None:
    if not (field.isascii() and field.isdigit()):
        return None
    value = int(field)
    return value if value <= maximum else None
