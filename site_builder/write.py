"""The only code that touches the output folder. Wherever it stops, the next build can finish."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import xxhash

from site_builder.load.text import is_litter, shown
from site_builder.problems import UsageError

MANIFEST = ".manifest"
MANIFEST_HEADER = "site-builder manifest, format 1"
INNER_STAGING = ".staging"
WELCOME = {".nojekyll", "CNAME"}


class Written(msgspec.Struct, frozen=True, array_like=True, gc=False):
    path: str
    size: int
    checksum: int


def _read(path: str, size: int) -> bytes | None:
    """The file, if it has that size."""
    try:
        file = os.open(
            path, os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0)
        )
    except OSError:
        return None
    try:
        data = os.read(file, size + 1)
    except OSError:
        return None
    finally:
        os.close(file)
    return data if len(data) == size else None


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
                target = f"{self.folder}/{path}"
                if (parent := os.path.dirname(target)) not in made:
                    os.makedirs(parent, exist_ok=True)
                    made.add(parent)
                with open(target, "wb") as file:
                    file.write(data)
        return written

    def intact(self, files: list[Written]) -> bool:
        """Whether the output has these files already."""
        return all(
            (data := _read(f"{self.out}/{file.path}", file.size)) is not None
            and xxhash.xxh3_64_intdigest(data) == file.checksum
            for file in files
        )

    def staged(self) -> set[str]:
        return {
            os.path.join(parent, name)[len(self.folder) + 1 :].replace(os.sep, "/")
            for parent, _, names in os.walk(self.folder)
            for name in names
        }

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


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
        self.out = out.resolve()
        for source in map(Path.resolve, sources):
            if source.is_relative_to(self.out) or self.out.is_relative_to(source):
                raise UsageError(
                    f"The output folder {shown(out)} overlaps {shown(source)}. Use --out."
                )
        if self.out.exists() and not self.out.is_dir():
            raise UsageError(f"The output {shown(out)} is a file. Choose a folder with --out.")

    @contextlib.contextmanager
    def opened(self) -> Iterator[Staging]:
        """Waits for any other build of this output."""
        existed = self.out.exists()
        with _locked(self.out):
            self.before = self._read_manifest()
            parent = self.out.parent
            beside = os.access(parent, os.W_OK) and not os.path.ismount(self.out)
            folder = parent / f".{self.out.name}.staging" if beside else self.out / INNER_STAGING
            self.staging = Staging(str(folder), str(self.out))
            self.staging.clear()
            try:
                yield self.staging
            finally:
                self.staging.clear()
                if not existed and not os.listdir(self.out):
                    self.out.rmdir()

    def _read_manifest(self) -> set[str]:
        manifest = self.out / MANIFEST
        if manifest.is_file():
            header, *paths = (
                manifest.read_bytes().decode(errors="replace").replace("\r", "").split("\n")
            )
            if header == MANIFEST_HEADER:
                return set(paths) - {""}
            if header.startswith(MANIFEST_HEADER[:-1]):
                raise UsageError(f"A newer builder wrote {shown(self.out)}. Upgrade, or empty it.")
        harmless = {*WELCOME, INNER_STAGING, ".DS_Store", ".gitkeep"}
        others = [
            n
            for n in os.listdir(self.out)
            if n not in harmless and (n[0] == "." or not is_litter(n))
        ]
        if others:
            raise UsageError(
                f"{shown(self.out)} holds files, such as {min(others)}, and no {MANIFEST} of this "
                "builder's. Empty it, or choose another folder with --out."
            )
        return set()

    def publish(self, paths: set[str]) -> None:
        """Make the output hold exactly these files of ours: those staged, and the rest as they are."""
        os.makedirs(self.staging.folder, exist_ok=True)
        self._refuse_clashes("")
        if not paths <= self.before:
            self._write_manifest(paths | self.before)
        for path in sorted(self.before - paths):
            self._remove(path)
        self._move_in("")
        if not self.before <= paths:
            self._write_manifest(paths)

    def _write_manifest(self, paths: set[str]) -> None:
        draft = Path(self.staging.folder, MANIFEST)
        draft.write_bytes("\n".join([MANIFEST_HEADER, *sorted(paths), ""]).encode())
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

    def _remove(self, path: str) -> None:
        target = self.out / path
        if ".." in target.parts or not target.parent.resolve().is_relative_to(self.out):
            return  # the manifest was edited, or a link was put in
        with contextlib.suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
            os.unlink(target)
        for parent in target.parents:
            if parent == self.out:
                break
            try:
                os.rmdir(parent)
            except FileNotFoundError:
                continue
            except OSError:
                break

    def _move_in(self, folder: str) -> None:
        for path, is_folder in self._staged_in(folder):
            target = self.out / path
            if is_folder and target.is_dir():
                self._move_in(f"{path}/")
                continue
            if target.is_dir() and not target.is_symlink():
                shutil.rmtree(target)  # it holds only empty folders by now
            elif is_folder:
                target.unlink(missing_ok=True)
            os.replace(f"{self.staging.folder}/{path}", target)
