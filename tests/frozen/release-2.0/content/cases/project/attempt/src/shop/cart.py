import json
from pathlib import Path

PRICES = json.loads(Path("prices.json").read_text())


def total(names):
    return PRICES[names[0]] * len(names)
