HEADER = 2


def solve(reads: list[bytes]) -> tuple[list[bytes], bytes]:
    payloads = []
    buffer = b""
    for chunk in reads:
        buffer += chunk
        while len(buffer) >= HEADER:
            size = int.from_bytes(buffer[:HEADER], "big")
            if len(buffer) < size:
                break
            payloads.append(buffer[HEADER : HEADER + size])
            buffer = buffer[HEADER + size :]
    return payloads, buffer
