"""The leak audit: search every file of the site for held material before it is published.

Held material is recognised by snippets, which are short pieces of its text. A snippet that public
code has in its own right, or that the builder puts into every site, is no leak.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec

from site_builder.browser import shipping
from site_builder.common.files import sha256
from site_builder.content.file_names import HELD_OUT, SHARED, is_held, stage_of
from site_builder.content.source import Source, load_family
from site_builder.judge.examined import Examined
from site_builder.members.finder import SHORTEST, Finder, squeeze
from site_builder.members.sealing import Key
from site_builder.model import (
    SOLVER_FILE,
    Case,
    Family,
    File,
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
COMMENT_MARK = re.compile(r"^[ \t]*#", re.M)
# The builder's code and text that sites carry, beside what the browser runs.
PUBLISHED_MODULES = ("runner/*.py", "suites/scripts.py", "render/records.py")

Snippets = dict[bytes, str]  # squeezed text, and the place that it comes from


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
            snippet = squeeze("".join(word for _, word in window).encode())
            if len(snippet) >= SHORTEST_WORDS:
                yield window[0][0], snippet


def _is_note(name: str) -> bool:
    """Whether a file, by its name in a family, is prose about the code rather than part of it."""
    return "/" not in name and not name.endswith(".py")


def file_snippets(files: dict[str, File]) -> Snippets:
    snippets: Snippets = {}
    for name, file in files.items():
        if "\0" not in file.text:  # the headers of binary files are all alike
            found = _prose_snippets(file) if _is_note(name) else _code_snippets(file)
            snippets |= {text: f"{file.path}:{number}" for number, text in found}
    return snippets


def _stage_texts(stage: Stage) -> Iterator[tuple[str, str]]:
    for path, place in stage.places.items():
        yield place, stage.tree[path].decode(errors="replace")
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
        texts.append((name, data.decode(errors="replace")))
    plans = family.plans
    if "case.md" in family.files:  # the variants of a folder share their files
        plans = plans[:1]
    for plan in plans:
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
    runs = [run for case in examined.public_cases for run in case.runs.values()]
    rows = [row for run in runs for row in run.result.observations]
    values = [show([row.input, row.actual, row.expected]) for row in rows]
    output = [run.script + run.result.stdout + run.result.stderr for run in runs]
    held = [
        {name: File(name, text)} for name, text in _named_texts(examined.family) if is_held(name)
    ]
    finder = Finder(snippet for files in held for snippet in file_snippets(files))
    found = finder.found_in("\n".join(values + output).encode())
    generator = examined.family.files.get("generate.py")
    if generator:
        # It builds inputs in the form that the contract states, such as `("close", window),`.
        forms = [text for _, text in _code_snippets(generator) if text.startswith(b"(")]
        found |= Finder(forms).found_in(examined.cases[0].about.contract.encode())
    return sorted(found)


def _builder_texts() -> Iterator[bytes]:
    """What the builder itself puts into every site."""
    for path in TEMPLATES.rglob("*.*"):
        yield path.read_bytes()
    for pattern in (*shipping.sources(), *PUBLISHED_MODULES):
        for path in PACKAGE.glob(pattern):
            yield path.read_bytes()


class Text(NamedTuple):
    """A file of a family."""

    name: str
    file: File

    @property
    def snippets(self) -> Snippets:
        return file_snippets({self.name: self.file})

    @property
    def working_path(self) -> str:
        """Where it lies when a stage runs. Two files with the same are versions of each other."""
        top, _, below = self.name.partition("/")
        if stage_of(self.name):
            return below or SOLVER_FILE
        return below if top == SHARED else self.name


def _texts(source: Source, site: Site) -> list[Text]:
    """A family's files, even if it does not load."""
    parts = source.read()
    try:
        named = _named_texts(load_family(parts, site))
    except ContentError:
        named = [(part.name, part.data.decode(errors="replace")) for part in parts]
    paths = {part.name: part.path for part in parts}
    return [Text(name, File(paths.get(name, parts[0].path), text)) for name, text in named]


def _copied(held: Text, public: dict[Text, set[bytes]]) -> set[bytes]:
    """What is new in a held file, if a public file of its family is a copy of it.

    `public` has the snippets that were found in each file.
    """
    if held.name.startswith(f"{HELD_OUT}/") and "/test_" not in held.name:
        return set()  # held-out tests need copies of the published tests' helpers
    versions = [text for text in public if text.working_path == held.working_path]
    if not versions and stage_of(held.name):  # the repair may have moved a stage's file
        versions = [text for text in public if stage_of(text.name)]
    whole = set(held.snippets)
    new = whole.difference(*(public[text] for text in versions))
    for found in public.values():
        has_most = len(found & new) > len(new) / 2 and len(found & whole) > len(whole) / 2
        if has_most or found >= new:
            return new
    return set()


class PublicCode:
    """Finds the held snippets that a family's public code has in its own right."""

    def __init__(self, held: list[Text], finder: Finder) -> None:
        self.finder = finder
        self.by_ending: dict[str, set[bytes]] = {}
        for text in held:
            if not _is_note(text.name):
                self.by_ending.setdefault(Path(text.name).suffix, set()).update(text.snippets)

    def _found_in(self, text: Text) -> set[bytes]:
        """Data counts only for data of its kind: code in a README or a patch is a quotation."""
        uncommented = COMMENT_MARK.sub("", text.file.text)  # a copy may be commented out
        found = self.finder.found_in(f"{text.file.text}\n{uncommented}".encode())
        ending = Path(text.name).suffix
        if ending == ".py":
            return found
        return found & self.by_ending.get(ending, set())

    def innocent_snippets(self, texts: list[Text], held: bool, observed: list[bytes]) -> set[bytes]:
        repair = [text for text in texts if is_held(text.name)]
        code = [
            text for text in texts if not _is_note(text.name) and not (held and is_held(text.name))
        ]
        public = {text: self._found_in(text) for text in code}
        innocent = set(observed).union(*public.values())
        if held:
            return innocent.difference(*(_copied(text, public) for text in repair))
        # A public repair may be the same as a held one, and be explained in the same words.
        return innocent.union(*(text.snippets for text in repair if _is_note(text.name)))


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
    held = [
        text
        for source, _ in sources
        if source.held
        for text in _texts(source, site)
        if is_held(text.name)
    ]
    snippets = {snippet: place for text in held for snippet, place in text.snippets.items()}
    snippets |= results
    if not snippets:
        return {}
    finder = Finder(snippets)
    public = set[bytes]().union(*map(finder.found_in, _builder_texts()))
    code = PublicCode(held, finder)
    for source, observed in sources:
        public |= code.innocent_snippets(_texts(source, site), source.held, observed)
    return {snippet: place for snippet, place in snippets.items() if snippet not in public}


def _is_third_party(path: str) -> bool:
    """The code of Pyodide, Ace, Pagefind and packages, which is full of ordinary lines."""
    starts = (*(library.folder for library in LIBRARIES), PACKAGES_FOLDER)
    return path.startswith(starts) or (path.startswith("pagefind/") and path.endswith(".js"))


def leaks(snippets: Snippets, files: Iterable[tuple[str, bytes]]) -> list[Problem]:
    finder, problems = Finder(snippets), []
    for name, data in files:
        places = [snippets[snippet] for snippet in finder.found_in(data)]
        if places:
            remedy = "Remove that text, or the copy of that file, from what is published."
            cause = f"it would leak held material from {min(places)}"
            problems.append(Problem(name, cause, remedy))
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
