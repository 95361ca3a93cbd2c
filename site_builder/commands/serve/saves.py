"""Notice saves. livereload's own watcher is not used: it polls, and drops quick saves."""

import contextlib
import os
import threading
from collections.abc import Iterator
from pathlib import Path

import watchfiles

from site_builder.load.secrets import is_litter
from site_builder.options import Options
from site_builder.version import TEMPLATES

QUIET_MS = 40  # a save is over when nothing has changed for this long
LOOK_AGAIN_MS = 200  # how soon a new or replaced source folder is noticed


def _source_folders(options: Options) -> dict[Path, int]:
    """Those that exist, each with its inode: a watch does not pass to a folder's replacement."""
    content = Path(os.path.abspath(options.content))
    found = {}
    for folder in filter(None, (content, content.parent / "templates", TEMPLATES, options.private)):
        with contextlib.suppress(OSError):
            found[Path(os.path.realpath(folder))] = os.stat(folder).st_ino
    return found


def _is_source(path: Path, folders: dict[Path, int], cache: Path) -> bool:
    inner = (path.relative_to(folder) for folder in folders if path.is_relative_to(folder))
    return not path.is_relative_to(cache) and any(not is_litter(each.as_posix()) for each in inner)


def saves(options: Options, stop: threading.Event) -> Iterator[set[Path] | None]:
    """The paths of each burst of changes, even one during a build. None if any may have changed."""
    cache = options.cache_folder.resolve()
    while not stop.is_set():
        folders, unseen = _source_folders(options), True
        bursts = watchfiles.watch(
            *folders,
            watch_filter=None,
            step=QUIET_MS,
            stop_event=stop,
            rust_timeout=LOOK_AGAIN_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,  # the build names what it cannot read
        )
        with contextlib.closing(bursts), contextlib.suppress(FileNotFoundError):
            for changes in bursts:
                paths = {Path(name) for _, name in changes}
                # A folder that is removed and made again may get its old inode back.
                if folders != _source_folders(options) or not paths.isdisjoint(folders):
                    break
                paths = {path for path in paths if _is_source(path, folders, cache)}
                if unseen or paths:
                    yield None if unseen else paths
                    unseen = False
