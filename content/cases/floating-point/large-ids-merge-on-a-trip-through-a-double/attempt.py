def solve(cells: list[str]) -> list[int]:
    ids = []
    for cell in cells:
        number = int(cell) if cell.isdigit() else float(cell)
        if number % 1 or not 0 <= number < 2**64:
            raise ValueError(f"not a valid id: {cell}")
        ids.append(int(number))
    return list(dict.fromkeys(ids))
