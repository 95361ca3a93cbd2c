"""What the suites in Python share: their interpreter, their jobs, and the reading of replies."""

import contextlib
import os
import re
from collections.abc import Generator
from typing import Annotated, Any, ClassVar, TypeVar

import msgspec
from msgspec import Meta

from site_builder.model import (
    Follow,
    Limits,
    Note,
    Observation,
    Recording,
    Suite,
    TestDetail,
    Tree,
)
from site_builder.problems import Denied
from site_builder.runner.child import STOPPED_BY
from site_builder.sandbox import python_jobs
from site_builder.sandbox.python_jobs import Ended, Python, Received
from site_builder.sandbox.runtime import Runtime
from site_builder.suites import environments
from site_builder.values import matching
from site_builder.values.encoding import split_tag
from site_builder.values.validity import well_formed

# Code that names none of these gives the same result each time, since `random` is seeded. A
# needless match costs only a second run.
CHANCE = re.compile(
    rb"\b(?:import +time|from +time|_?time(?:_ns)?\(|monotonic|perf_counter|process_time"
    rb"|(?:utc)?now\(|today\(|urandom|getrandom|secrets|uuid[1467]|(?:System)?Random\b|seed\("
    rb"|tempfile|getpid|get_ident|id\(|hash\(|threading|concurrent|multiprocessing|subprocess"
    rb"|now'|CURRENT_(?:TIME|DATE)|RANDOM\(|times\(|getrusage|getppid"
    rb"|socket|sched|email|gzip|zipfile|tarfile|asctime|st_[acm]time|__import__|import_module)"
    rb"|import [^\n]*\btime\b"
)
SLOWDOWN = 4  # of a call that is being recorded
Remark = Annotated[str, Meta(max_length=100_000)]


class Reply(python_jobs.Reply, frozen=True, kw_only=True):
    """What the runner says of one fixture, or of loading the code. It may be forged."""

    actual: Any = None
    bases: list[str] = []  # these three are an exception's
    message: Remark = ""
    places: list[tuple[Remark, Annotated[int, Meta(ge=0, lt=2**31)]]] = []
    printed: Remark = ""
    cpu: float = 0.0
    test: TestDetail | None = None
    recording: Recording | None = None
    denied: str = ""  # these two are set out here
    aliases: dict[str, str] = {}

    def __post_init__(self) -> None:
        if not well_formed(self.actual):
            raise ValueError("not an encoded value")

    @property
    def stopped(self) -> bool:
        return split_tag(self.actual)[0] == "$stopped"

    @property
    def returned(self) -> bool:
        return split_tag(self.actual)[0] not in ("$stopped", "$raises")

    def public(self, value: Any) -> Any:
        """A value with no path of this machine in it."""
        text = original = msgspec.json.encode(value).decode()
        if os.sep not in text and '"$byte' not in text:
            return value
        for path in sorted(self.aliases, key=len, reverse=True):
            alias = self.aliases[path]
            text = text.replace(msgspec.json.encode(path).decode()[1:-1], alias)
            if '"$byte' in text:
                text = text.replace(os.fsencode(path).hex(), alias.encode().hex())
        return value if text == original else msgspec.json.decode(text)

    @property
    def note(self) -> Note:
        if not (self.message or self.bases or self.printed or self.test):
            return Note(cpu=self.cpu)
        message, printed, test = self.public([self.message, self.printed, self.test])
        message = ascii(message[:300])[1:-1].partition(" at 0x")[0]
        test = msgspec.convert(test, TestDetail | None) if isinstance(test, dict) else test
        return Note("".join(self.bases[:1]), message, self.places, printed, self.cpu, test)

    def observation(self, row: dict[str, Any]) -> Observation:
        """The observation for what the runner's comparing half has made of this reply."""
        tag, payload = split_tag(row["actual"])
        public = self.public(row["actual"])
        may_hold_path = public is not row["actual"] or tag == "$error"
        # A path that the fixture itself has is only data.
        if may_hold_path and not any(
            path in repr([row["input"], row["expected"]]) for path in self.aliases
        ):
            row["actual"] = public
            if tag == "$error" and self.message:  # cut anew, or half of a path would be left
                row["actual"] = matching.error_value(payload[0], self.public(self.message))
        seen = Observation(**row, note=self.note)
        if self.denied and not seen.passed:
            raise Denied(self.denied, seen)
        return seen


R = TypeVar("R", bound=Reply)


def _checked(received: Received[R], kind: type[R]) -> R:
    reply = received.reply
    if isinstance(reply, Ended):
        why = {"": "crashed", "asleep": "timeout"}.get(reply.overrun, reply.overrun)
        reply = kind(actual={"$stopped": STOPPED_BY.get(reply.exit_code or 0, why)})
    msgspec.structs.force_setattr(
        reply, "denied", received.denied
    )  # `replace` would validate again
    msgspec.structs.force_setattr(reply, "aliases", received.aliases)
    return reply


def never_ends(row: Observation) -> bool:
    return split_tag(row.actual)[0] == "$stopped"


class PythonSuite(Suite, frozen=True, kw_only=True):
    libraries: ClassVar[tuple[str, ...]] = ()  # the builder's own packages that it needs there

    @property
    def runtime(self) -> Runtime:
        return environments.runtime(self.environment, self.libraries, self.hash_seed)

    def replies(self, job: dict[str, Any], tree: Tree, kind: type[R]) -> Generator[R, None, None]:
        """The opening reply to a job, and then one for each fixture."""
        program = f"site_builder.suites.inside.{self.program}"
        python = Python(self.runtime, (program,), not self.environment.is_bare, self.repetition)
        job = {**self.rules, **job, "program": program}
        limits = Limits(job["seconds"], job["memory_mb"])
        opening = Limits(job.get("opening_seconds", limits.seconds), limits.memory_mb)
        found = python_jobs.interpreter(python).replies(job, tree, limits, opening, kind)
        with contextlib.closing(found):
            for received in found:
                yield _checked(received, kind)

    def may_vary(self, tree: Tree) -> bool:
        code = (data for path, data in tree.items() if path.endswith(".py"))
        return bool(self.environment.requires) or any(map(CHANCE.search, code))

    def recorded(
        self, job: dict[str, Any], tree: Tree, rows: list[Observation], follow: Follow
    ) -> list[Recording | None]:
        """Do a job under the recorder, and keep the recordings that end as these rows did."""
        job = {**job, "task": "record", "follow": follow, "aliases": self.runtime.aliases}
        job["seconds"] = SLOWDOWN * self.limits.seconds
        _, *replies = self.replies(job, tree, Reply)
        found: list[Recording | None] = [None] * len(rows)
        for index, (row, reply) in enumerate(zip(rows, replies, strict=False)):
            observed = row.actual
            if split_tag(observed)[0] == "$error":
                observed = {"$raises": observed["$error"][0]}
            if reply.recording and reply.recording.steps:
                is_cut_short = bool(reply.recording.end) and never_ends(row)
                if (
                    is_cut_short
                    or observed == reply.actual
                    or observed == reply.public(reply.actual)
                ):
                    found[index] = reply.recording
        return found
