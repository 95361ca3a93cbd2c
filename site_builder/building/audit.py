"""The last line of defence: no file with a trace of held material reaches the output."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from site_builder import scripts
from site_builder.building.page_cache import Entry
from site_builder.load.folder import HELD_FILES
from site_builder.load.source import Source, load_family
from site_builder.members.sealing import Key
from site_builder.members.traces import Finder, Traces, source_traces
from site_builder.model import Family, Site
from site_builder.problems import Problem
from site_builder.render.theme import TEMPLATES
from site_builder.version import PACKAGE
from site_builder.work.pool import local_map

FILES_PER_BATCH = 200


def public_text(family: Family) -> Iterator[str]:
    """What a family's author has chosen to publish."""
    yield from (
        file.text for name, file in family.files.items() if not (family.held and name in HELD_FILES)
    )
    for plan in family.plans:
        for name, file in (*plan.solvers.items(), *plan.scripts.items()):
            yield "" if family.held and name == "fixed" else file.text
        yield repr((plan.about, plan.fixtures, None if family.held else plan.repair))


def _public_sources(sources: list[Source], site: Site) -> Iterator[bytes]:
    yield scripts.footer().encode()
    for path in (*TEMPLATES.rglob("*.*"), *PACKAGE.glob("*.py"), *PACKAGE.glob("judge/*.py")):
        yield path.read_bytes()
    for source in sources:
        yield "\n".join(dict.fromkeys(public_text(load_family(source.read(), site)))).encode()


def held_traces(families: list[tuple[Source, Entry]], site: Site, key: Key | None) -> Traces:
    """The text that must not be published. What is also in a public source is left out."""
    traces: Traces = {}
    for source, entry in families:
        if source.held:
            traces |= source_traces(load_family(source.read(), site))
        if key and entry.sealed_traces:
            opened = key.child("audit").open("traces", entry.sealed_traces)
            traces |= msgspec.msgpack.decode(opened, type=Traces)
    finder, sources = Finder(traces), [source for source, _ in families]
    public = {trace for text in _public_sources(sources, site) for trace in finder.found_in(text)}
    public.update(trace for _, entry in families for trace in entry.public_traces)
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
    ours = [file for file in files if not is_third_party(file[0])]
    batches = [
        ours[start : start + FILES_PER_BATCH] for start in range(0, len(ours), FILES_PER_BATCH)
    ]
    found = dict(local_map(Search(traces), batches, jobs))
    return [problem for index in sorted(found) for problem in found[index]]
