"""Wrong fixes that a person might write, and inputs made from the published ones to expose them."""

import ast
import random
from collections.abc import Callable, Iterator
from typing import Any

from site_builder.model import Fixture
from site_builder.strength.mutants import Mutant, small_changes
from site_builder.values.encoding import encode, identity, split_tag

SEPARATORS = ("|", ",", "\0", "\x1f", "||")
HUGE = 10**17  # a float cannot tell such a number from its neighbours
STRETCHED_INPUTS = 400


def _is_separator(value: object) -> bool:
    return isinstance(value, str | bytes) and 0 < len(value) <= 3 and not value.isalnum()


def other_guesses(node: ast.AST, field: str) -> Iterator[ast.AST]:
    """For a wrong stage: each small change, and constants and separators further off."""
    yield from small_changes(node, field)
    match node:
        case ast.Constant(value=str() | bytes() as text) if _is_separator(text):
            others = (each if isinstance(text, str) else each.encode() for each in SEPARATORS)
            yield from (ast.Constant(each) for each in others if each != text)
        case ast.Constant(value=float(number)) if number:
            yield from (ast.Constant(number * factor) for factor in (1e-3, 0.1, 10, 1e3))
        case ast.Constant(value=int(number)) if number > 1:
            numbers = {number // 2, number * 2, number * 10, number * 1000} - {number - 1}
            yield from map(ast.Constant, sorted(numbers))


def through_floats(node: ast.AST, _: str) -> Iterator[ast.AST]:
    """For a repair: its whole-number division, done in floating point."""
    match node:
        case ast.BinOp(left=left, op=ast.FloorDiv(), right=right):
            floor = ast.BinOp(ast.BinOp(left, ast.Div(), right), ast.FloorDiv(), ast.Constant(1))
            yield ast.Call(ast.Name("int"), [floor], [])


def _mapped(data: Any, change: Callable[[Any], Any]) -> Any:
    """An encoded value with each of its numbers, texts and bytes changed."""
    tag, payload = split_tag(data)
    if tag == "$bytes":
        return encode(change(bytes.fromhex(payload)))
    if tag:
        return {tag: _mapped(payload, change)} if tag in ("$tuple", "$set", "$dict") else data
    if type(data) is list:
        return [_mapped(each, change) for each in data]
    if type(data) is dict:
        return {key: _mapped(each, change) for key, each in data.items()}
    return encode(change(data))


def _stretched(published: list[Fixture]) -> Iterator[Any]:
    """Some arguments are scaled up, to a round multiple or to one beside it."""
    rng = random.Random(0)

    def stretch(argument: Any) -> Any:
        factor, offset = rng.choice([(1, 0), (HUGE, 0), (HUGE, -1), (HUGE, 1)])
        return _mapped(argument, lambda n: n * factor + offset if type(n) is int and n else n)

    for _ in range(STRETCHED_INPUTS):
        given = rng.choice(published).arguments
        if isinstance(given, dict):
            yield {name: stretch(each) for name, each in given.items()}
        else:
            yield list(map(stretch, given))


def _swapped(published: list[Fixture], old: Any, new: Any) -> Iterator[Any]:
    def swap(value: Any) -> Any:
        if type(value) is not type(old):
            return value
        if isinstance(value, str | bytes):
            return value.replace(old, new)
        step = value - old
        return new + step if abs(step) <= 1 else value

    return (_mapped(each.arguments, swap) for each in published)


def telling_inputs(near_miss: Mutant, published: list[Fixture], of_repair: bool) -> list[Any]:
    """Published inputs with the new constant for the old one, or with huge numbers."""
    old, new = near_miss.swap
    if of_repair:
        made = _stretched(published)
    elif _is_separator(old) or (type(old) is type(new) and type(old) in (int, float)):
        made = _swapped(published, old, new)
    else:
        return []
    distinct = {identity(each): each for each in made}
    for each in published:
        distinct.pop(identity(each.arguments), None)
    return [distinct[text] for text in sorted(distinct, key=len)]
