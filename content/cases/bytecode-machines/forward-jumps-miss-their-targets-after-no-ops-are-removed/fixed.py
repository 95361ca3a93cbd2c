JUMPS = ("jump", "jz")


def solve(code: list[tuple[str, int]]) -> list[tuple[str, int]]:
    moved = {}
    kept = []
    for address, (op, operand) in enumerate(code):
        moved[address] = len(kept)
        if op == "nop":
            continue
        kept.append((op, operand))
    moved[len(code)] = len(kept)
    return [(op, moved[operand] if op in JUMPS else operand) for op, operand in kept]
