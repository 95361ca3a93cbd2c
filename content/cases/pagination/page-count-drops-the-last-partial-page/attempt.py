def solve(total: int, page_size: int) -> int:
    if page_size < 1:
        raise ValueError("page size must be positive")
    return total // page_size + 1
