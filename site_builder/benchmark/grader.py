"""Grade a model's responses from memory, as a reward or inside another harness."""

import json
import queue
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, Self

from site_builder.archive import Archive
from site_builder.benchmark.answer_keys import prepare
from site_builder.benchmark.grading import Grade, described, grade
from site_builder.benchmark.responses import find_answer
from site_builder.benchmark.tasks import task_line
from site_builder.common import ids
from site_builder.options import Options
from site_builder.problems import ContentError, UsageError, errors
from site_builder.sandbox.python_jobs import close_sandboxes
from site_builder.work.pool import usable_cores

# Parsing changes the process's warning filters for a moment, and holds the interpreter anyway.
_reading = threading.Lock()


class _SandboxThreads:
    """A few lasting threads that run sandboxed work for any number of callers.

    A sandbox belongs to the thread that started it and dies with it, so callers' own threads,
    which may be many and short-lived, must not start any.
    """

    def __init__(self, count: int) -> None:
        self.count, self.closed, self.closing = count, False, threading.Lock()
        # The last one used is taken first, so a lone caller starts only one sandbox.
        self.free: queue.LifoQueue[ThreadPoolExecutor] = queue.LifoQueue()
        for _ in range(count):
            self.free.put(ThreadPoolExecutor(1, "site-builder"))

    def run(self, work: Callable[[], Grade]) -> Grade:
        thread = self.free.get()
        try:
            if self.closed:
                raise UsageError("The grader is closed.")
            return thread.submit(work).result()
        finally:
            self.free.put(thread)

    def close(self) -> None:
        with self.closing:
            if self.closed:
                return
            self.closed = True
            for thread in [self.free.get() for _ in range(self.count)]:
                thread.submit(close_sandboxes)
                thread.shutdown()
                self.free.put(thread)  # so that a late caller is refused, and not left waiting


class Grader:
    """An archive's tasks, loaded once. Any number of threads may call `grade`.

    It raises ContentError if the archive has a problem. Close it, or use `with`.
    """

    def __init__(self, options: Options | None = None) -> None:
        options = options or Options()
        archive = Archive(options)
        prepared = prepare(archive, [True] * len(archive.sources)) if archive.report.ok else []
        self.report = archive.finish()
        if not self.report.ok:
            raise ContentError(*errors(self.report.problems))
        keys = [family.answer_key for family in prepared if family.answer_key]
        self._keys = {ids.id_key(key.task_id): key for key in keys}
        self._tasks = [family.task for family in prepared if family.task]
        self._threads = _SandboxThreads(options.jobs or usable_cores())

    @cached_property
    def tasks(self) -> list[dict[str, Any]]:
        """The rows of the public export."""
        return [json.loads(task_line(task)) for task in self._tasks]

    def grade(self, task_id: str, reply: str | None) -> Grade:
        """Judge a model's whole reply. Whatever text it holds, the outcome is a grade."""
        key = self._keys.get(ids.id_key(task_id)) if ids.PATTERN.fullmatch(task_id) else None
        if not key:
            raise UsageError(f"Unknown task {task_id[:80]!r}. Use a `task_id` of `grader.tasks`.")
        if not isinstance(reply, str | None):
            raise UsageError(f"A reply is text or None, and this one is a {type(reply).__name__}.")
        with _reading:
            answer = find_answer(key.workspace, reply)
        graded = self._threads.run(lambda: grade(key, answer, counts_all=True))
        return described(graded, key, answer)

    def close(self) -> None:
        """Wait for the grades under way, and end the sandboxes."""
        self._threads.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
