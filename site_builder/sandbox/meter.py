"""What a job's whole tree of processes has used: time, memory, processes and disk."""

import contextlib
import os
import time
from collections.abc import Callable

from site_builder.common.limits import MIB
from site_builder.model import Limits
from site_builder.sandbox.runtime import PROCESSES

TICK_SECONDS = 0.05
BLOCK_BYTES = 4096  # what each file counts for, however small
# How much of a tick counts as the job's own idling, by the state of a thread. A thread that runs
# or waits for a core is left to the CPU time. One that waits for the disk must still end some day.
IDLENESS = {b"R": 0.0, b"D": 0.1}
# Fields of a `stat` file in /proc, counted from the state.
STATE, OWN_CPU, CHILDRENS_CPU, THREADS, PAGES = 0, slice(11, 13), slice(13, 15), 17, 21


def wall_seconds(cpu_seconds: float) -> float:
    return 2 * cpu_seconds + 1


def _statistics(path: str) -> list[bytes]:
    with open(f"{path}/stat", "rb") as file:
        return file.read().rpartition(b")")[2].split()


def _share_of_memory(path: str) -> int:
    """A process's memory, in which a page that several share is divided among them."""
    with open(f"{path}/smaps_rollup", "rb") as file:
        return sum(int(line.split()[1]) << 10 for line in file if line.startswith(b"Pss:"))


class Meter:
    """Measures from now on. Waiting for a core is never held against a job.

    It watches the process `pid` in the folder `proc` or, with no `pid`, every process there.
    """

    def __init__(
        self,
        proc: str,
        pid: int | None,
        scratch: list[str],
        limits: Limits,
        disk_bytes: int,
        waits_for_builder: Callable[[], bool] | None,
    ) -> None:
        self.waits_for_builder = waits_for_builder
        self.proc, self.pid, self.scratch = proc, pid, scratch
        self.limits, self.disk_bytes = limits, disk_bytes
        self.started = self.looked = time.monotonic()
        self.idle = 0.0
        self.cpu_at_first: float | None = None

    def overrun(self) -> str:
        """Whether it is over a "limit" or a "timeout", or has been "asleep" too long.

        Call this once for each tick. Most jobs end before the first, and so cost nothing.
        """
        now = time.monotonic()
        if now - self.looked < TICK_SECONDS / 2:
            return ""
        longest = wall_seconds(self.limits.seconds)
        if not os.path.isdir(f"{self.proc}/1") and not os.path.isdir(f"{self.proc}/self"):
            return "asleep" if now - self.started > longest else ""  # all time counts

        processes = self._processes()
        ticks = 0
        for path, fields in processes.items():
            ticks += sum(map(int, fields[CHILDRENS_CPU]))
            if not self._is_first(path):
                ticks += sum(map(int, fields[OWN_CPU]))
        cpu = ticks / os.sysconf("SC_CLK_TCK")
        if self.cpu_at_first is None:
            self.cpu_at_first = cpu
        cpu -= self.cpu_at_first
        self.idle += (now - self.looked) * self._idleness(processes)
        self.looked = now

        if self._takes_too_much(processes):
            return "limit"
        if cpu > self.limits.seconds + TICK_SECONDS:
            return "timeout"
        return "asleep" if self.idle + cpu > longest else ""

    def is_over_a_limit(self) -> bool:
        """For the end of a call. One that took no time cannot have taken much else."""
        if time.monotonic() - self.started < TICK_SECONDS / 2:
            return False
        return self._takes_too_much(self._processes())

    def _is_first(self, path: str) -> bool:
        """The sandbox's first process is not the job's, but it inherits the time of orphans."""
        return self.pid is None and path.endswith("/1")

    def _processes(self) -> dict[str, list[bytes]]:
        names = [str(self.pid)] if self.pid else filter(str.isdigit, os.listdir(self.proc))
        found = {}
        for name in names:
            with contextlib.suppress(OSError):  # it has just ended
                found[f"{self.proc}/{name}"] = _statistics(f"{self.proc}/{name}")
        return {path: fields for path, fields in found.items() if fields}

    def _idleness(self, processes: dict[str, list[bytes]]) -> float:
        least = 1.0
        if self.waits_for_builder and self.waits_for_builder():
            least = IDLENESS[b"D"]
        for path in processes:
            with contextlib.suppress(OSError):
                for thread in os.listdir(f"{path}/task"):
                    with contextlib.suppress(OSError, IndexError):
                        state = _statistics(f"{path}/task/{thread}")[STATE]
                        least = min(least, IDLENESS.get(state, 1.0))
                    if not least:
                        return least
        return least

    def _takes_too_much(self, processes: dict[str, list[bytes]]) -> bool:
        own = {path: fields for path, fields in processes.items() if not self._is_first(path)}
        if sum(int(fields[THREADS]) for fields in own.values()) > PROCESSES:
            return True
        most = self.limits.memory_mb * MIB
        pages = sum(int(fields[PAGES]) for fields in own.values())
        if pages and pages * os.sysconf("SC_PAGESIZE") > most:
            memory = 0  # forks share most of their pages, which takes longer to work out
            for path, fields in own.items():
                try:
                    memory += _share_of_memory(path)
                except PermissionError:
                    memory += int(fields[PAGES]) * os.sysconf("SC_PAGESIZE")
                except OSError:
                    continue
            if memory > most:
                return True
        return sum(map(self._disk_used, self.scratch)) > self.disk_bytes

    def _disk_used(self, folder: str) -> int:
        if self.pid is None:  # it is a file system of its own
            disk = os.statvfs(folder)
            files = disk.f_files - disk.f_ffree
            return (disk.f_blocks - disk.f_bfree) * disk.f_frsize + files * BLOCK_BYTES
        used, waiting = 0, [folder]
        while waiting and used <= self.disk_bytes:
            with contextlib.suppress(OSError), os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    used += BLOCK_BYTES + entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        return used
