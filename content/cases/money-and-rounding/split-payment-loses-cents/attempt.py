def solve(total: int, weights: list[int]) -> list[int]:
    whole = sum(weights)
    if whole == 0:
        raise ValueError("nobody has a share")
    shares = [(2 * total * weight + whole) // (2 * whole) for weight in weights]
    shares[0] += total - sum(shares)
    return shares
