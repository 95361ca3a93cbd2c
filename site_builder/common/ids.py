"""Case ids. Two ids are equal when prefix and number are, whatever the case or padding."""

import re
from functools import cache
from typing import Self

import msgspec

PREFIX = r"[A-Za-z](?:[A-Za-z0-9_-]{0,38}[A-Za-z_-])?"
PATTERN = re.compile(rf"({PREFIX})([0-9]{{1,15}})")
# Also takes the ids of later variants, which may be a digit longer than any that can be written.
RUNNING_ON = re.compile(rf"({PREFIX})([0-9]{{1,16}})")
HINT = "An id is letters, digits, - and _; it starts with a letter and ends in a number: FC-00011."


def _parts(text: str) -> tuple[str, str]:
    match = RUNNING_ON.fullmatch(text)
    if not match:
        raise ValueError(f"the id {text[:80]!r} is not a plain name")
    return match[1], match[2]


class CaseId(msgspec.Struct, frozen=True):
    prefix: str
    number: int
    width: int

    @classmethod
    def parse(cls, text: str) -> Self:
        prefix, digits = _parts(text)
        return cls(prefix, int(digits), len(digits) if digits[0] == "0" else 1)

    def __str__(self) -> str:
        return f"{self.prefix}{self.number:0{self.width}}"


@cache  # a rebuild asks several times for every id
def id_key(text: str) -> tuple[str, int]:
    """What decides the order and the equality of ids."""
    prefix, digits = _parts(text)
    return prefix.upper(), int(digits)


def key_if_id(text: str) -> tuple[str, int] | None:
    """Like `id_key`, for text that may be no id."""
    return id_key(text) if PATTERN.fullmatch(text) else None


def shifted(text: str, by: int) -> str:
    parsed = CaseId.parse(text)
    return str(CaseId(parsed.prefix, parsed.number + by, parsed.width))


def next_free(taken: list[str], prefix: str) -> str:
    """The id after the highest one with this prefix."""
    ours = [text for text in taken if id_key(text)[0] == prefix.upper()]
    return shifted(max(ours, key=id_key), 1) if ours else f"{prefix}00001"


def first_of(text: str, variant: int | None) -> str:
    """The id that variant 1 has, or would have, in the family of this case."""
    return shifted(text, -min((variant or 1) - 1, CaseId.parse(text).number))
