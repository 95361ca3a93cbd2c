"""File operations that lose and half-write nothing: folder locks, temporary folders, writes."""

import contextlib
import errno
import hashlib
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Container, Iterator
from pathlib import Path

TEMPORARY_PREFIX = "site-builder-scratch-"
TEMPORARY_NAME = re.compile(rf"{TEMPORARY_PREFIX}[0-9a-f]{{16}}")
SITE_MANIFEST = ".manifest"  # at the top of a built site, it lists the files that the builder wrote


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def shown(path: str | os.PathLike[str]) -> str:
    """A path as messages give it: from the working folder, where it lies below that."""
    absolute = os.path.abspath(path)
    name = absolute.removeprefix(os.getcwd().rstrip(os.sep) + os.sep).replace(os.sep, "/")
    if name.isprintable():
        return name
    # Bytes that the locale could not read: as UTF-8 if they are, and otherwise as escapes.
    return name.encode(errors=sys.getfilesystemencodeerrors()).decode(errors="backslashreplace")


def read_if_present(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""  # a pipe or a device may never end
    except OSError:
        return b""


def replace_file(path: Path, *data: bytes) -> None:
    """Readers see the old content or the new, and never a part."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as file:
            file.writelines(data)
        os.replace(temporary, path)
    except BaseException:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise


def create_file(path: Path, data: bytes) -> None:
    """Fails if the file exists. It appears whole or not at all, even if the process is killed."""
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))
    replace_file(path, data)


@contextlib.contextmanager
def draft_of(folder: Path) -> Iterator[Path]:
    """Where to make a folder, which then appears whole or not at all. Hold its parent's lock."""
    draft = folder.with_suffix(".tmp")
    for leftover in (folder, draft):
        shutil.rmtree(leftover, ignore_errors=True)
    try:
        yield draft
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for the folder's lock. A missing folder is made, and removed if it stays empty.

    Do not nest this for one folder: the inner call would wait for the outer one.
    """
    existed = folder.exists()
    with _wait_for_lock(folder):
        try:
            yield
        finally:
            if not existed and not os.listdir(folder):
                folder.rmdir()


@contextlib.contextmanager
def _wait_for_lock(folder: Path) -> Iterator[None]:
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(folder.with_name(f".{folder.name}.lock")):
            folder.mkdir(parents=True, exist_ok=True)
            yield
        return
    import fcntl

    while True:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            if folder.exists() and os.path.samestat(os.fstat(descriptor), folder.stat()):
                yield
                return
        finally:  # try again if the last holder removed the folder while we waited
            os.close(descriptor)


class TemporaryFolder:
    """A folder that a later command removes if this one is killed.

    It is locked while its process lives, which tells it from an abandoned one.
    """

    def __init__(self) -> None:
        parent = tempfile.gettempdir()
        _remove_abandoned(parent)
        while True:
            self.path = os.path.join(parent, TEMPORARY_PREFIX + os.urandom(8).hex())
            os.mkdir(self.path, 0o700)
            with contextlib.suppress(FileNotFoundError, BlockingIOError):  # taken for abandoned
                lock = _try_lock(self.path)
                break
        self.remove = weakref.finalize(self, _remove, self.path, lock, os.getpid())


@contextlib.contextmanager
def temporary_folder() -> Iterator[str]:
    folder = TemporaryFolder()
    try:
        yield folder.path
    finally:
        folder.remove()


def _try_lock(path: str) -> int | None:
    """The descriptor that holds the lock, or None where folders cannot be locked."""
    if sys.platform == "win32":
        return None
    import fcntl

    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.lstat(path)  # the last holder may have removed it
    except OSError as error:
        os.close(descriptor)
        if isinstance(error, FileNotFoundError | BlockingIOError):
            raise
        return None
    return descriptor


def _remove_abandoned(parent: str) -> None:
    if sys.platform == "win32":
        return
    with contextlib.suppress(OSError):
        for name in filter(TEMPORARY_NAME.fullmatch, os.listdir(parent)):
            path = os.path.join(parent, name)
            with contextlib.suppress(OSError):
                if os.lstat(path).st_uid != os.geteuid():
                    continue
                lock = _try_lock(path)
                if lock is not None:
                    _remove(path, lock, os.getpid())


def empty_folder(top: str, keep: Container[str] = ()) -> None:
    """Unlike shutil.rmtree, this copes with any depth and any permissions."""
    folders = [top]
    while folders:
        folder = folders.pop()
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if folder != top or entry.name not in keep]
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry.path, 0o700)
                folders.append(os.path.join(top, os.urandom(8).hex()))
                os.rename(entry.path, folders[-1])  # to the top, so that no path grows long
            else:
                os.unlink(entry.path)
        if folder != top:
            os.rmdir(folder)


def _remove(path: str, lock: int | None, owner: int) -> None:
    if os.getpid() == owner:  # not in a fork of the builder
        with contextlib.suppress(OSError):
            os.chmod(path, 0o700)
            empty_folder(path)
            os.rmdir(path)
        if lock is not None:
            os.close(lock)
