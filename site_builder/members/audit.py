"""The leak audit: search every file of the site for held material before it is published."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from site_builder.browser import shipping
from site_builder.load.file_names import HELD_OUT, SHARED, is_held, stage_of
from site_builder.load.source import Source, load_family
from site_builder.members.finder import Finder
from site_builder.members.sealing import Key
from site_builder.members.snippets import Snippets, file_snippets, is_note, texts_of
from site_builder.model import SOLVER_FILE, File, Published, Site
from site_builder.problems import ContentError, Problem
from site_builder.render.page_libraries import LIBRARIES
from site_builder.version import PACKAGE, TEMPLATES
from site_builder.workers.pool import local_map

FILES_PER_BATCH = 200
COMMENT_MARK = re.compile(r"^[ \t]*#", re.M)
# The builder's code and text that sites carry, beside what the browser runs.
OWN = ("runner/*.py", "suites/scripts.py", "render/bundle.py")


def _own_text() -> Iterator[bytes]:
    """What the builder itself puts into every site."""
    for path in (
        *TEMPLATES.rglob("*.*"),
        *(path for each in (*shipping.sources(), *OWN) for path in PACKAGE.glob(each)),
    ):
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
        named = texts_of(load_family(parts, site))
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
            if not is_note(text.name):
                self.by_ending.setdefault(Path(text.name).suffix, set()).update(text.snippets)

    def _found_in(self, text: Text) -> set[bytes]:
        """Data counts only for data of its kind: code in a README or a patch is a quotation."""
        uncommented = COMMENT_MARK.sub("", text.file.text)  # a copy may be commented out
        found = self.finder.found_in(f"{text.file.text}\n{uncommented}".encode())
        ending = Path(text.name).suffix
        return found if ending == ".py" else found & self.by_ending.get(ending, set())

    def own_snippets(self, texts: list[Text], held: bool, observed: list[bytes]) -> set[bytes]:
        repair = [text for text in texts if is_held(text.name)]
        code = [
            text for text in texts if not is_note(text.name) and not (held and is_held(text.name))
        ]
        public = {text: self._found_in(text) for text in code}
        own = set(observed).union(*public.values())
        if held:
            return own.difference(*(_copied(text, public) for text in repair))
        # A public repair may be the same as a held one, and be explained in the same words.
        return own.union(*(text.snippets for text in repair if is_note(text.name)))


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
    public = set[bytes]().union(*map(finder.found_in, _own_text()))
    code = PublicCode(held, finder)
    for source, observed in sources:
        public |= code.own_snippets(_texts(source, site), source.held, observed)
    return {snippet: place for snippet, place in snippets.items() if snippet not in public}


def is_third_party(path: str) -> bool:
    """The code of Pyodide, Ace, pytest and Pagefind, which is full of ordinary lines."""
    starts = (*(library.folder for library in LIBRARIES), shipping.PYTEST_FILE)
    return path.startswith(starts) or (path.startswith("pagefind/") and path.endswith(".js"))


def leaks(snippets: Snippets, files: Iterable[tuple[str, bytes]]) -> list[Problem]:
    finder = Finder(snippets)
    return [
        Problem(
            name,
            f"it would leak held material from {min(snippets[hit] for hit in hits)}",
            "Remove that text, or the copy of that file, from what is published.",
        )
        for name, data in files
        if (hits := finder.found_in(data))
    ]


@dataclass(frozen=True)
class Search:
    snippets: Snippets

    def __call__(self, batch: list[tuple[str, Path]]) -> list[Problem]:
        return leaks(self.snippets, ((name, path.read_bytes()) for name, path in batch))


def audit(snippets: Snippets, files: list[tuple[str, Path]], jobs: int | None) -> list[Problem]:
    """Each file is given by its name in the site and by where it lies now."""
    ours = [file for file in files if snippets and not is_third_party(file[0])]
    batches = [
        ours[start : start + FILES_PER_BATCH] for start in range(0, len(ours), FILES_PER_BATCH)
    ]
    found = dict(local_map(Search(snippets), batches, jobs))
    return [problem for index in sorted(found) for problem in found[index]]
