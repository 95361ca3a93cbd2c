"""A few lasting threads that run sandboxed work for any number of callers.

A sandbox belongs to the thread that started it and dies with it, so callers' own threads, which may
be many and short-lived, must not start any.
"""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from site_builder.problems import UsageError
from site_builder.sandbox.python_jobs import close_sandboxes

T = TypeVar("T")


class Lanes:
    def __init__(self, count: int) -> None:
        self.count, self.closed, self.closing = count, False, threading.Lock()
        # The last one used is taken first, so a lone caller starts only one sandbox.
        self.free: queue.LifoQueue[ThreadPoolExecutor] = queue.LifoQueue()
        for _ in range(count):
            self.free.put(ThreadPoolExecutor(1, "site-builder"))

    def run(self, work: Callable[[], T]) -> T:
        lane = self.free.get()
        try:
            if self.closed:
                raise UsageError("The grader is closed.")
            return lane.submit(work).result()
        finally:
            self.free.put(lane)

    def close(self) -> None:
        with self.closing:
            if self.closed:
                return
            self.closed = True
            for lane in [self.free.get() for _ in range(self.count)]:
                lane.submit(close_sandboxes)
                lane.shutdown()
                self.free.put(lane)  # so that a late caller is refused, and not left waiting
