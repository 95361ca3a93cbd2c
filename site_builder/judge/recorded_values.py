"""Compare two values as the recorder wrote them, and find the part in which they differ."""

import re
from functools import lru_cache
from typing import NamedTuple

from site_builder.judge.stages import shared_start
from site_builder.suites.inside.short_repr import LONGEST, LONGEST_RECORDED, shortened

STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
TOKEN = re.compile(rf"{STRING}|[][(){{}}]|[,:] ")
# Such as `[`, `deque([`, `Point(` before `x=`, and `Pair(`. A date or a Decimal is one thing.
OPENING = re.compile(r"(\w+\()?[\[{]|\(|\w+\((?=\w+=)")
FIELD = re.compile(r"(\w+)=(.*)")
OPAQUE = re.compile(r"<+\w+>+")
EMPTY = re.compile(r"\w+\(\)|\[\]|\{\}")
CONTEXT = 30  # characters before the place where two long texts differ


class Difference(NamedTuple):
    path: str  # from the value to its part, such as `.rows[2]`
    ours: str
    theirs: str


def _shape(text: str) -> str:
    opening = OPENING.match(text)
    return opening[0] if opening else ""


def form(text: str) -> str:
    """What kind of value it is, roughly. All numbers are of one kind."""
    return "text" if text.startswith(("'", '"')) else _shape(text)


def _split(text: str, separator: str) -> list[str]:
    """At each separator that is in no bracket and no string."""
    pieces, start, depth = [], 0, 0
    for token in TOKEN.finditer(text):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == separator and not depth:
            pieces.append(text[start : token.start()])
            start = token.end()
    return [*pieces, text[start:]] if text else []


def _parts(text: str) -> dict[str, str]:
    """The entries or fields of a value, each under the path that leads to it."""
    shape = _shape(text)
    inner = text[len(shape) : -sum(map(shape.count, "([{"))]
    entries, parts = _split(inner.removesuffix(","), ", "), {}
    for index, entry in enumerate(entries):
        if entry == "…":
            continue
        if field := FIELD.fullmatch(entry):
            parts[f".{field[1]}"] = field[2]
        elif shape.endswith("{"):
            pair = _split(entry, ": ")
            if not (shape == "defaultdict({" and EMPTY.fullmatch(pair[-1])):  # a look-up made it
                parts[f"[{pair[0]}]"] = pair[-1]
        elif "…" in entries[:index]:
            parts[f"[{index - len(entries)}]"] = entry
        else:
            parts[f"[{index}]"] = entry
    return parts


@lru_cache(maxsize=256)
def difference(ours: str, theirs: str) -> Difference | None:
    """None if they agree in all that can be compared.

    A repair may add a field, or keep a pair where there was a number. Neither makes a value wrong.
    """
    if ours == theirs or max(len(ours), len(theirs)) > LONGEST_RECORDED:
        return None
    whole = Difference("", ours, theirs)
    if "None" in (ours, theirs):
        return whole
    if OPAQUE.fullmatch(ours) or OPAQUE.fullmatch(theirs):
        return None
    if ours.endswith("()") or theirs.endswith("()"):  # an empty container shows no shape
        return whole
    if form(ours) != form(theirs):
        return None
    if not _shape(ours):
        return whole
    left, right = _parts(ours), _parts(theirs)
    if list(left) != list(right) and not any(path.startswith(".") for path in left):
        shapes = [{_shape(path[1:]) or path[1] == "<" for path in each} for each in (left, right)]
        return None if all(shapes) and shapes[0] != shapes[1] else whole
    for path in left:
        if path in right and (found := difference(left[path], right[path])):
            return found._replace(path=path + found.path)
    return None


def told_apart(ours: str, theirs: str) -> tuple[str, str]:
    """Both as short as a page needs, with the place where they differ in sight."""
    start = shared_start(ours, theirs) - CONTEXT
    if start > 0 and max(len(ours), len(theirs)) > LONGEST:
        ours, theirs = f"…{ours[start:]}", f"…{theirs[start:]}"
    return shortened(ours), shortened(theirs)
