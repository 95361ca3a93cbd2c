import operator
import re
from collections import deque

RANK = {"+": 0, "-": 0, "*": 1, "/": 1}
APPLY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv}


def operand(tokens: deque[str]) -> int:
    token = tokens.popleft()
    if token != "(":
        return int(token)
    value = expression(tokens)
    tokens.popleft()
    return value


def expression(tokens: deque[str], minimum: int = 0) -> int:
    value = operand(tokens)
    while tokens and tokens[0] in RANK and RANK[tokens[0]] >= minimum:
        symbol = tokens.popleft()
        right = expression(tokens, RANK[symbol] + 1)
        value = APPLY[symbol](value, right)
    return value


def solve(formula: str) -> int:
    return expression(deque(re.findall(r"[0-9]+|\S", formula)))
