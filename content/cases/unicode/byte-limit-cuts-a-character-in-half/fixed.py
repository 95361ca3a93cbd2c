def solve(text: str, limit: int) -> str:
    data = text.encode("utf-8")
    end = min(limit, len(data))
    while end < len(data) and data[end] & 0xC0 == 0x80:
        end -= 1
    return data[:end].decode("utf-8")
