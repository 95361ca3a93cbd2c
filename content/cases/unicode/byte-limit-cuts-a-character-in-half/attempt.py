def solve(text: str, limit: int) -> str:
    data = text.encode("utf-8")
    end = min(limit, len(data))
    if end < len(data):
        while end and data[end - 1] & 0xC0 == 0x80:
            end -= 1
        if end and data[end - 1] >= 0xC0:
            end -= 1
    return data[:end].decode("utf-8")
