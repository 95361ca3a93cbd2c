"""Keep the first pass up to date as files change, by reading only the families that they are in."""

import os
from collections.abc import Iterable
from pathlib import Path

from site_builder.common import ids
from site_builder.content.scan import Scan
from site_builder.content.site_files import find
from site_builder.content.source import Source
from site_builder.model import Site


def _below(path: str, places: Iterable[str]) -> bool:
    return f"{path}{os.sep}".startswith(tuple(f"{place}{os.sep}" for place in places))


def _paths(source: Source) -> list[str]:
    return [piece.path for _, piece in source.pieces]


def _paths_in(sources: list[Source], folder: str) -> set[str]:
    return {path for source in sources for path in _paths(source) if _below(path, [folder])}


def _sources_in(sources: list[Source], places: set[str]) -> list[Source]:
    """Those with a file at or below one of these places."""
    starts = tuple(f"{place}{os.sep}" for place in places)
    return [
        source
        for source in sources
        if any(f"{path}{os.sep}".startswith(starts) for path in _paths(source))
    ]


def _names(sources: list[Source]) -> list[str]:
    return [source.name for source in sources]


def _records(sources: list[Source]) -> list[tuple[str, list[str]]]:
    return sorted((source.name, source.ids) for source in sources if not source.is_folder)


class Rescan:
    """Updates the last Scan. If an edit may bear on other families, it scans everything again."""

    def __init__(self, content: Path, private: Path | None) -> None:
        self.content, self.private = content, private
        self.last: Scan | None = None
        self.changed: set[str] = set()
        self.linked: set[str] = set()  # folders that a family reaches through a link

    def note(self, changed: Iterable[Path] | None) -> None:
        """These real paths have changed, or, with None, any may have."""
        if changed is None:
            self.last = None
        else:
            self.changed.update(map(str, changed))

    def __call__(self, site: Site) -> Scan:
        last, self.last = self.last, None  # so that nothing is trusted after an error
        changed, self.changed = self.changed, set()
        if last and last.site == site and self._update(last, changed):
            self.last = last
        else:
            self.last, self.linked = Scan(self.content, site, self.private), set()
            self._note_links(self.last.sources)
        return self.last

    def _as_scanned(self, real: str) -> str:
        """A real path as the scan spells it, which may be through a link."""
        for root in filter(None, (self.content, self.private)):
            top = os.path.realpath(root)
            if _below(real, [top]):
                return os.path.abspath(root) + real.removeprefix(top)
        return real

    def _note_links(self, sources: list[Source]) -> None:
        files = {path for source in sources for path in _paths(source)}
        for folder in {os.path.dirname(path) for path in files}:
            real = os.path.realpath(folder)
            if self._as_scanned(real) != folder:
                self.linked.add(real)
        self.linked.update(
            os.path.dirname(os.path.realpath(path)) for path in files if os.path.islink(path)
        )

    def _places(self, last: Scan, path: str, cases: str) -> list[str] | None:
        """What to read again for one changed path. None stands for everything."""
        if self.private and _below(path, [os.path.abspath(self.private)]):
            folder = path if os.path.isdir(path) else os.path.dirname(path)
            owners = [
                source for source in last.sources if folder in map(os.path.dirname, _paths(source))
            ]
            return [source.path for source in owners] or None
        if not _below(path, [cases]):
            # A new entry at the top of the content may be one that the scan warns of.
            if os.path.dirname(path) == os.path.dirname(cases):
                return None
            return []
        families = {source.path for source in last.sources if source.is_folder}
        for folder in map(str, reversed([Path(path), *Path(path).parents])):
            if _below(folder, [cases]) and (
                folder in families or os.path.isfile(os.path.join(folder, "case.md"))
            ):
                return [folder]
        is_known = any(path in _paths(source) for source in last.sources)
        if os.path.isfile(path) and not is_known:  # a new file of records may join any family
            return None
        return [path]

    def _update(self, last: Scan, changed: set[str]) -> bool:
        """False if everything has to be scanned again."""
        cases_folder = find(self.content, "cases")
        if not cases_folder or any(_below(path, self.linked) for path in changed):
            return False
        if any(_below(folder, changed) for folder in self.linked):
            return False
        cases, places = os.path.abspath(cases_folder), set[str]()
        for path in changed:
            affected = self._places(last, self._as_scanned(path), cases)
            if affected is None:
                return False
            places.update(affected)
        return not places or self._read_again(last, places, cases)

    def _read_again(self, last: Scan, places: set[str], cases: str) -> bool:
        old = _sources_in(last.sources, places)
        siblings = {path for path in _paths_in(old, cases) if not _below(path, places)}
        if siblings:
            places |= siblings
            old = _sources_in(last.sources, places)  # others may share a file of records with them
        if not all(_below(path, places) for path in _paths_in(old, cases)):
            return False
        others = [
            problem
            for problem in last.problems
            if not _below(os.path.abspath(problem.path), places)
        ]
        if any(not problem.warning for problem in others) or any(map(os.path.islink, places)):
            return False
        outermost = [place for place in places if not _below(os.path.dirname(place), places)]
        part = Scan(self.content, last.site, self.private, within=sorted(outermost))
        if _records(part.sources) != _records(old):  # a record may have joined other siblings
            return False
        had_private = any(not _below(path, [cases]) for source in old for path in _paths(source))
        if had_private and _names(part.sources) != _names(old):
            return False
        gone = set(map(id, old))
        last.sources = [source for source in last.sources if id(source) not in gone] + part.sources
        last.sources.sort(key=lambda source: ids.id_key(source.ids[0]))
        last.problems = list(dict.fromkeys(others + part.problems))
        self._note_links(part.sources)
        return True
