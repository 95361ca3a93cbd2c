JUMPS = ("jump", "jz")


def solve(code: list[tuple[str, int]]) -> list[tuple[str, int]]:
    moved = {}
    kept = []
    for address, (op, operand) in enumerate(code):
        if op == "nop":
            continue
        moved[address] = len(kept)
        kept.append((op, operand))
    return [(op, moved.get(operand, operand) if op in JUMPS else operand) for op, operand in kept]
