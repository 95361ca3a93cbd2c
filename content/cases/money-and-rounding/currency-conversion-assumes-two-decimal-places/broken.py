from decimal import Decimal
from fractions import Fraction

CURRENCIES = {"JPY", "KRW", "EUR", "USD", "BHD", "KWD"}


def solve(amount: int, source: str, target: str, rate: Decimal) -> int:
    if source not in CURRENCIES or target not in CURRENCIES:
        raise ValueError("unsupported currency")
    return round(amount * Fraction(rate))
