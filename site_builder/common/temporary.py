"""Temporary folders that a later command removes if their own was killed."""

import contextlib
import os
import re
import sys
import tempfile
import weakref
from collections.abc import Container, Iterator

PREFIX = "site-builder-scratch-"
OURS = re.compile(rf"{PREFIX}[0-9a-f]{{16}}")


class TemporaryFolder:
    """It is locked while its process lives, which tells it from an abandoned one."""

    def __init__(self) -> None:
        parent = tempfile.gettempdir()
        _remove_abandoned(parent)
        while True:
            self.path = os.path.join(parent, PREFIX + os.urandom(8).hex())
            os.mkdir(self.path, 0o700)
            with contextlib.suppress(FileNotFoundError, BlockingIOError):  # taken for abandoned
                lock = _lock(self.path)
                break
        self.remove = weakref.finalize(self, _remove, self.path, lock, os.getpid())


@contextlib.contextmanager
def temporary_folder() -> Iterator[str]:
    folder = TemporaryFolder()
    try:
        yield folder.path
    finally:
        folder.remove()


def _lock(path: str) -> int | None:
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
        for name in filter(OURS.fullmatch, os.listdir(parent)):
            path = os.path.join(parent, name)
            with contextlib.suppress(OSError):
                if os.lstat(path).st_uid == os.geteuid() and (lock := _lock(path)) is not None:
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
