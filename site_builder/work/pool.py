"""Worker processes on this machine."""

import contextlib
import gc
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TypeVar

from site_builder.common.files import temporary_folder
from site_builder.problems import MachineError

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess


Item = TypeVar("Item")
Value = TypeVar("Value")
MOST_WORKERS_ON_WINDOWS = 61  # it cannot wait for more processes at once
SAVING_SECONDS = 5  # for workers that are told to stop


def usable_cores() -> int:
    """The cores that this process may use, under a container's quota too."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    try:
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
    except (OSError, ValueError):
        return cores
    return min(cores, -(-quota // period))


def can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


@contextlib.contextmanager
def ctrl_c_deferred() -> Iterator[None]:
    """A process that starts in here is safe from Ctrl-C until it unblocks the signal."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _stop_working(*_: object) -> NoReturn:
    """Unwind, so that the work in hand can save what it has finished."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    raise SystemExit(1)


def _stop_workers(workers: "set[BaseProcess]") -> None:
    from multiprocessing.connection import wait

    try:
        for worker in workers:
            worker.terminate()
        deadline = time.monotonic() + SAVING_SECONDS
        for worker in workers:
            wait([worker.sentinel], max(deadline - time.monotonic(), 0))
    finally:
        for worker in workers:
            worker.kill()


def _start_worker(scratch: str) -> None:
    import multiprocessing

    def follow_builder() -> None:
        if builder := multiprocessing.parent_process():
            builder.join()
            os._exit(1)

    # The builder handles Ctrl-C. It then stops its workers with SIGTERM.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, _stop_working)
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    tempfile.tempdir = scratch
    gc.set_threshold(50_000)
    threading.Thread(target=follow_builder, daemon=True).start()


def batches(count: int, jobs: int) -> Iterator[slice]:
    """Divide items into batches that shrink towards the end, so that workers finish together."""
    start = 0
    while start < count:
        size = min((count - start) // (jobs * 8) + 1, count // (jobs * 32) + 1, 8)
        yield slice(start, start + size)
        start += size


def _do_batch(function: Callable[[Item], Value], batch: Sequence[Item]) -> list[Value]:
    try:
        return [function(item) for item in batch]
    except SystemExit:  # the pool would pass it to the builder, and go on with the next batch
        os._exit(1)


def local_map(
    function: Callable[[Item], Value], items: Sequence[Item], jobs: int | None
) -> Generator[tuple[int, Value], None, None]:
    """Each item's position and result, as they are ready."""
    from site_builder.sandbox.python_jobs import close_sandboxes

    jobs = min(jobs or usable_cores(), len(items))
    if sys.platform == "win32":
        jobs = min(jobs, MOST_WORKERS_ON_WINDOWS)
    if jobs > 1:
        yield from _pool_map(function, items, jobs)
        return
    try:
        yield from enumerate(map(function, items))
    finally:
        close_sandboxes()


def _pool_map(
    function: Callable[[Item], Value], items: Sequence[Item], jobs: int
) -> Iterator[tuple[int, Value]]:
    import multiprocessing
    from concurrent import futures

    waiting = batches(len(items), jobs)
    context = multiprocessing.get_context("fork" if can_fork() else "spawn")
    others = set(multiprocessing.active_children())
    gc.freeze()  # so that the workers go on sharing the builder's pages
    with temporary_folder() as scratch:
        pool = futures.ProcessPoolExecutor(jobs, context, _start_worker, (scratch,))
        running: dict[futures.Future[list[Value]], int] = {}
        try:
            while True:
                with ctrl_c_deferred():
                    for batch in islice(waiting, 2 * jobs - len(running)):
                        running[pool.submit(_do_batch, function, items[batch])] = batch.start
                if not running:
                    break
                for done in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                    yield from enumerate(done.result(), running.pop(done))
        except BaseException as error:
            _stop_workers(set(multiprocessing.active_children()) - others)
            if isinstance(error, futures.BrokenExecutor):
                raise MachineError("A worker process was killed. Is memory short?") from None
            raise
        finally:
            pool.shutdown(cancel_futures=True)
            gc.unfreeze()
