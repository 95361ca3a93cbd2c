import json
from pathlib import Path

PRICES = json.loads(Path("prices.json").read_text())


def total(names):
    return sum(PRICES[name] for name in set(names))
