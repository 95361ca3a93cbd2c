"""The sizes and characters in a set of inputs, and those that generated ones never reach."""

import string
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from site_builder.model import Fixture
from site_builder.values.encoding import decode, split_tag
from site_builder.values.matching import expects_error


class Measure(NamedTuple):
    slack: int  # how many times smaller than the published ones generated values may stay
    ordinary: int  # published values up to this need no match
    wording: str


MEASURES = {
    "number": Measure(10, 100, "numbers of {:,} digits"),
    "text": Measure(2, 16, "text of length {:,}"),
    "items": Measure(2, 8, "{:,} items"),
}
ASCII_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)


def _class_of(char: str) -> str:
    """Letters and digits stand for their like. Each ASCII sign stands for itself."""
    if char.isascii():
        return next((each for each in ASCII_CLASSES if char in each), char)
    return f"{unicodedata.category(char)[0]} {ord(char) > 0xFFFF}"


def _parts(data: Any) -> Iterator[Any]:
    """The numbers, texts and collections in an encoded value."""
    tag, payload = split_tag(data)
    if tag in ("$int", "$str", "$bytes", "$decimal"):
        value = decode(data)
        if tag != "$decimal":
            yield value
        elif value.is_finite():
            yield 10 ** min(max(value.adjusted(), 0), 5000)
    elif tag in ("$tuple", "$set", "$frozenset", "$dict"):
        yield from _parts(payload)
    elif tag in ("$deque", "$dataclass"):
        yield from _parts(payload[tag == "$dataclass"])
    elif not tag:
        yield data
        inner = [*data, *data.values()] if type(data) is dict else data
        for each in inner if type(inner) is list else ():
            yield from _parts(each)


class Range:
    """Each size and each class of character, with the position of an input that has it."""

    def __init__(self, fixtures: list[Fixture]) -> None:
        self.sizes: dict[tuple[str, str], tuple[int, int]] = {}  # by argument and measure
        self.characters: dict[str, tuple[str, int]] = {}
        self.arguments: set[str] = set()
        for index, (_, given, expected) in enumerate(fixtures):
            named = given.items() if isinstance(given, dict) else enumerate(given, 1)
            for name, argument in () if expects_error(expected) else named:
                self.arguments.add(str(name))
                for part in _parts(argument):
                    self._add(str(name), part, index)

    def _add(self, argument: str, part: Any, index: int) -> None:
        if type(part) in (int, float):
            measure, size = "number", int(abs(part))
        elif isinstance(part, str | bytes | list | dict):
            measure, size = "text" if isinstance(part, str | bytes) else "items", len(part)
        else:
            return
        if size > self.sizes.get((argument, measure), (0, 0))[0]:
            self.sizes[argument, measure] = size, index
        for char in dict.fromkeys(part) if isinstance(part, str) else ():
            self.characters.setdefault(_class_of(char), (char, index))

    def largest(self, argument: str, measure: str) -> int:
        """An argument may be named on one side and numbered on the other: then any counts."""
        names = [argument] if argument in self.arguments else self.arguments
        return max((self.sizes.get((name, measure), (0, 0))[0] for name in names), default=0)

    def extremes(self) -> list[int]:
        return [index for _, index in (*self.sizes.values(), *self.characters.values())]


def _figure(measure: str, size: int) -> int:
    if measure != "number":
        return size
    return len(str(size)) if size.bit_length() < 2048 else int(size.bit_length() * 0.30103) + 1


def gaps(published: list[Fixture], generated: list[Fixture]) -> Iterator[tuple[str, str]]:
    """A key and a sentence for each thing that only the published inputs have."""
    wanted, made = Range(published), Range(generated)
    for (argument, measure), (size, index) in wanted.sizes.items():
        slack, ordinary, wording = MEASURES[measure]
        if size > ordinary and size > slack * (reached := made.largest(argument, measure)):
            yield (
                f"argument {argument} :: {measure}",
                f"argument {argument} has {wording.format(_figure(measure, size))} in "
                f"`{published[index].label}`, and at most {_figure(measure, reached):,} here",
            )
    missing = [each for name, each in wanted.characters.items() if name not in made.characters]
    if missing:
        chars = "".join(sorted(char for char, _ in missing))
        label = published[missing[0][1]].label
        yield (
            f"characters :: {chars!a}",
            f"no generated input has characters like {chars!a}, as in `{label}`",
        )
