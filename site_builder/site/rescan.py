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


def _records(sources: list[Source]) -> list[tuple[str, list[str]]]:
    return sorted((each.name, each.ids) for each in sources if not each.is_folder)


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
        self.changed.update(map(str, changed or ()))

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
        for root in filter(None, (self.content, self.private)):
            if _below(real, [top := os.path.realpath(root)]):
                return os.path.abspath(root) + real.removeprefix(top)
        return real

    def _note_links(self, sources: list[Source]) -> None:
        files = {path for source in sources for path in _paths(source)}
        for folder in {os.path.dirname(path) for path in files}:
            if self._as_scanned(real := os.path.realpath(folder)) != folder:
                self.linked.add(real)
        self.linked.update(
            os.path.dirname(os.path.realpath(path)) for path in files if os.path.islink(path)
        )

    def _places(self, last: Scan, path: str, cases: str) -> list[str] | None:
        """What to read again for one changed path. None stands for everything."""
        if self.private and _below(path, [os.path.abspath(self.private)]):
            folder = os.path.dirname(path) if not os.path.isdir(path) else path
            owners = [each for each in last.sources if folder in map(os.path.dirname, _paths(each))]
            return [each.path for each in owners] or None
        if not _below(path, [cases]):
            # A new entry at the top of the content may be one that the scan warns of.
            return None if os.path.dirname(path) == os.path.dirname(cases) else []
        families = {each.path for each in last.sources if each.is_folder}
        for folder in map(str, reversed([Path(path), *Path(path).parents])):
            if _below(folder, [cases]) and (
                folder in families or os.path.isfile(os.path.join(folder, "case.md"))
            ):
                return [folder]
        is_known = any(path in _paths(each) for each in last.sources)
        return [path] if is_known or not os.path.isfile(path) else None

    def _update(self, last: Scan, changed: set[str]) -> bool:
        found = find(self.content, "cases")
        if not found or any(_below(path, self.linked) for path in changed):
            return False
        if any(_below(folder, changed) for folder in self.linked):
            return False
        cases, places = os.path.abspath(found), set[str]()
        for path in changed:
            if (own := self._places(last, self._as_scanned(path), cases)) is None:
                return False
            places.update(own)
        return not places or self._read_again(last, places, cases)

    def _read_again(self, last: Scan, places: set[str], cases: str) -> bool:
        def touched() -> list[Source]:
            starts = tuple(f"{place}{os.sep}" for place in places)
            return [
                each
                for each in last.sources
                if any(f"{path}{os.sep}".startswith(starts) for path in _paths(each))
            ]

        def public_paths(sources: list[Source]) -> set[str]:
            return {path for each in sources for path in _paths(each) if _below(path, [cases])}

        old = touched()
        if siblings := {path for path in public_paths(old) if not _below(path, places)}:
            places |= siblings
            old = touched()  # with any other families that share a file of records with them
        if not all(_below(path, places) for path in public_paths(old)):
            return False
        others = [each for each in last.problems if not _below(os.path.abspath(each.path), places)]
        if any(not each.warning for each in others) or any(map(os.path.islink, places)):
            return False
        outermost = [each for each in places if not _below(os.path.dirname(each), places)]
        part = Scan(self.content, last.site, self.private, within=sorted(outermost))
        if _records(part.sources) != _records(old):  # a record may have joined other siblings
            return False
        had_private = any(not _below(path, [cases]) for each in old for path in _paths(each))
        if had_private and [each.name for each in part.sources] != [each.name for each in old]:
            return False
        gone = set(map(id, old))
        last.sources = [each for each in last.sources if id(each) not in gone] + part.sources
        last.sources.sort(key=lambda source: ids.id_key(source.ids[0]))
        last.problems = list(dict.fromkeys(others + part.problems))
        self._note_links(part.sources)
        return True
