END = 0
PAD = 1


def solve(data: bytes) -> dict[int, bytes]:
    options = {}
    position = 0
    while position < len(data):
        kind = data[position]
        if kind == END:
            break
        if kind == PAD:
            position += 1
            continue
        if position + 1 == len(data):
            raise ValueError("option has no length")
        length = data[position + 1]
        if length < 2:
            raise ValueError("option is too short")
        if position + length > len(data):
            raise ValueError("option runs past the end")
        options[kind] = data[position + 2 : position + length]
        position += length
    return options
