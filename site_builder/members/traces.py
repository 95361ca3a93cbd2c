"""Traces of held material: the short texts by which the audit would know it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from site_builder import scripts
from site_builder.load.folder import HELD_FILES
from site_builder.members.finder import SHORTEST, squeeze
from site_builder.model import Family, File, HeldRepair
from site_builder.render import prose
from site_builder.run import record_text
from site_builder.values import identity

Traces = dict[bytes, str]  # squeezed text, and the place that it comes from

SHORTEST_WORDS, PROSE_WINDOW = 20, 8
IMPORT = re.compile(r"\s*(import|from\s+[\w.]+\s+import)\s")


def _code_traces(file: File) -> Iterator[tuple[int, bytes]]:
    """Each line, and each pair of lines, since a repair may be short or only move a line."""
    lines = [
        (number, squeeze(line.encode()))
        for number, line in enumerate(file.text.split("\n"), 1)
        if line.strip() and not IMPORT.match(line)
    ]
    pairs = [(number, first + second) for (number, first), (_, second) in pairwise(lines)]
    for number, text in lines + pairs:
        telling = len(text) >= (SHORTEST_WORDS if text.isalpha() else SHORTEST)
        if telling and re.search(rb"[0-9A-Za-z\x80-\xff]", text):  # not a ruled line
            yield number, text


def _prose_traces(file: File) -> Iterator[tuple[int, bytes]]:
    """Each run of a few words, both as it reads and as it is written."""
    for text in (prose.to_text(file.text, "markdown"), file.text):
        words = [(n, word) for n, line in enumerate(text.split("\n"), 1) for word in line.split()]
        for start in range(max(len(words) - PROSE_WINDOW, 0) + 1):
            window = words[start : start + PROSE_WINDOW]
            if (
                len(trace := squeeze("".join(word for _, word in window).encode()))
                >= SHORTEST_WORDS
            ):
                yield window[0][0], trace


def _traces(file: File, is_code: bool) -> Traces:
    found = _code_traces(file) if is_code else _prose_traces(file)
    return {text: f"{file.path}:{number}" for number, text in found}


def file_traces(files: dict[str, File]) -> Traces:
    traces: Traces = {}
    for name in HELD_FILES:
        if name in files:
            traces |= _traces(files[name], name.endswith(".py"))
    return traces


def source_traces(family: Family) -> Traces:
    """Of what the author wrote. A record's repair lies inside the record."""
    inside: dict[File, bool] = {}
    for plan in family.plans:
        if "fixed" in plan.solvers:
            inside[plan.solvers["fixed"]] = True
        if "fixed" in plan.scripts:
            inside[File(plan.origin.path, record_text.dissect(plan.scripts["fixed"]).solver)] = True
        if plan.repair:
            inside[File(plan.origin.path, plan.repair)] = False
    traces: Traces = {}
    for file, is_code in inside.items():
        traces |= _traces(file, is_code)
    return traces | file_traces(family.files)


def result_traces(repair: HeldRepair) -> Traces:
    """Of what came of running it."""
    name = repair.cases[0].about.id
    digests = [scripts.sha256(case.stages["fixed"].script) for case in repair.cases]
    fixtures = [identity(fixture)[1:200] for fixture in repair.held_out]
    return {squeeze(text.encode()): f"the held results of {name}" for text in digests + fixtures}
