"""The leak audit: search every file of the site for held material before it is published.

Held material is recognised by snippets, which are short pieces of its text. A snippet that public
code has in its own right, or that the builder puts into every site, is no leak. Code has nothing in
its own right that was pasted into it.
"""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec

from site_builder.browser import shipping
from site_builder.common.files import sha256
from site_builder.content.file_names import CONTROLS, HELD_OUT, SHARED, is_held, stage_of
from site_builder.content.source import Source, load_family
from site_builder.judge.examined import Examined
from site_builder.members.finder import SHORTEST, Finder, squeeze
from site_builder.members.sealing import Key
from site_builder.model import (
    SOLVER_FILE,
    TEST_PATH,
    Case,
    Family,
    HeldRepair,
    Published,
    Role,
    Site,
    Stage,
)
from site_builder.problems import ContentError, Problem
from site_builder.render import prose
from site_builder.render.page_libraries import LIBRARIES, PACKAGES_FOLDER
from site_builder.values.showing import fixture_parts, show
from site_builder.version import PACKAGE, TEMPLATES
from site_builder.work.pool import local_map

SHORTEST_WORDS = 20  # the least letters of a snippet that has only words
PROSE_WINDOW = 8  # the words in a snippet of prose
IMPORT = re.compile(r"\s*(import|from\s+[\w.]+\s+import)\s")
FILES_PER_BATCH = 200
SHORTEST_FILE = 40  # the least bytes by which a whole file is recognised
THREE_LINES = 5  # the snippets of three lines in a row: each line, and two pairs
COMMENT = re.compile(r"^[ \t]*(?:#|//)(.*)", re.M)
NOT_UTF_8 = re.compile("[\udc80-\udcff]")
# The builder's code and text that sites carry, beside what the browser runs.
PUBLISHED_MODULES = ("runner/*.py", "suites/scripts.py", "render/records.py")

Snippets = dict[bytes, str]  # squeezed text, and the place that it comes from


def _as_text(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    return data.decode(errors="surrogateescape")


def _as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _code_snippets(code: str) -> Iterator[tuple[int, bytes]]:
    """Each line, and each pair of lines, since a repair may be short or only move a line."""
    lines = [
        (number, squeeze(_as_bytes(line)))
        for number, line in enumerate(code.split("\n"), 1)
        if line.strip() and not IMPORT.match(line)
    ]
    pairs = [(number, first + second) for (number, first), (_, second) in pairwise(lines)]
    for number, text in lines + pairs:
        telling = len(text) >= (SHORTEST_WORDS if text.isalpha() else SHORTEST)
        if telling and re.search(rb"[0-9A-Za-z\x80-\xff]", text):  # not a ruled line
            yield number, text


def _prose_snippets(markdown: str) -> Iterator[tuple[int, bytes]]:
    """Each run of a few words, both as it reads and as it is written."""
    for text in (prose.to_text(markdown, "markdown"), markdown):
        words = [(n, word) for n, line in enumerate(text.split("\n"), 1) for word in line.split()]
        for start in range(max(len(words) - PROSE_WINDOW, 0) + 1):
            window = words[start : start + PROSE_WINDOW]
            snippet = squeeze(_as_bytes("".join(word for _, word in window)))
            if len(snippet) >= SHORTEST_WORDS:
                yield window[0][0], snippet


def _whole_snippet(text: str) -> Iterator[tuple[int, bytes]]:
    snippet = squeeze(_as_bytes(text))
    if len(snippet) >= SHORTEST_FILE:
        yield 1, snippet


class FamilyFile(NamedTuple):
    name: str  # in a family folder
    path: str  # for messages
    text: str

    @property
    def is_note(self) -> bool:
        """Whether it is prose about the code, rather than part of it."""
        return "/" not in self.name and not self.name.endswith(".py")

    @property
    def is_control(self) -> bool:
        return self.name.startswith(f"{CONTROLS}/")

    @property
    def working_path(self) -> str:
        """Where it lies when a stage runs. Two files with the same are versions of each other."""
        top, _, below = self.name.partition("/")
        if stage_of(self.name):
            return below or SOLVER_FILE
        return below if top == SHARED else self.name

    def snippets(self) -> Snippets:
        # Parts of binary files are all alike, and so are the lines of a project's many tests.
        if self.is_control or ("\0" in self.text and NOT_UTF_8.search(self.text)):
            found = _whole_snippet(self.text)
        elif self.is_note:
            found = _prose_snippets(self.text)
        else:
            found = _code_snippets(self.text)
        return {snippet: f"{self.path}:{number}" for number, snippet in found}


def _stage_texts(stage: Stage) -> Iterator[tuple[str, str]]:
    for path, place in stage.places.items():
        yield place, _as_text(stage.tree[path])
    if not stage.is_project:
        # All of a public script is published. Of a held one, only the solver is its own.
        if stage.script and stage.role is not Role.REPAIR:
            yield f"{stage.name}.py", stage.script.text
        else:
            yield f"{stage.name}.py", stage.solver.text
    if stage.note:
        yield f"{stage.name}.md", stage.note


def _named_texts(family: Family) -> list[tuple[str, str]]:
    """What the author wrote, in files or inside records, each under its name in a family folder."""
    texts = [(name, file.text) for name, file in family.files.items()]
    shared = {f"{SHARED}/{path}": data for path, data in family.shared.items()}
    for name, data in (shared | family.held_out_tests).items():
        texts.append((name, _as_text(data)))
    for name, data in family.controls.items():
        # Their other files are the project's own code, which a published package may have too.
        if name.startswith(f"{CONTROLS}/") and TEST_PATH.search(name.removeprefix(CONTROLS)):
            texts.append((name, _as_text(data)))
    plans = family.plans
    if "case.md" in family.files:  # the variants of a folder share their files
        plans = plans[:1]
    for plan in plans:
        for stage in plan.stages.values():
            texts += _stage_texts(stage)
        if plan.repair_note:
            texts.append(("repair.md", plan.repair_note))
    return list(dict.fromkeys(texts))


def _family_files(source: Source, site: Site) -> list[FamilyFile]:
    """A family's files, even if it does not load."""
    parts = source.read()
    try:
        named = _named_texts(load_family(parts, site))
    except ContentError:
        named = [(part.name, _as_text(part.data)) for part in parts]
    paths = {part.name: part.path for part in parts}
    return [FamilyFile(name, paths.get(name, parts[0].path), text) for name, text in named]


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
    runs = [run for case in examined.public_cases for run in case.runs.values()]
    rows = [row for run in runs for row in run.result.observations]
    values = [show([row.input, row.actual, row.expected]) for row in rows]
    output = [run.script + run.result.stdout + run.result.stderr for run in runs]
    held = [FamilyFile(name, "", text) for name, text in _named_texts(examined.family)]
    finder = Finder(snippet for file in held if is_held(file.name) for snippet in file.snippets())
    found = finder.found_in("\n".join(values + output).encode())
    generator = examined.family.files.get("generate.py")
    if generator:
        # It builds inputs in the form that the contract states, such as `("close", window),`.
        forms = [text for _, text in _code_snippets(generator.text) if text.startswith(b"(")]
        found |= Finder(forms).found_in(examined.cases[0].about.contract.encode())
    return sorted(found)


def _builder_texts() -> Iterator[bytes]:
    """What the builder itself puts into every site."""
    for path in TEMPLATES.rglob("*.*"):
        yield path.read_bytes()
    for pattern in (*shipping.sources(), *PUBLISHED_MODULES):
        for path in PACKAGE.glob(pattern):
            yield path.read_bytes()


class PublicCode:
    """Finds the held snippets that a family's public code has in its own right."""

    def __init__(self, held: dict[FamilyFile, Snippets], finder: Finder) -> None:
        self.finder = finder
        self.by_ending: dict[str, set[bytes]] = {}
        self.controls: set[bytes] = set()
        for file, snippets in held.items():
            if file.is_control:
                self.controls.update(snippets)
            elif not file.is_note:
                self.by_ending.setdefault(Path(file.name).suffix, set()).update(snippets)

    def _found_in(self, file: FamilyFile) -> set[bytes]:
        """Data counts only for data of its kind: code in a README or a patch is a quotation."""
        uncommented = COMMENT.sub(r"\1", file.text)  # a paste may be commented out
        found = self.finder.found_in(_as_bytes(f"{file.text}\n{uncommented}"))
        ending = Path(file.name).suffix
        if ending == ".py":
            return found
        return (found & self.by_ending.get(ending, set())) | (found & self.controls)

    def _new_in(self, held: FamilyFile, public: Iterable[FamilyFile]) -> set[bytes]:
        """The snippets of a held file that its public versions lack, or have commented out."""
        versions = [file for file in public if file.working_path == held.working_path]
        if not versions and stage_of(held.name):  # the repair may have moved a stage's file
            versions = [file for file in public if stage_of(file.name)]
        new = set(held.snippets())
        for file in versions:
            new -= self.finder.found_in(_as_bytes(COMMENT.sub("", file.text)))
            new.difference_update(file.snippets())
        return new

    def _pasted(self, held: FamilyFile, public: dict[FamilyFile, set[bytes]]) -> set[bytes]:
        """What is new in a held file, if a public file of its family has a paste of it.

        `public` has the snippets that were found in each file. A real fix now and then repeats a
        few lines from elsewhere in its project, but not from the tests.
        """
        is_helper = held.name.startswith(f"{HELD_OUT}/") and "/test_" not in held.name
        if is_helper or held.is_control:
            return set()  # these come as copies of what is published
        new = self._new_in(held, public)
        for file, found in public.items():
            shared = len(found & new)
            is_test = file.name == "fixtures.py" or TEST_PATH.search(file.name)
            if shared > len(new) / 2 or (stage_of(held.name) and is_test and shared >= THREE_LINES):
                return new
        return set()

    def innocent_snippets(
        self, files: list[FamilyFile], is_held_family: bool, observed: list[bytes]
    ) -> set[bytes]:
        repair = [file for file in files if is_held(file.name)]
        if is_held_family:
            files = [file for file in files if not is_held(file.name)]
        public = {file: self._found_in(file) for file in files if not file.is_note}
        innocent = set(observed).union(*public.values())
        if is_held_family:
            return innocent.difference(*(self._pasted(file, public) for file in repair))
        # A public repair may be the same as a held one, and be explained in the same words.
        return innocent.union(*(file.snippets() for file in repair if file.is_note))


def held_snippets(
    families: list[tuple[Source, Published]],
    site: Site,
    key: Key | None,
    left_out: Sequence[Source] = (),
) -> Snippets:
    """The text that a site must not have. A family that is left out of it is still held."""
    results: Snippets = {}
    for _, published in families:
        if key and published.sealed_snippets:
            opened = key.child("audit").open("snippets", published.sealed_snippets)
            results |= msgspec.msgpack.decode(opened, type=Snippets)
    sources = [(source, published.public_snippets) for source, published in families]
    return unpublishable(sources + [(source, []) for source in left_out], site, results)


def unpublishable(
    sources: list[tuple[Source, list[bytes]]], site: Site, results: Snippets
) -> Snippets:
    """The snippets of held files and results, less those that public code has in its own right.

    Each family comes with the snippets that its public runs show.
    """
    held = {
        file: file.snippets()
        for source, _ in sources
        if source.held
        for file in _family_files(source, site)
        if is_held(file.name)
    }
    snippets = {snippet: place for found in held.values() for snippet, place in found.items()}
    snippets |= results
    if not snippets:
        return {}
    finder = Finder(snippets)
    public = set[bytes]().union(*map(finder.found_in, _builder_texts()))
    code = PublicCode(held, finder)
    for source, observed in sources:
        public |= code.innocent_snippets(_family_files(source, site), source.held, observed)
    return {snippet: place for snippet, place in snippets.items() if snippet not in public}


def _is_third_party(path: str) -> bool:
    """The code of Pyodide, Ace and Pagefind, which is the same whatever the content is."""
    folders = tuple(library.folder for library in LIBRARIES)
    return path.startswith(folders) or (path.startswith("pagefind/") and path.endswith(".js"))


def _of_copied_files(found: set[bytes], snippets: Snippets) -> set[bytes]:
    """Those snippets that are more than half of a held file's, and too long to be chance."""
    by_file: dict[str, set[bytes]] = {}
    for snippet, place in snippets.items():
        by_file.setdefault(place.rsplit(":", 1)[0], set()).add(snippet)
    copied: set[bytes] = set()
    for whole in by_file.values():
        shared = whole & found
        if len(shared) > len(whole) / 2 and sum(map(len, shared)) >= SHORTEST_FILE:
            copied |= shared
    return copied


def leaks(snippets: Snippets, files: Iterable[tuple[str, bytes]]) -> list[Problem]:
    finder, problems = Finder(snippets), []
    for name, data in files:
        found = finder.found_in(data)
        remedy = "Remove that text, or the copy of that file, from what is published."
        if name.startswith(PACKAGES_FOLDER):  # it is full of ordinary lines
            found = _of_copied_files(found, snippets)
            remedy = "Pin an earlier release in the families that use this package."
        if found:
            place = min(snippets[snippet] for snippet in found)
            problems.append(Problem(name, f"it would leak held material from {place}", remedy))
    return problems


def _leaks_on_disk(snippets: Snippets, files: list[tuple[str, Path]]) -> list[Problem]:
    return leaks(snippets, ((name, path.read_bytes()) for name, path in files))


def audit(snippets: Snippets, files: list[tuple[str, Path]], jobs: int | None) -> list[Problem]:
    """Each file is given by its name in the site and by where it lies now."""
    if not snippets:
        return []
    ours = [(name, path) for name, path in files if not _is_third_party(name)]
    batches = [
        ours[start : start + FILES_PER_BATCH] for start in range(0, len(ours), FILES_PER_BATCH)
    ]
    found = dict(local_map(partial(_leaks_on_disk, snippets), batches, jobs))
    return [problem for index in sorted(found) for problem in found[index]]
