JUMPS = ("jump", "jz")


def solve(code: list[tuple[str, int]]) -> list[tuple[str, int]]:
    moved = {}
    kept = []
    for address, (op, operand) in enumerate(code):
        if op == "nop":
            continue
        moved[address] = len(kept)
        kept.append((op, moved.get(operand, operand) if op in JUMPS else operand))
    return kept
