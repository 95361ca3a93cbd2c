"""Do one step in a fork while the builder goes on with another."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from typing import TypeVar

import msgspec

from site_builder.work.pool import can_fork, usable_cores

T = TypeVar("T")


@contextlib.contextmanager
def aside(step: Callable[[], T], kind: type[T], jobs: int | None) -> Iterator[Callable[[], T]]:
    """Gives a function that waits for the step's result.

    Where there is no fork or no core to spare, that function does the step itself. It does so
    too if the fork failed, so that any error is raised in the builder.
    """
    source, sink = os.pipe()
    helper = None
    with contextlib.suppress(OSError):
        if can_fork() and (jobs or usable_cores()) > 1:
            helper = os.fork()
    if helper == 0:
        try:
            os.close(source)
            with open(sink, "wb") as pipe:
                pipe.write(msgspec.msgpack.encode(step()))
        finally:
            os._exit(0)
    os.close(sink)

    @functools.cache
    def result() -> T:
        with contextlib.suppress(msgspec.DecodeError):  # nothing came, or only a part
            return msgspec.msgpack.decode(answer.read(), type=kind)
        return step()

    try:
        with open(source, "rb") as answer:
            yield result
    finally:
        if helper:  # it may still be writing to the staging folder
            with contextlib.suppress(ChildProcessError):
                os.waitpid(helper, 0)
