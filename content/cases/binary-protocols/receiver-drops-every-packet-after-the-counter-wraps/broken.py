def is_newer(number: int, last: int) -> bool:
    return number > last


def solve(bits: int, last: int, arrivals: list[int]) -> list[int]:
    accepted = []
    for number in arrivals:
        if is_newer(number, last):
            accepted.append(number)
            last = number
    return accepted
