"""Runs in the sandbox: note which files the tests open or look for, and which modules they load."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Any

# Pytest and the import system look at every file near a test, without needing any of them.
OWN_PACKAGES = ("_pytest", "importlib", "site_builder")
PASSERS_ON = ("os", "posixpath", "genericpath", "glob", "pathlib")
STARTS_A_PROGRAM = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork")


def _is_asked_by_a_test() -> bool:
    frame: Any = sys._getframe(2)
    while True:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package not in PASSERS_ON or not frame.f_back:
            return package not in OWN_PACKAGES
        frame = frame.f_back


class Watcher:
    """It sees what Python does in this process, but not what a C library does.

    It also sees which files a program reads during the test that starts it, by their access times.
    """

    def __init__(self) -> None:
        self.top = os.getcwd() + os.sep
        self.opened: set[str] = set()
        self.sought: set[str] = set()
        self.imported: set[str] = set()
        self.listed: set[str] = set()
        self.access_times: dict[str, int] = {}  # from before a program was started
        sys.addaudithook(self._heard)
        self._watch_stat()

    def _inside(self, given: Any) -> list[str]:
        """Its path from the top of the working folder, if it has one."""
        try:
            path = os.path.abspath(os.fsdecode(given))
        except (TypeError, OSError):  # a descriptor, or a working folder that is gone
            return []
        if not ((path + os.sep).startswith(self.top) and path.isprintable()):
            return []
        return [path[len(self.top) :].replace(os.sep, "/")]

    def _heard(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self.opened.update(self._inside(arguments[0]))
        elif event in ("os.listdir", "os.scandir") and _is_asked_by_a_test():
            self.listed.update(self._inside(arguments[0] or "."))
        elif event in STARTS_A_PROGRAM and not self.access_times:
            self.access_times = self._access_times()

    def _access_times(self) -> dict[str, int]:
        found = {}
        for folder, _, names in os.walk(self.top):
            for name in names:
                path = os.path.join(folder, name)
                with contextlib.suppress(OSError):  # a program has just removed it
                    found[path] = os.lstat(path).st_atime_ns
        return found

    def _watch_stat(self) -> None:
        """`exists` and its kin call os.stat, which has no audit event."""
        real = os.stat

        def stat(path: Any, **options: Any) -> os.stat_result:
            if _is_asked_by_a_test():
                for each in self._inside(path):
                    # Code that lists a folder often asks of each entry what it is.
                    if each.rpartition("/")[0] not in self.listed:
                        self.sought.add(each)
            return real(path, **options)

        for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if real in able:  # shutil asks these sets what the function can do
                able.add(stat)
        os.stat = stat

    def news(self) -> dict[str, list[str]]:
        """What it has seen since it was last asked."""
        if self.access_times:
            before, self.access_times = self.access_times, {}
            for path, time in self._access_times().items():
                if before.get(path, time) != time:
                    self.opened.update(self._inside(path))
        imported = {name.partition(".")[0] for name in list(sys.modules)} - self.imported
        self.imported |= imported
        seen = {"opened": self.opened, "sought": self.sought, "imported": imported}
        self.opened, self.sought = set(), set()
        return {kind: sorted(names) for kind, names in seen.items()}
