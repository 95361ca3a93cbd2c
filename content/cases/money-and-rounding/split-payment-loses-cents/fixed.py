def solve(total: int, weights: list[int]) -> list[int]:
    whole = sum(weights)
    if whole == 0:
        raise ValueError("nobody has a share")
    shares = [total * weight // whole for weight in weights]
    order = sorted(range(len(weights)), key=lambda payer: -(total * weights[payer] % whole))
    for payer in order[: total - sum(shares)]:
        shares[payer] += 1
    return shares
