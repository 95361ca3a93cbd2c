"""Ask confined processes for answers, and tell a solver's failure from the machine's."""

import contextlib
import marshal
import os
import signal
import threading
import time
from collections.abc import Generator, Sequence
from types import CodeType
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec

from site_builder import harness
from site_builder.model import Rules
from site_builder.problems import MachineError
from site_builder.run import protections
from site_builder.run.processes import Forked, Spawned
from site_builder.run.scratch import Scratch
from site_builder.values import well_formed

REPLY_BYTES = 16 * harness.MAX_BYTES
START_SECONDS = 120
GARBLED = 1  # stands for the exit code of a child that wrote something other than a reply
KILLS = {-getattr(signal, name) for name in ("SIGKILL", "SIGTERM") if hasattr(signal, name)}

T = TypeVar("T")
Remark = Annotated[str, msgspec.Meta(max_length=4000)]
Code = CodeType | str | tuple[CodeType, bytes]  # a script may come with its checks marshalled


class Reply(msgspec.Struct, frozen=True):
    """What harness.call() gave."""

    actual: Any
    bases: list[str] = []
    message: Remark = ""
    lines: list[Annotated[int, msgspec.Meta(ge=0, lt=2**31)]] = []
    printed: Remark = ""
    cpu: float = 0.0

    def __post_init__(self) -> None:
        if not well_formed(self.actual):
            raise ValueError("not an encoded value")

    @property
    def stopped(self) -> bool:
        return harness.split_tag(self.actual)[0] == "$stopped"

    @property
    def returned(self) -> bool:
        return harness.split_tag(self.actual)[0] not in ("$stopped", "$raises")

    def outcome(self, expected: Any, rules: dict[str, Any]) -> str:
        return harness.outcome({"actual": self.actual, "bases": self.bases}, expected, rules)


class Ended(NamedTuple):
    """A child gave no reply. Its exit code is None if it ran out of wall-clock time."""

    exit_code: int | None


def parse_reply(line: bytes, kind: type[T]) -> T | Ended:
    try:
        return msgspec.json.decode(line, type=kind)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return Ended(GARBLED)


class Sandbox:
    """Runs jobs one after another, each in a new process and an empty scratch folder."""

    def __init__(self, hash_seed: int = 0) -> None:
        self.hash_seed = hash_seed
        self._open()

    def _open(self) -> None:
        self.scratch = Scratch()
        kind = Forked if "fork" in protections.available() else Spawned
        self.child: Forked | Spawned = kind(self.scratch.path, self.hash_seed)
        self.unread = bytearray()

    def close(self) -> None:
        self.child.close()
        self.scratch.remove()

    def restart(self) -> None:
        self.close()
        self._open()

    def _start(self, job: dict[str, Any]) -> None:
        self.child.finish()
        if not self.scratch.empty():
            self.restart()
        self.unread.clear()
        self.child.start(marshal.dumps(job), one_call=len(job["calls"]) == 1)
        if self._line(START_SECONDS) != b"ready":
            raise MachineError("A process for case code could not be set up. Try again.")

    def _line(self, seconds: float) -> bytes | Ended:
        started, excused, scanned = time.monotonic(), 0.0, 0
        while (end := self.unread.find(b"\n", scanned)) < 0:
            scanned = len(self.unread)
            if scanned > REPLY_BYTES:
                return Ended(GARBLED)
            left = started + seconds + excused - time.monotonic()
            chunk = self.child.receive(max(left, 0))
            if chunk == b"":
                return Ended(self.child.exit_code)
            if chunk is None:
                waited = harness.seconds_kept_waiting(self.child.pid)
                if waited < excused + 0.05:
                    return Ended(None)
                excused = waited
            else:
                self.unread += chunk
        line = bytes(self.unread[:end])
        del self.unread[: end + 1]
        return line

    def ask(
        self, kind: str, code: Code, calls: Sequence[Any], rules: Rules, answer: type[T]
    ) -> Generator[T | Ended, None, None]:
        """One answer for each call. After a hang or a crash, a new process takes up the next."""
        job = {"kind": kind, "code": code, "rules": msgspec.to_builtins(rules)}
        try:
            yield from self._answers(job, calls, harness.wall_seconds(rules.seconds), answer)
        except GeneratorExit:
            self.child.finish()
            raise
        except MachineError:
            self.restart()  # a preview or a worker goes on to use this sandbox
            raise

    def _answers(
        self, job: dict[str, Any], calls: Sequence[Any], seconds: float, answer: type[T]
    ) -> Generator[T | Ended, None, None]:
        done, doubted = 0, -1  # a kill or a wall-clock overrun is believed the second time
        while done < len(calls):
            self._start({**job, "calls": list(calls[done:])})
            while done < len(calls):
                line = self._line(seconds)
                reply = line if isinstance(line, Ended) else parse_reply(line, answer)
                if isinstance(reply, Ended) and (reply.exit_code in (None, *KILLS)):
                    if doubted != done:
                        doubted = done
                        break
                    if reply.exit_code in KILLS and "seccomp" in protections.available():
                        raise MachineError("Case code was killed from outside. Is memory short?")
                done += 1
                if done == len(calls) or isinstance(reply, Ended):
                    self.child.finish()
                yield reply
                if isinstance(reply, Ended) or (isinstance(reply, Reply) and reply.stopped):
                    break

    def calls(
        self, kind: str, code: Code, calls: Sequence[Any], rules: Rules
    ) -> Generator[Reply, None, None]:
        """Replies in order. Whoever has seen enough may stop reading."""
        with contextlib.closing(self.ask(kind, code, calls, rules, Reply)) as replies:
            for reply in replies:
                yield (
                    Reply(**harness.stopped(reply.exit_code)) if isinstance(reply, Ended) else reply
                )

    def call(self, kind: str, code: Code, arguments: Any, rules: Rules) -> Reply:
        [reply] = self.calls(kind, code, [arguments], rules)
        return reply


_local = threading.local()


def sandbox(hash_seed: int = 0) -> Sandbox:
    """This thread's sandbox, started on first use."""
    mine: dict[Any, Sandbox] = _local.__dict__.setdefault("sandboxes", {})
    key = (os.getpid(), hash_seed, protections.available())
    if key not in mine:
        mine[key] = Sandbox(hash_seed)
    return mine[key]


def close_sandboxes() -> None:
    for (pid, _, _), opened in _local.__dict__.pop("sandboxes", {}).items():
        if pid == os.getpid():
            with contextlib.suppress(OSError):
                opened.close()
