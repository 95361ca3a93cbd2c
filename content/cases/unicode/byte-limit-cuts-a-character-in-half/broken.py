def solve(text: str, limit: int) -> str:
    data = text.encode("utf-8")
    end = min(limit, len(data))
    return data[:end].decode("utf-8")
