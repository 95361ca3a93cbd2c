from decimal import Decimal
from fractions import Fraction

DIGITS = {"JPY": 0, "KRW": 0, "EUR": 2, "USD": 2, "BHD": 3, "KWD": 3}


def solve(amount: int, source: str, target: str, rate: Decimal) -> int:
    if source not in DIGITS or target not in DIGITS:
        raise ValueError("unsupported currency")
    scale = Fraction(10 ** DIGITS[target], 10 ** DIGITS[source])
    converted = round(amount * Fraction(rate))
    return round(converted * scale)
