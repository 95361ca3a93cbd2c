def is_newer(number: int, last: int, modulus: int) -> bool:
    return 0 < (number - last) % modulus < modulus // 2


def solve(bits: int, last: int, arrivals: list[int]) -> list[int]:
    modulus = 2**bits
    accepted = []
    for number in arrivals:
        if is_newer(number, last, modulus):
            accepted.append(number)
            last = number
    return accepted
