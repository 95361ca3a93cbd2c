"""Move staged files into the output. Wherever this is stopped, the next build can finish it."""

import contextlib
import errno
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import xxhash

from site_builder.common.files import read_if_present, shown
from site_builder.common.locks import locked
from site_builder.output.staging import Staging, Written, is_intact, remove
from site_builder.problems import UsageError

MANIFEST = ".manifest"
MANIFEST_HEADER = "site-builder manifest, format 1"
INNER_STAGING = ".site-builder-staging"
NO_JEKYLL = ".nojekyll"
NOT_CONTENT = {NO_JEKYLL, "CNAME", INNER_STAGING, ".DS_Store", ".gitkeep", "lost+found"}


def _clear(folder: str | Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.unlink(folder)


def _header(listing: bytes) -> bytes:
    return f"{MANIFEST_HEADER}, {xxhash.xxh3_64_hexdigest(listing)}".encode()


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
        if 2 * sum(is_intact(self.out, file) for file in remembered) > len(remembered):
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
        if NO_JEKYLL not in self.before and (self.out / NO_JEKYLL).is_file():
            Path(self.staging.folder, NO_JEKYLL).unlink(missing_ok=True)  # theirs does as well
            paths = paths - {NO_JEKYLL}
        self._refuse_clashes("")
        if not (self.manifest_is_sound and paths <= self.before):
            self._write_manifest(paths | self.before)
        for path in sorted(self.before - paths):
            remove(self.out, path)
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
