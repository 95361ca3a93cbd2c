"""The last line of defence: no file with a trace of held material reaches the output."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import msgspec

from site_builder import scripts
from site_builder.building.page_cache import Entry
from site_builder.load.folder import HELD_FILES
from site_builder.load.source import RECORD, Source, load_family
from site_builder.members.finder import Finder
from site_builder.members.sealing import Key
from site_builder.members.traces import Traces, file_traces, source_traces
from site_builder.model import Family, File, Site
from site_builder.problems import ContentError, Problem
from site_builder.render import prose
from site_builder.render.theme import TEMPLATES
from site_builder.render.view import PROSE
from site_builder.version import PACKAGE
from site_builder.work.pool import local_map

FILES_PER_BATCH = 200
OWN = ("*.py", "judge/*.py", "render/bundle.py")  # code and text that sites carry


def public_text(family: Family) -> Iterator[str]:
    """What a family's author has chosen to publish."""
    withheld = (*HELD_FILES, "fixed") if family.held else ()
    yield from (file.text for name, file in family.files.items() if name not in withheld)
    for plan in family.plans:
        stages = (*plan.solvers.items(), *plan.scripts.items())
        yield from (file.text for name, file in stages if name not in withheld)
        about = msgspec.structs.replace(plan.about, harness=None) if family.held else plan.about
        yield repr((about, plan.fixtures))
    for plan in family.plans if not family.files else family.plans[:1]:
        texts = [getattr(plan.about, name) for name in PROSE]
        for text in filter(None, texts if family.held else [*texts, plan.repair]):
            yield from (text, prose.to_text(text, plan.about.prose))


def _own_text() -> Iterator[bytes]:
    """What the builder itself puts into every site."""
    yield scripts.footer().encode()
    for path in (*TEMPLATES.rglob("*.*"), *(path for each in OWN for path in PACKAGE.glob(each))):
        yield path.read_bytes()


def _written(source: Source, site: Site) -> tuple[Traces, str]:
    """A family's held traces and its public text, even if it does not load."""
    parts = source.read()
    try:
        family = load_family(parts, site)
        traces = source_traces(family) if source.held else {}
        return traces, "\n".join(dict.fromkeys(public_text(family)))
    except ContentError:
        files = {part.role: File(part.path, part.data.decode(errors="replace")) for part in parts}
        public = (file.text for name, file in files.items() if name not in (*HELD_FILES, RECORD))
        return file_traces(files) if source.held else {}, "\n".join(public)


def held_traces(
    families: list[tuple[Source, Entry]],
    site: Site,
    key: Key | None,
    left_out: Sequence[Source] = (),
) -> Traces:
    """The text that must not be published. What is also in a public source is no trace.

    A family that is left out of the site for a problem is still held.
    """
    sources = [*(source for source, _ in families), *left_out]
    traces: Traces = {}
    for source in sources:
        if source.held:
            traces |= _written(source, site)[0]
    for _, entry in families:
        if key and entry.sealed_traces:
            opened = key.child("audit").open("traces", entry.sealed_traces)
            traces |= msgspec.msgpack.decode(opened, type=Traces)
    if not traces:
        return {}
    finder = Finder(traces)
    public = {trace for _, entry in families for trace in entry.public_traces}
    for text in chain(_own_text(), (_written(source, site)[1].encode() for source in sources)):
        public |= finder.found_in(text)
    return {trace: place for trace, place in traces.items() if trace not in public}


def is_third_party(path: str) -> bool:
    """Pyodide and Pagefind's own code, which are full of ordinary lines."""
    return path.startswith("pyodide/") or (path.startswith("pagefind/") and path.endswith(".js"))


@dataclass(frozen=True)
class Search:
    traces: Traces

    def __call__(self, batch: list[tuple[str, Path]]) -> list[Problem]:
        finder = Finder(self.traces)
        return [
            Problem(
                name,
                f"it would leak held material from {min(self.traces[hit] for hit in hits)}",
                "Remove that text from your templates, pages and static files.",
            )
            for name, path in batch
            if (hits := finder.found_in(path.read_bytes()))
        ]


def audit(traces: Traces, files: list[tuple[str, Path]], jobs: int | None) -> list[Problem]:
    """Each file is given by its name in the site and by where it lies now."""
    ours = [file for file in files if traces and not is_third_party(file[0])]
    batches = [
        ours[start : start + FILES_PER_BATCH] for start in range(0, len(ours), FILES_PER_BATCH)
    ]
    found = dict(local_map(Search(traces), batches, jobs))
    return [problem for index in sorted(found) for problem in found[index]]
