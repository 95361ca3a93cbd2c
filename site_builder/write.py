"""The only code that touches the output folder. Wherever it stops, the next build can finish."""

import contextlib
import errno
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import xxhash

from site_builder.files import read_if_present
from site_builder.load.text import READING, shown
from site_builder.problems import UsageError

MANIFEST = ".manifest"
MANIFEST_HEADER = "site-builder manifest, format 1"
INNER_STAGING = ".staging"
WELCOME = {".nojekyll", "CNAME"}
NOT_CONTENT = {*WELCOME, INNER_STAGING, ".DS_Store", ".gitkeep", "lost+found"}
READING_NO_LINK = READING | getattr(os, "O_NOFOLLOW", 0)
WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)


class Written(msgspec.Struct, frozen=True, array_like=True, gc=False):
    path: str
    size: int
    checksum: int


def _read(path: str, size: int) -> bytes | None:
    """The file, if it has that size."""
    try:
        file = os.open(path, READING_NO_LINK)
    except OSError:
        return None
    try:
        data = os.read(file, size + 1)
    except OSError:
        return None
    finally:
        os.close(file)
    return data if len(data) == size else None


def _write(path: str, data: bytes) -> None:
    """open() makes twice as many system calls."""
    file, rest = os.open(path, WRITING, 0o666), memoryview(data)
    try:
        while rest:
            rest = rest[os.write(file, rest) :]
    finally:
        os.close(file)


def _is_intact(folder: str | Path, file: Written) -> bool:
    data = _read(f"{folder}/{file.path}", file.size)
    return data is not None and xxhash.xxh3_64_intdigest(data) == file.checksum


def _remove(folder: Path, path: str) -> None:
    """A file, and the folders that it leaves empty."""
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


def _clear(folder: str | Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.unlink(folder)


def _header(listing: bytes) -> bytes:
    return f"{MANIFEST_HEADER}, {xxhash.xxh3_64_hexdigest(listing)}".encode()


@dataclass(frozen=True)
class Staging:
    """Where new files wait. Workers write here, and never to the output."""

    folder: str
    out: str

    def put(self, files: Iterable[tuple[str, bytes]]) -> list[Written]:
        written, made = [], set()
        for path, data in files:
            written.append(Written(path, len(data), xxhash.xxh3_64_intdigest(data)))
            if _read(f"{self.out}/{path}", len(data)) != data:
                if (parent := path.rpartition("/")[0]) not in made:
                    os.makedirs(f"{self.folder}/{parent}", exist_ok=True)
                    made.add(parent)
                _write(f"{self.folder}/{path}", data)
        return written

    def intact(self, files: list[Written]) -> bool:
        """Whether the output has these files already."""
        return all(_is_intact(self.out, file) for file in files)

    def discard(self, files: list[Written]) -> None:
        for file in files:
            _remove(Path(self.folder), file.path)

    def staged(self) -> set[str]:
        return {
            os.path.join(parent, name)[len(self.folder) + 1 :].replace(os.sep, "/")
            for parent, _, names in os.walk(self.folder)
            for name in names
        }


@contextlib.contextmanager
def _locked(out: Path) -> Iterator[None]:
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(out.with_name(f".{out.name}.lock")):
            out.mkdir(parents=True, exist_ok=True)
            yield
        return
    import fcntl

    while True:
        out.mkdir(parents=True, exist_ok=True)
        folder = os.open(out, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            if out.exists() and os.path.samestat(os.fstat(folder), out.stat()):
                yield
                return
        finally:  # otherwise a failed build removed the folder while we waited
            os.close(folder)


class Output:
    def __init__(self, out: Path, sources: Iterable[Path]) -> None:
        self.out = Path(os.path.realpath(out))
        for source in map(Path.resolve, sources):
            if source.is_relative_to(self.out) or self.out.is_relative_to(source):
                raise UsageError(
                    f"The output folder {shown(out)} overlaps {shown(source)}. Use --out."
                )
        nearest = next(each for each in (self.out, *self.out.parents) if os.path.lexists(each))
        if not nearest.is_dir():
            raise UsageError(f"{shown(nearest)} is a file. Choose a folder with --out.")

    @contextlib.contextmanager
    def opened(self, last_site: Callable[[], list[Written]] = list) -> Iterator[Staging]:
        """Waits for any other build of this output. `last_site` stands in for a lost manifest."""
        existed = self.out.exists()
        with _locked(self.out):
            self.before, self.manifest_is_sound = self._own_files(last_site)
            self.staging = Staging(str(self._staging_folder()), str(self.out))
            try:
                yield self.staging
            finally:
                _clear(self.staging.folder)
                if not existed and not os.listdir(self.out):
                    self.out.rmdir()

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
        return beside if usable and not os.path.lexists(beside) else inside

    def _own_files(self, last_site: Callable[[], list[Written]]) -> tuple[set[str], bool]:
        """The paths that earlier builds wrote, and whether a sound manifest says so."""
        text = read_if_present(self.out / MANIFEST).replace(b"\r\n", b"\n")  # git may convert it
        header, _, listing = text.partition(b"\n")
        if header == _header(listing):
            return set(listing.decode(errors="replace").split("\n")) - {""}, True
        found = re.match(rb"site-builder manifest, format (\d+)", header)
        if found and found[1] != b"1":
            raise UsageError(f"A newer builder wrote {shown(self.out)}. Upgrade, or empty it.")
        others = set(os.listdir(self.out)) - NOT_CONTENT
        if not others:
            return set(), False
        remembered = last_site()
        if 2 * sum(_is_intact(self.out, file) for file in remembered) > len(remembered):
            return {file.path for file in remembered}, False
        if found:
            return set(listing.decode(errors="replace").split("\n")) - {""}, False
        raise UsageError(
            f"{shown(self.out)} holds files, such as {min(others)}, and no {MANIFEST} of this "
            "builder's. Empty it, or choose another folder with --out."
        )

    def publish(self, paths: set[str]) -> None:
        """Make the output hold just these files of ours: those staged, and the rest as they are."""
        os.makedirs(self.staging.folder, exist_ok=True)
        self._refuse_clashes("")
        if not (self.manifest_is_sound and paths <= self.before):
            self._write_manifest(paths | self.before)
        for path in sorted(self.before - paths):
            _remove(self.out, path)
        self._move_in("")
        if not self.before <= paths:
            self._write_manifest(paths)

    def _write_manifest(self, paths: set[str]) -> None:
        draft = Path(self.staging.folder, MANIFEST)
        listing = "\n".join([*sorted(paths), ""]).encode()
        draft.write_bytes(b"%s\n%s" % (_header(listing), listing))
        os.replace(draft, self.out / MANIFEST)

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
            elif not os.path.lexists(target) or path in self.before or path in WELCOME:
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
