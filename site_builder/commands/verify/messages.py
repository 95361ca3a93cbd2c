"""Compare what a record says of a failed test with a fresh run, allowing for time and chance."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from site_builder.model import Tree

REPEATS = 5
WORD = re.compile(r"[\w.:+/-]+|\S")
READS_CLOCK = re.compile(rb"today\(|now\(|time(?:_ns)?\(")
# These are the same in two runs, and differ on another day.
MOMENT = re.compile(
    r"\b(?:date|datetime|time|struct_time|Timestamp)\([^()]*"
    r"|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
    r"|(?<!\d)(?:[12]\d{9,18}(?:\.\d+)?|20\d{6}(?:[T_-]\d{4,6})?|7\d{5})(?!\d)"
    r"|(?:\d\d? )?\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*,? +\d+(?:, \d{4})?"
)


def _parts_of_now() -> set[str]:
    """The words and numbers that code may have taken from the clock a moment ago."""
    parts: set[str] = set()
    for moment in (datetime.now(UTC), datetime.now(UTC) - timedelta(minutes=1)):
        words = moment.strftime("%Y %Y-%m %m %d %H %M %j %V %a %A %b %B").split()
        parts.update(words, (word.lstrip("0") or "0" for word in words))
    return parts


def could_be_chance(recorded: str, fresh: str, tree: Tree, again: Callable[[], str]) -> bool:
    """Whether two texts differ only in words that the clock gave, or that vary from run to run."""
    reads_clock = any(READS_CLOCK.search(data) for data in tree.values())

    def words(text: str) -> list[str]:
        return WORD.findall(MOMENT.sub("<moment>", text) if reads_clock else text)

    theirs, ours = words(recorded), words(fresh)
    is_aligned = len(theirs) == len(ours)
    differing = {index for index, word in enumerate(ours) if theirs[index : index + 1] != [word]}
    if reads_clock:
        now = _parts_of_now()
        differing = {index for index in differing if ours[index] not in now}
    for _ in range(REPEATS):
        if is_aligned and not differing:
            return True
        other = words(again())
        if len(other) != len(ours) or (other != ours and not is_aligned):
            return True  # the text has no steady shape that words could be compared in
        differing = {index for index in differing if other[index] == ours[index]}
    return is_aligned and not differing
