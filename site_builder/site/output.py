"""The output folder: where a build's files wait, what the last build wrote, and moving them in.

Wherever publishing is stopped, the next build can finish it.
"""

import contextlib
import errno
import os
import re
import shutil
import stat
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
import xxhash

from site_builder.common.files import SITE_MANIFEST, locked, read_if_present, shown
from site_builder.common.index import Index, stamp
from site_builder.model import Findings, Published
from site_builder.problems import UsageError
from site_builder.work import cache as cache_folder
from site_builder.work.keys import builder_fingerprint, key_of, libraries

T = TypeVar("T")

MANIFEST_HEADER = "site-builder manifest, format 1"
INNER_STAGING = ".site-builder-staging"
NO_JEKYLL = ".nojekyll"
NOT_CONTENT = {NO_JEKYLL, "CNAME", INNER_STAGING, ".DS_Store", ".gitkeep", "lost+found"}
AUDIT = "audit"  # the entry that lists the files in which no leak was found


class Written(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A file of the site, by its path from the site's root."""

    path: str
    size: int
    checksum: int


def _read(path: str, size: int) -> bytes | None:
    """The file, if it has that size, and is neither a link nor a named pipe."""
    with contextlib.suppress(OSError):
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode) and status.st_size == size:
            with open(path, "rb", buffering=0) as file:
                return file.read()
    return None


def _is_intact(folder: str | Path, file: Written) -> bool:
    data = _read(f"{folder}/{file.path}", file.size)
    return data is not None and xxhash.xxh3_64_intdigest(data) == file.checksum


def _remove(folder: Path, path: str) -> None:
    """Remove a file, and the folders that it leaves empty."""
    target = folder / path
    if "\0" in path or ".." in target.parts or not target.is_relative_to(folder):
        return  # the manifest was edited
    if os.path.realpath(target.parent) != str(target.parent):
        return  # a link was put in, and what lies behind it is not ours
    if not target.is_dir() or target.is_symlink():
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(target)
    for parent in target.parents:
        if parent == folder:
            break
        try:
            os.rmdir(parent)
        except FileNotFoundError:
            continue
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise  # the manifest must go on listing it
            break


@dataclass(frozen=True)
class Staging:
    """Workers write to `folder`, and only read `out`, to leave unchanged files alone."""

    folder: str
    out: str

    def put(self, files: Iterable[tuple[str, bytes]]) -> list[Written]:
        written, made = [], set()
        for path, data in files:
            written.append(Written(path, len(data), xxhash.xxh3_64_intdigest(data)))
            if _read(f"{self.out}/{path}", len(data)) != data:
                parent = path.rpartition("/")[0]
                if parent not in made:
                    os.makedirs(f"{self.folder}/{parent}", exist_ok=True)
                    made.add(parent)
                with open(f"{self.folder}/{path}", "wb") as file:
                    file.write(data)
        return written

    def read(self, path: str) -> bytes:
        """A file of the new site. It is not staged if the output has it already."""
        return read_if_present(Path(self.folder, path)) or read_if_present(Path(self.out, path))

    def discard(self, files: list[Written]) -> None:
        for file in files:
            _remove(Path(self.folder), file.path)

    def staged(self) -> set[str]:
        return {
            os.path.join(parent, name)[len(self.folder) + 1 :].replace(os.sep, "/")
            for parent, _, names in os.walk(self.folder)
            for name in names
        }


class Entry(msgspec.Struct, kw_only=True):
    """A family, or a group of the site's other files."""

    key: bytes = b""
    files: list[Written] = []
    findings: Findings = msgspec.field(default_factory=Findings)
    published: Published | None = None  # only for a family without problems
    parts: dict[bytes, list[Written]] = {}  # a group's files, by the keys of what they were made of
    stretches: dict[bytes, bytes] = {}  # the same for a compressed export


def _checksum(body: bytes | memoryview, edition: bytes) -> bytes:
    return key_of(xxhash.xxh3_128_digest(body), edition)[:16]


def _load(path: Path, kind: type[T], edition: bytes = b"") -> T | None:
    """None for a file that is damaged, or of another edition."""
    blob = memoryview(read_if_present(path))
    if _checksum(blob[16:], edition) == blob[:16]:
        with contextlib.suppress(msgspec.DecodeError):
            return msgspec.msgpack.decode(blob[16:], type=kind)
    return None


def _save(path: Path, value: object, edition: bytes = b"") -> None:
    body = msgspec.msgpack.encode(value)
    cache_folder.save(path, _checksum(body, edition), body)


class LastBuild:
    """What the last build read and wrote, so that an unchanged family is not even read again.

    `old` has its entries, and `new` those of this build. Without a cache folder nothing is kept.
    """

    def __init__(self, cache: Path | None) -> None:
        self.cache, self.index = cache, Index()
        self.old: dict[str, Entry] = {}
        self.new: dict[str, Entry] = {}
        if cache:
            for name in cache_folder.PAGES:
                self.old |= _load(cache / name, dict[str, Entry]) or {}
            known = _load(cache / cache_folder.INDEX, dict[bytes, bytes], _builder())
            self.index = Index(known, is_saved=True)

    def find(self, name: str, key: bytes) -> Entry | None:
        entry = self.old.get(name)
        return entry if entry and entry.key == key else None

    def outdated(self, out: str) -> set[str]:
        """The entries whose files the output no longer has as they were written."""
        return {name for name, entry in _written(self.old) if not self._intact(out, entry.files)}

    def _intact(self, out: str, files: list[Written]) -> bool:
        key = stamp([f"{out}/{file.path}" for file in files], files)
        intact = self.index.find(key, bool) or all(_is_intact(out, file) for file in files)
        if intact:
            self.index.keep(key, True)
        return intact

    def last_site(self) -> list[Written]:
        return [file for _, entry in _written(self.old) for file in entry.files]

    def save(self, out: str) -> None:
        """Once the site is in `out`. Only what this build used is kept."""
        assert self.cache
        for name, entry in _written(self.new):
            if entry is not self.old.get(name):
                self._intact(out, entry.files)  # so that the next build need not read them
        if self.index.new != self.index.old:
            _save(self.cache / cache_folder.INDEX, self.index.new, _builder())
        old = _by_file(self.old)
        for name, entries in _by_file(self.new).items():
            if entries != old[name]:
                _save(self.cache / name, entries)


def _by_file(entries: dict[str, Entry]) -> dict[str, dict[str, Entry]]:
    """The files need not be of one build, since each entry is checked by itself."""
    names = cache_folder.PAGES
    files: dict[str, dict[str, Entry]] = {name: {} for name in names}
    for name, entry in entries.items():
        files[names[zlib.crc32(name.encode()) % len(names)]][name] = entry
    return files


def _builder() -> bytes:
    return key_of(builder_fingerprint(), libraries())


def _written(entries: dict[str, Entry]) -> Iterator[tuple[str, Entry]]:
    return ((name, entry) for name, entry in entries.items() if name != AUDIT)


def _clear(folder: str | Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.unlink(folder)


def _header(listing: bytes) -> bytes:
    return f"{MANIFEST_HEADER}, {xxhash.xxh3_64_hexdigest(listing)}".encode()


class Output:
    """The output folder. Its manifest lists the builder's files, and no other is touched."""

    def __init__(self, out: Path, sources: Iterable[Path]) -> None:
        self.out = Path(os.path.realpath(out))
        for source in map(Path.resolve, sources):
            if source.is_relative_to(self.out) or self.out.is_relative_to(source):
                raise UsageError(
                    f"The output folder {shown(out)} overlaps {shown(source)}. Use --out."
                )
        nearest = next(filter(os.path.lexists, (self.out, *self.out.parents)))
        if not nearest.is_dir():
            raise UsageError(f"{shown(nearest)} is a file. Choose a folder with --out.")

    @contextlib.contextmanager
    def opened(self, last_site: Callable[[], list[Written]] = list) -> Iterator[Staging]:
        """Waits for any other build of this output. `last_site` stands in for a lost manifest."""
        with locked(self.out):
            self.before, self.manifest_is_sound = self._own_files(last_site)
            self.staging = Staging(str(self._staging_folder()), str(self.out))
            try:
                yield self.staging
            finally:
                _clear(self.staging.folder)

    def _staging_folder(self) -> Path:
        """Beside the output, where no server shows it, if files can be renamed in from there."""
        inside, beside = self.out / INNER_STAGING, self.out.with_name(f".{self.out.name}.staging")
        _clear(inside)
        _clear(beside)
        try:
            os.rename(inside, beside)  # nothing is there, but the error tells of a bind mount
        except OSError as error:
            if error.errno == errno.EXDEV:
                return inside
        usable = os.access(self.out.parent, os.W_OK) and not os.path.ismount(self.out)
        if usable and not os.path.lexists(beside):
            return beside
        return inside

    def _own_files(self, last_site: Callable[[], list[Written]]) -> tuple[set[str], bool]:
        """The paths that earlier builds wrote, and whether a sound manifest says so."""
        text = read_if_present(self.out / SITE_MANIFEST).replace(
            b"\r\n", b"\n"
        )  # git may convert it
        header, _, listing = text.partition(b"\n")
        listed = set(listing.decode(errors="replace").split("\n")) - {""}
        if header == _header(listing):
            return listed, True
        version = re.match(rb"site-builder manifest, format (\d+)", header)
        if version and version[1] != b"1":
            raise UsageError(f"A newer builder wrote {shown(self.out)}. Upgrade, or empty it.")
        others = set(os.listdir(self.out)) - NOT_CONTENT
        if not others:
            return set(), False
        remembered = last_site()
        # If most of the last site is there unchanged, this folder is that site.
        if 2 * sum(_is_intact(self.out, file) for file in remembered) > len(remembered):
            return {file.path for file in remembered}, False
        if version:  # the manifest was edited, and is still the best evidence
            return listed, False
        raise UsageError(
            f"{shown(self.out)} holds files, such as {min(others)}, and no {SITE_MANIFEST} of this "
            "builder's. Empty it, or choose another folder with --out."
        )

    def publish(self, paths: set[str]) -> None:
        """Make the output hold just these files of ours: those staged, and the rest as they are."""
        os.makedirs(self.staging.folder, exist_ok=True)
        if NO_JEKYLL not in self.before and (self.out / NO_JEKYLL).is_file():
            Path(self.staging.folder, NO_JEKYLL).unlink(missing_ok=True)  # theirs does as well
            paths = paths - {NO_JEKYLL}
        self._refuse_clashes("")
        if not (self.manifest_is_sound and paths <= self.before):
            self._write_manifest(paths | self.before)
        for path in sorted(self.before - paths):
            _remove(self.out, path)
        self._move_in("")
        if not self.before <= paths:
            self._write_manifest(paths)

    def _write_manifest(self, paths: set[str]) -> None:
        draft = Path(self.staging.folder, SITE_MANIFEST)
        listing = "\n".join([*sorted(paths), ""]).encode()
        draft.write_bytes(b"%s\n%s" % (_header(listing), listing))
        os.replace(draft, self.out / SITE_MANIFEST)

    def _staged_in(self, folder: str) -> list[tuple[str, bool]]:
        with os.scandir(f"{self.staging.folder}/{folder}") as entries:
            return sorted((folder + entry.name, entry.is_dir()) for entry in entries)

    def _refuse_clashes(self, folder: str) -> None:
        for path, is_folder in self._staged_in(folder):
            target = self.out / path
            if target.is_dir() and not target.is_symlink():
                if is_folder:
                    self._refuse_clashes(f"{path}/")
                    continue
                inside = (file for file in target.rglob("*") if not file.is_dir())
                if all(file.relative_to(self.out).as_posix() in self.before for file in inside):
                    continue
            elif not os.path.lexists(target) or path in self.before:
                continue
            raise UsageError(f"{shown(target)} is in the way and is not ours. Move it.")

    def _move_in(self, folder: str) -> None:
        for path, is_folder in self._staged_in(folder):
            target = self.out / path
            if target.is_dir() and not target.is_symlink():
                if is_folder:
                    self._move_in(f"{path}/")
                    continue
                shutil.rmtree(target)  # it holds only empty folders by now
            elif is_folder:
                target.unlink(missing_ok=True)
            os.replace(f"{self.staging.folder}/{path}", target)
