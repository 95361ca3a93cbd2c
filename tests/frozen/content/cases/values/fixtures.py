from collections import deque
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction


def fixtures(variant):
    values = {
        "tuple": (1, 1.0, True, None),
        "text": ["\xe9", "\ud800", b"\0"],
        "numbers": [2**53, float("nan"), Decimal("1.50"), Fraction(1, 3)],
        "containers": [{"b", "a"}, frozenset([2]), {2: 1, "$": 0}, {"z": 1, "a": 2}, deque([1], 3)],
        "times": [date(2026, 1, 2), time(3), datetime(2026, 1, 2, tzinfo=UTC), timedelta(1)],
    }
    return [(label, (value,), value) for label, value in values.items()]
