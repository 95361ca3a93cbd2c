"""The first pass over content/cases: list the families and hash their files, and run nothing."""

import difflib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
import xxhash

from site_builder.common import ids, limits
from site_builder.common.files import shown
from site_builder.common.index import Index, stamp
from site_builder.content import family_files, locks, structured
from site_builder.content.family_files import stray, unread
from site_builder.content.file_names import (
    BUNDLE,
    FILES,
    HELD_FILES,
    RECORD_ENDINGS,
    REPAIR_ENDING,
    SOLVER_FILES,
    TESTS,
    is_held,
)
from site_builder.content.keys import TOOL, Keys, read_keys
from site_builder.content.record_files import Header, Piece, pieces
from site_builder.content.records import parse_record
from site_builder.content.site_files import find
from site_builder.content.source import RECORD, Part, Source, load_family
from site_builder.content.text import decode, fold, read_bytes, refuse_lfs_pointer, walk
from site_builder.model import STAGE_NAMES, Environment, File, Role, Site, Withdrawal, family_title
from site_builder.problems import ContentError, Problem, collecting, refuse
from site_builder.suites.anatomy import variant_of


class Record(msgspec.Struct, array_like=True, gc=False):
    """All that the first pass takes from the bytes of a record."""

    piece: Piece
    header: Header
    variant: int
    digest: bytes


def read_header(piece: Piece, data: bytes, known: Header | None) -> Header:
    if known:
        return known
    path = shown(piece.path)  # the full reader takes more, and explains what it refuses
    file = File(path, decode(data, path, piece.line), piece.line)
    return msgspec.convert(
        parse_record(structured.parse_json(file), file), Header, from_attributes=True
    )


def _scripted_variant(piece: Piece, data: bytes) -> int:
    """The variant number of a record that has no `variant` key, from its script's `N =` line."""
    path = shown(piece.path)
    record = structured.parse_json(File(path, decode(data, path, piece.line), piece.line))
    try:
        return variant_of(record["implementations"][STAGE_NAMES[Role.FAILURE]]["source"]) or 1
    except (LookupError, TypeError):
        return 1  # loading the record says what is wrong with it


def _parts(paths: dict[str, str]) -> list[Part]:
    return [Part(name, shown(path), 1, read_bytes(path)) for name, path in paths.items()]


def _tools(keys: Keys | Header) -> tuple[str, ...] | None:
    """Loading reports those that are no names."""
    return tuple(filter(TOOL.fullmatch, keys.tools)) if keys.command else None


def _withdrawal(keys: Keys | Header) -> Withdrawal | None:
    return None if keys.withdrawn is None else Withdrawal(keys.withdrawn, keys.replaced_by)


class Scan:
    """Reads every family's files once, unless `index` knows them.

    If `wanted` is given, only the record files whose names it accepts are read.
    """

    def __init__(
        self,
        content: Path,
        site: Site,
        private: Path | None = None,
        wanted: Callable[[str], bool] | None = None,
        index: Index | None = None,
    ) -> None:
        self.site, self.wanted, self.index = site, wanted, index or Index()
        self.problems: list[Problem] = []
        self.sources: list[Source] = []
        self._siblings: dict[tuple[str, str, int], Source] = {}
        self._by_id: dict[tuple[str, int], Source] = {}
        self._taken: set[str] = set()  # files and folders that a family has read
        self._linking: list[tuple[Source, dict[str, str]]] = []  # with where their links lead
        self.problems += unread(content)
        if cases := find(content, "cases"):
            top = os.path.abspath(cases)
            for folder, names in walk(top, str(content), self.problems, taken=self._taken):
                self._folder(folder, names)
        self._drop_links_to_held_files()
        for source in self._siblings.values():
            source.ids.sort(key=ids.id_key)
            source.first_id = min(source.first_id, source.ids[0], key=ids.id_key)
        self.sources.sort(key=lambda source: ids.id_key(source.ids[0]))
        if private:
            self._add_private(private)

    def _folder(self, folder: str, names: list[str]) -> None:
        standard = {name.lower(): name for name in names if name.lower() in FILES}
        if "case.md" in standard:
            with collecting(self.problems):
                self._family(folder, standard, names)
        elif standard:
            cause = f"{', '.join(sorted(standard.values()))} here, but no case.md"
            self.problems.append(Problem(shown(folder), cause, "Add it, or move the files out."))
        for name in sorted(names, key=lambda name: name.lower().endswith((REPAIR_ENDING, ".zip"))):
            path, lowered = f"{folder}{os.sep}{name}", name.lower()
            if lowered.endswith(RECORD_ENDINGS):
                if not self.wanted or self.wanted(name.rpartition(".")[0]):
                    with collecting(self.problems):
                        self._records(path)
            elif lowered.endswith(REPAIR_ENDING):
                with collecting(self.problems):
                    self._repair(path, name[: -len(REPAIR_ENDING)])
            elif lowered.endswith(".zip") and ids.PATTERN.fullmatch(name[:-4]) and not standard:
                with collecting(self.problems):
                    self._bundle(path, name[:-4])
            elif lowered not in standard and path not in self._taken:
                self.problems += stray(path, FILES, bool(standard))

    def _family(self, folder: str, standard: dict[str, str], names: list[str]) -> None:
        paths = {name: os.path.join(folder, standard[name]) for name in FILES if name in standard}
        tops = family_files.tree_folders(folder)
        self._taken.update(tops)
        file_problems: list[Problem] = []
        further = family_files.further_files(folder, names, tops, file_problems)
        self._taken.update(further.values())
        paths |= further
        targets = family_files.link_targets(folder, paths)
        key = stamp(paths.values(), (self.site, targets))
        source = self.index.find(key, Source)
        if source is None:
            parts = _parts(paths)
            source = self._described(folder, parts)
            if unfit := family_files.unfit_files(parts, folder, targets, source.include):
                raise ContentError(*file_problems, *unfit)
            for part in parts:
                source.add(part.name, Piece(paths[part.name]), part.data)
            self.index.keep(key, source, source.held)
        self.problems += file_problems
        if targets:
            self._linking.append((source, targets))
        self.sources.append(source)

    def _described(self, folder: str, parts: list[Part]) -> Source:
        """A family folder as its front matter describes it."""
        refuse_lfs_pointer(parts[0].path, parts[0].data)
        case = File(parts[0].path, decode(parts[0].data, parts[0].path))
        has_tests = any(part.name.startswith((f"{TESTS}/", "test_")) for part in parts)
        try:
            keys, _ = read_keys(case, os.path.basename(folder), self.site, has_tests)
        except ContentError:
            load_family(parts, self.site)  # this names the folder's other problems too
            raise
        return Source(
            name=keys.family,
            path=folder,
            ids=keys.ids,
            title=keys.title,
            group=keys.evaluation_group,
            held=keys.is_held(self.site),
            withdrawal=_withdrawal(keys),
            first_id=keys.id,
            draft=keys.draft,
            repair=keys.repair,
            format=keys.format,
            environment=locks.wanted(keys, has_tests),
            tools=_tools(keys),
            include=keys.include,
        )

    def _drop_links_to_held_files(self) -> None:
        """This waits for all families, since a link at the top of one may lead into another."""
        if not self._linking:
            return
        families = {
            os.path.realpath(source.path): source for source in self.sources if source.is_folder
        }
        for source, targets in self._linking:
            if leaks := list(family_files.links_to_held_files(source, targets, families)):
                self.problems += leaks
                self.sources.remove(source)

    def _records(self, path: str) -> None:
        key = stamp([path])
        for record in self.index.find(key, list[Record]) or self._read_records(path, key):
            with collecting(self.problems):
                self._record(record)

    def _read_records(self, path: str, key: bytes) -> Iterator[Record]:
        records, problems = [], len(self.problems)
        for piece, data, known in pieces(path):
            try:
                header = read_header(piece, data, known)
                variant = header.variant or _scripted_variant(piece, data)
                digest = xxhash.xxh3_128_digest(piece.read() if piece.span else data)
            except ContentError as error:
                self.problems += error.problems
                continue
            records.append(Record(piece, header, variant, digest))
            yield records[-1]
        # A piece that holds its own bytes would make the index a copy of the file.
        if len(self.problems) == problems and not any(each.piece.data for each in records):
            self.index.keep(key, records)

    def _record(self, record: Record) -> None:
        piece, header = record.piece, record.header
        prefix, number = key = ids.id_key(header.id)
        block = (header.family, prefix, number - record.variant)
        source = self._siblings.get(block)
        if source is None:
            name = header.family or ids.first_of(header.id, header.variant)
            held, group = self.site.repair == "members", header.evaluation_group or name
            title = family_title(header.title)
            source = self._siblings[block] = Source(
                name,
                piece.path,
                [],
                title,
                group,
                held,
                _withdrawal(header),
                header.id,
                header.draft,
            )
            self.sources.append(source)
        elif self._by_id.get(key) is source:
            records = [at for name, at in source.pieces if name == RECORD]
            first = records[[ids.id_key(case_id) for case_id in source.ids].index(key)]
            cause = f"the id {header.id} is also that of {shown(first.path)}:{first.line}"
            raise refuse(shown(piece.path), cause, "Keep one of the two records.", piece.line)
        self._by_id[key] = source
        if header.format is None and header.variant and header.variant > 1 and not source.ids:
            source.first_id = ids.first_of(header.id, header.variant)
        source.ids.append(header.id)
        source.environment = Environment(header.python, header.requires, header.hashes)
        source.tools = _tools(header)
        source.pieces.append((RECORD, piece))
        source.digests.append(record.digest)

    def _repair(self, path: str, case_id: str) -> None:
        source = self._by_id.get(ids.id_key(case_id)) if ids.PATTERN.fullmatch(case_id) else None
        if source:
            self._add_file(source, SOLVER_FILES[Role.REPAIR], path, os.path.dirname(path))
        elif not self.wanted or self.wanted(case_id):
            remedy = "Name it after the record, not after a derived variant."
            raise refuse(shown(path), f"no record beside it has the id {case_id}", remedy)

    def _bundle(self, path: str, case_id: str) -> None:
        """The files of an imported project lie in its bundle, beside its records."""
        if source := self._by_id.get(ids.id_key(case_id)):
            if all(name != BUNDLE for name, _ in source.pieces):
                data = read_bytes(path, limits.COLLECTION_BYTES)
                refuse_lfs_pointer(path, data)
                source.add(BUNDLE, Piece(path), data)
        elif not self.wanted:
            self.problems += stray(path, FILES, in_family=False)

    def _add_file(self, source: Source, name: str, path: str, folder: str) -> None:
        for taken, piece in source.pieces:
            if taken == name:
                raise refuse(shown(path), f"{shown(piece.path)} is there already", "Keep one.")
        parts, targets = _parts({name: path}), family_files.link_targets(folder, {name: path})
        if unfit := family_files.unfit_files(parts, folder, targets, source.include):
            raise ContentError(*unfit)
        source.add(name, Piece(path), parts[0].data)

    def _add_private(self, private: Path) -> None:
        if not private.is_dir():
            raise refuse(shown(private), "there is no private folder here", "Check --private.")
        by_name: dict[str, list[Source]] = {}
        for source in self.sources:
            aliases = {fold(source.name)}
            if source.is_folder:
                aliases.add(fold(os.path.basename(source.path)))
            for name in aliases:
                by_name.setdefault(name, []).append(source)
        root = os.path.abspath(private)
        for folder, names in walk(root, root, self.problems, taken=self._taken):
            if folder == root:  # a repository's own README and licence may lie here
                names = [name for name in names if name.lower() in FILES]
            if names or (folder != root and family_files.tree_folders(folder)):
                with collecting(self.problems):
                    self._private_folder(folder, names, by_name)

    def _private_folder(
        self, folder: str, names: list[str], by_name: dict[str, list[Source]]
    ) -> None:
        name, tops = fold(os.path.basename(folder)), family_files.tree_folders(folder)
        self._taken.update(tops)
        matching = by_name.get(name, [])
        named = [source for source in matching if fold(source.name) == name] or matching
        if len(named) != 1:
            if self.wanted and not named:
                return
            near = difflib.get_close_matches(name, by_name, 1)
            remedy = f"Did you mean `{near[0]}`?" if near and not named else "Name it after one."
            raise refuse(shown(folder), f"it matches {len(named) or 'no'} families", remedy)
        if not named[0].held:
            remedy = 'Set `repair = "members"` for it, or move these files into the content.'
            raise refuse(shown(folder), f"the repair of `{named[0].name}` is public", remedy)
        further = family_files.further_files(folder, names, tops, self.problems)
        for in_family, path in further.items():
            if is_held(in_family):
                with collecting(self.problems):
                    self._add_file(named[0], in_family, path, folder)
            else:
                raise refuse(shown(path), "this is not a held file", "Move it into the content.")
        for file in names:
            path = os.path.join(folder, file)
            if file.lower() in HELD_FILES:
                with collecting(self.problems):
                    self._add_file(named[0], file.lower(), path, folder)
            elif path not in further.values():
                self.problems += stray(path, HELD_FILES, in_family=True)
