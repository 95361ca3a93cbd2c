"""Snippets: the short texts by which the leak audit recognises held material."""

import re
from collections.abc import Iterator
from itertools import pairwise

from site_builder.common.digests import sha256
from site_builder.examined import Examined
from site_builder.load.file_names import SHARED, is_held
from site_builder.members.finder import SHORTEST, Finder, squeeze
from site_builder.model import Case, Family, File, HeldRepair, Role, Stage
from site_builder.render import prose
from site_builder.values.showing import fixture_parts, show

Snippets = dict[bytes, str]  # squeezed text, and the place that it comes from

SHORTEST_WORDS, PROSE_WINDOW = 20, 8
IMPORT = re.compile(r"\s*(import|from\s+[\w.]+\s+import)\s")


def _code_snippets(file: File) -> Iterator[tuple[int, bytes]]:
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


def _prose_snippets(file: File) -> Iterator[tuple[int, bytes]]:
    """Each run of a few words, both as it reads and as it is written."""
    for text in (prose.to_text(file.text, "markdown"), file.text):
        words = [(n, word) for n, line in enumerate(text.split("\n"), 1) for word in line.split()]
        for start in range(max(len(words) - PROSE_WINDOW, 0) + 1):
            window = words[start : start + PROSE_WINDOW]
            if (
                len(snippet := squeeze("".join(word for _, word in window).encode()))
                >= SHORTEST_WORDS
            ):
                yield window[0][0], snippet


def is_note(name: str) -> bool:
    """Whether a file, by its name in a family, is prose about the code rather than part of it."""
    return "/" not in name and not name.endswith(".py")


def file_snippets(files: dict[str, File]) -> Snippets:
    snippets: Snippets = {}
    for name, file in files.items():
        if "\0" not in file.text:  # the headers of binary files are all alike
            found = _prose_snippets(file) if is_note(name) else _code_snippets(file)
            snippets |= {text: f"{file.path}:{number}" for number, text in found}
    return snippets


def _stage_texts(stage: Stage) -> Iterator[tuple[str, str]]:
    for path, place in stage.places.items():
        yield place, stage.tree[path].decode(errors="replace")
    if not stage.places:
        # All of a public script is published. Of a held one, only the solver is its own.
        script = stage.script if stage.role is not Role.REPAIR else None
        yield f"{stage.name}.py", (script or stage.solver).text
    if stage.note:
        yield f"{stage.name}.md", stage.note


def texts_of(family: Family) -> list[tuple[str, str]]:
    """What the author wrote, in files or inside records, each under its name in a family folder."""
    texts = [(name, file.text) for name, file in family.files.items()]
    shared = {f"{SHARED}/{path}": data for path, data in family.shared.items()}
    for name, data in (shared | family.held_out_tests).items():
        texts.append((name, data.decode(errors="replace")))
    for plan in family.plans[:1] if "case.md" in family.files else family.plans:
        for stage in plan.stages.values():
            texts += _stage_texts(stage)
        if plan.repair_note:
            texts.append(("repair.md", plan.repair_note))
    return list(dict.fromkeys(texts))


def _repair_digests(cases: list[Case]) -> list[str]:
    return [sha256(run.script) for case in cases for run in case.with_role(Role.REPAIR).values()]


def result_snippets(repair: HeldRepair) -> Snippets:
    """The snippets of what came of running the repair: its digests, and the held-out fixtures."""
    name = repair.cases[0].about.id
    digests = _repair_digests(repair.cases)
    fixtures = [", ".join(fixture_parts(fixture))[:200] for fixture in repair.held_out]
    return {squeeze(text.encode()): f"the held results of {name}" for text in digests + fixtures}


def public_anyway(examined: Examined) -> list[bytes]:
    """Snippets that are no leak, since this family's public scripts and results contain them."""
    if not examined.held:  # a held family may have the very same repair and fixtures
        return [digest.encode() for digest in _repair_digests(examined.cases)]
    assert examined.family
    runs = [run for case in examined.public_cases for run in case.runs.values()]
    rows = [row for run in runs for row in run.result.observations]
    values = [show([row.input, row.actual, row.expected]) for row in rows]
    output = [run.script + run.result.stdout + run.result.stderr for run in runs]
    held = [{name: File(name, text)} for name, text in texts_of(examined.family) if is_held(name)]
    finder = Finder(snippet for files in held for snippet in file_snippets(files))
    found = finder.found_in("\n".join(values + output).encode())
    if generator := examined.family.files.get("generate.py"):
        # It builds inputs in the form that the contract states, such as `("close", window),`.
        forms = [text for _, text in _code_snippets(generator) if text.startswith(b"(")]
        found |= Finder(forms).found_in(examined.cases[0].about.contract.encode())
    return sorted(found)
