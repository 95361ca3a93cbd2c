"""Check numbered lines of code against the files that they are taken from."""

from collections.abc import Callable
from itertools import pairwise

from site_builder.commands.verify.marked_parts import MarkedPart
from site_builder.commands.verify.part_checks import Check, has_only
from site_builder.common.visible import visible
from site_builder.judge.stage_files import lines_of, text_at
from site_builder.model import Stage

LONGEST_LINE = 1000
GAP, CUT = "  ...", "  ... and more"


def _is_line(shown: str, lines: list[str], number: str) -> bool:
    if not (number.isascii() and number.isdigit() and 0 < int(number[:9]) <= len(lines)):
        return False
    line = lines[int(number[:9]) - 1]
    return shown == visible(line[:LONGEST_LINE], keep="\t") + "…" * (len(line) > LONGEST_LINE)


def _other_lines(part: MarkedPart) -> list[str] | None:
    """The unnumbered lines after the caption. None if the caption says more than a file's name."""
    text = part.text
    start = part.numbered[0][1] if part.numbered else len(text.removesuffix(f"{CUT}\n"))
    if not has_only(text[:start], part.code_texts):
        return None
    numbered, others = {place for _, place in part.numbered}, []
    for line in text[start:].split("\n")[:-1]:
        others += [line] * (start not in numbered)
        start += len(line) + 1
    return others if start == len(text) and set(others) <= {GAP, CUT} else None


def excerpt(stage: Stage, wanted: Callable[[str, list[int]], bool] = lambda *_: True) -> Check:
    """Lines of the file that the caption names, in order, with each omission marked."""
    paths = {visible(path): path for path in stage.tree}

    def check(part: MarkedPart) -> bool:
        others, shown = _other_lines(part), part.numbered_lines
        if others is None or len(part.code_texts) != 1 or part.code_texts[0] not in paths:
            return False
        path = paths[part.code_texts[0]]
        lines = lines_of(text_at(stage, path) or "")
        if not all(_is_line(text, lines, number) for number, text in shown):
            return False
        numbers = [int(number) for number, _ in shown]
        jumps = sum(second - first > 1 for first, second in pairwise(numbers))
        return numbers == sorted(set(numbers)) and jumps <= len(others) and wanted(path, numbers)

    return check


def change(before: Stage, after: Stage, path: str, captioned: bool = True) -> Check:
    """Any diff will do whose lines are true, and that misses no change unless it says so."""
    texts = text_at(before, path), text_at(after, path)
    old, new = (lines_of(text or "") if None not in texts else [] for text in texts)

    def check(part: MarkedPart) -> bool:
        others, shown = _other_lines(part), part.numbered_lines
        if others is None or part.code_texts != [visible(path)] * captioned:
            return False
        sides = {"- ": old, "  ": old, "+ ": new}
        if not all(_is_line(text[2:], sides.get(text[:2], []), number) for number, text in shown):
            return False

        def kept(sign: str) -> list[str]:
            changed = {int(number) for number, text in shown if text[:2] == sign}
            return [line for number, line in enumerate(sides[sign], 1) if number not in changed]

        return others[-1:] == [CUT] or kept("- ") == kept("+ ")

    return check
