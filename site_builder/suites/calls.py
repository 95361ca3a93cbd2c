"""Fixtures that are calls of a function, with the values that they should give."""

import contextlib
import re
from collections.abc import Generator, Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec
from msgspec.structs import replace

from site_builder.common import limits
from site_builder.model import (
    DEFAULT_ENTRY,
    SOLVER_FILE,
    Cache,
    Case,
    Family,
    File,
    Fixture,
    Follow,
    Limits,
    Observation,
    Plan,
    Recording,
    Site,
    Stage,
    Suite,
    Tree,
    Unrunnable,
    Variants,
)
from site_builder.problems import ContentError, Denied, refuse
from site_builder.sandbox import python_jobs
from site_builder.suites import environments, scripts, syntax
from site_builder.suites.python import PythonSuite, Reply, never_ends
from site_builder.values import matching
from site_builder.values.encoding import split_tag
from site_builder.values.showing import show
from site_builder.values.validity import definitions, tagged, well_formed

Arguments = list[Any] | dict[str, Any]
PLAIN_DATA = "Use plain data: see Values in docs/reference.md."
# The other tasks meet expected values, or leave state of their own.
SHARING_TASKS = ("call", "signature")
WRONG_CALL = re.compile(r"\(\) (takes|missing|got) .*argument")  # as Python words it


def _foreign_type(data: Any) -> str | None:
    """The type of the first thing in an encoded value that is not plain data."""
    if b'"$object"' not in msgspec.json.encode(data):
        return None
    return next((str(name) for tag, name in tagged(data) if tag == "$object"), None)


def _unrunnable(doing: str, reply: Reply) -> Exception:
    if reply.denied:
        return Denied(reply.denied)
    said, remedy = f"{doing}: {show(reply.actual)}", "Mend the file."
    if "ImportError" in reply.bases:
        remedy = "Import from the standard library, shared/ or `requires`."
    elif reply.stopped and reply.message:
        said, remedy = doing, "Use less. Values may take 1 MiB in all."
    elif reply.stopped:
        remedy = "Do less there, or raise [limits] in site.toml. Values may take 1 MiB in all."
    return Unrunnable(said, reply.actual, reply.note, remedy)


def _in_file(error: Exception, file: File, name: str) -> Exception:
    """An error of fixtures.py or generate.py, as a problem at its line there."""
    if not isinstance(error, Unrunnable):
        return error
    lines = [line for place, line in error.note.places if place == name]
    return refuse(file.path, str(error), error.remedy, lines[-1] if lines else file.line)


class Calls(PythonSuite, frozen=True, kw_only=True):
    entry: str = DEFAULT_ENTRY
    tolerance: float | None = None
    keeps_arguments: bool = False
    accept: str = ""  # code that defines accept(arguments, result). No solver's process gets it
    json_numbers: bool = False  # stored scripts compare as JSON does, where 1 and 1.0 are equal
    alone: bool = False  # each fixture gets a process of its own

    program = "call_jobs"

    @property
    def rules(self) -> dict[str, Any]:
        rules = {"entry": self.entry, **super().rules}
        if self.tolerance is not None:
            rules["tolerance"] = self.tolerance
        for name in ("keeps_arguments", "accept", "json_numbers"):
            if getattr(self, name):
                rules[name] = getattr(self, name)
        return rules

    def _sharing(self, job: dict[str, Any], tree: Tree) -> tuple[dict[str, Any], Tree]:
        """The job and its tree, made so that it can share its process if the code allows that."""
        if self.alone or not (python_jobs.is_sharing() and syntax.keeps_no_state(tree)):
            return job, tree
        if list(tree) == [SOLVER_FILE]:  # its process writes it, and so can serve the next stage
            return {**job, "stays": True, "solver": tree[SOLVER_FILE].decode("latin-1")}, {}
        return {**job, "stays": True}, tree

    def calls(
        self, tree: Tree, arguments: Sequence[Any], **job: Any
    ) -> Generator[Reply, None, None]:
        """One reply for each call, in order. `job` may name another `task` of call_jobs.py."""
        job = {"calls": list(arguments), **job, "accept": ""}
        if job.get("task", "call") in SHARING_TASKS:
            job, tree = self._sharing(job, tree)
        with contextlib.closing(self.replies(job, tree, Reply)) as replies:
            opening = next(replies)
            if opening.actual is not None or opening.count != len(job["calls"]):
                raise _unrunnable("it does not load", opening)
            for reply in islice(replies, 1):  # loading counts toward the call that it delays
                yield replace(reply, cpu=reply.cpu + opening.cpu)
            yield from replies

    def _ask_accept(self, fixture: Fixture, reply: dict[str, Any]) -> Reply | None:
        if not self.accept or not matching.asks_accept(fixture, reply, self.rules):
            return None
        tree, question = {SOLVER_FILE: self.accept.encode()}, [fixture.arguments, reply["actual"]]
        [answer] = self.calls(tree, [question], task="accept", entry="accept")
        if answer.denied and answer.actual is not True:
            raise Denied(answer.denied)
        return answer

    def judged(self, fixture: Fixture, reply: Reply) -> Observation:
        said = {"actual": reply.actual, "bases": reply.bases, "message": reply.message}
        answer = self._ask_accept(fixture, said)
        accepted = bool(answer and answer.actual is True)
        row = matching.observe(fixture, said, self.rules, accepted)
        if answer and answer.stopped:  # as in the script, where `accept` shares the call's process
            row["outcome"] = answer.actual["$stopped"]
        return reply.observation(row)

    def run(self, tree: Tree) -> Generator[Observation, None, None]:
        batches = [self.fixtures]  # each gets a process
        if self.alone and self.fixtures:
            batches = [(fixture,) for fixture in self.fixtures]
        for batch in batches:
            arguments = [fixture.arguments for fixture in batch]
            with contextlib.closing(self.calls(tree, arguments)) as replies:
                for reply, fixture in zip(replies, batch, strict=True):
                    yield self.judged(fixture, reply)

    def check(self, plan: Plan, stage: Stage, rows: list[Observation]) -> None:
        for row in rows:
            note = row.note
            if kind := _foreign_type(row.actual):
                cause = f"on `{row.check}` it gives a {kind}, which cannot be compared"
                raise refuse(stage.solver.path, cause, PLAIN_DATA, stage.solver.line)
            is_wrong_call = note.error == "TypeError" and not note.places
            is_wrong_call = is_wrong_call and bool(WRONG_CALL.search(note.message))
            lacks_module = note.error in ("ImportError", "ModuleNotFoundError")
            if row.outcome == "raised" and (lacks_module or is_wrong_call):
                remedy = "Mend the file."
                if lacks_module:
                    remedy = "Import from the standard library, shared/ or `requires`."
                doing = f"`{row.check}` cannot be run: {show(row.actual)}"
                raise Unrunnable(doing, row.actual, note, remedy)

    def script(self, case_id: str, stage: Stage) -> str:
        return scripts.for_calls(case_id, stage, self.fixtures, self.rules, self.environment)

    def in_separate_processes(self) -> Suite:
        return replace(self, alone=True)

    def record(self, tree: Tree, rows: list[Observation], follow: Follow) -> list[Recording | None]:
        """They share a process. One whose result is then another is tried again alone."""
        job = {"calls": [[row.input, never_ends(row)] for row in rows], "accept": ""}
        recordings = self.recorded(*self._sharing(job, tree), rows, follow)
        for index, row in enumerate(rows):
            if index and not recordings[index]:
                [recordings[index]] = self.record(tree, [row], follow)
        return recordings

    def signature(self, tree: Tree, cache: Cache) -> str:
        """The parameters of the function under test, as a caller meets them."""

        def ask() -> str:
            with contextlib.suppress(Unrunnable):
                [reply] = self.calls(tree, [[]], task="signature")
                if type(reply.actual) is str:
                    return reply.actual
            return "*arguments"

        signature: str = cache.get("signature", (tree, self.entry, self.environment), str, ask)[0]
        return signature

    def settled(self, case: Case, cache: Cache) -> Case:
        real = self.signature(case.failure.stage.tree, cache)
        about = case.about
        if about.contract_signature is None:
            about = replace(about, contract_signature=real)
        return replace(case, about=about, signature=real)

    def _family_calls(
        self, file: File, task: str, calls: Sequence[Any], shared: Tree
    ) -> list[Reply]:
        """Call the function `task` of a file of that name, which may import what stages share."""
        tree = {**shared, f"{task}.py": file.text.encode()}
        job = {"task": task, "entry": f"{task}:{task}", "keeps_arguments": False}
        replies = []
        try:
            for reply in self.calls(tree, calls, **job):
                replies.append(reply)
                if reply.stopped:  # each further hang or crash would be as slow
                    break
        except Unrunnable as error:
            syntax.parse(file)  # which says more of a syntax error
            raise _in_file(error, file, f"{task}.py") from None
        return replies

    def generated(
        self, file: File, sources: list[Any], shared: Tree
    ) -> Iterator[tuple[Arguments, list[Any]]]:
        """Call `generate` for each source, and give its arguments with the draws behind them.

        A source is a seed, on which it must work, or a list of edited draws, on which it may fail.
        """
        replies = self._family_calls(file, "generate", [[source] for source in sources], shared)
        for source, reply in zip(sources, replies, strict=False):
            match reply.actual:
                case [list() | dict() as arguments, list() as draws] if not _foreign_type(
                    arguments
                ):
                    yield arguments, draws
                case _ if isinstance(source, str) and reply.returned:
                    cause = f"generate gives a {_foreign_type(reply.actual)}"
                    raise refuse(file.path, cause, PLAIN_DATA)
                case _ if isinstance(source, str):
                    raise _in_file(_unrunnable("generate failed", reply), file, "generate.py")

    def answered(self, tree: Tree, inputs: list[Any], patience: int = 1) -> Iterator[Observation]:
        errors = [expected for _, _, expected in self.fixtures if matching.expects_error(expected)]
        for arguments, reply in zip(inputs, self.calls(tree, inputs), strict=False):
            if split_tag(reply.actual)[0] == "$changed":
                continue
            candidates = [reply.actual] if reply.returned else errors
            for expected in candidates:
                row = self.judged(Fixture("generated", arguments, expected), reply)
                if row.passed:
                    yield row
                    break
            if reply.stopped:
                patience -= 1
            if not patience:
                return

    def reached(self, tree: Tree) -> dict[str, set[int]]:
        reached: dict[str, set[int]] = {}
        arguments = [fixture.arguments for fixture in self.fixtures]
        for reply in self.calls(tree, arguments, task="reach"):
            if reply.returned:
                for path, lines in reply.actual.items():
                    reached.setdefault(path, set()).update(lines)
        return reached

    def _fixtures_in(self, reply: Reply, file: File, where: str) -> tuple[Fixture, ...]:
        if not reply.returned:
            raise _in_file(_unrunnable(f"{where} failed", reply), file, "fixtures.py")
        try:
            rows = msgspec.convert(reply.actual, list[tuple[str, Arguments, Any]])
        except msgspec.ValidationError:
            raise refuse(file.path, f"{where} has a label that is not text", "Quote it.") from None
        if not rows:
            raise refuse(file.path, f"{where} gives no fixtures", "Return at least one.")
        if len(rows) > limits.FIXTURES:
            cause = f"{where} gives {len(rows):,} fixtures, over the limit of {limits.FIXTURES:,}"
            raise refuse(file.path, cause, "Keep those that probe a boundary.")
        fixtures = tuple(Fixture(*row) for row in rows)
        for fixture in fixtures:
            if kind := _foreign_type([fixture.arguments, fixture.expected]):
                raise refuse(file.path, f"{where}: `{fixture.label}` holds a {kind}", PLAIN_DATA)
        for fixture in fixtures:
            self._check_example(fixture, file, where)
        try:
            definitions(fixtures)
        except ValueError as error:
            raise refuse(file.path, str(error), "Rename the class.", file.line) from None
        return fixtures

    def _check_example(self, fixture: Fixture, file: File, where: str) -> None:
        """`accept`, if there is one, has to take a fixture's expected value."""
        try:
            answer = self._ask_accept(fixture, {"actual": fixture.expected})
            if answer and not answer.returned:
                raise _unrunnable(f"accept fails on `{fixture.label}`", answer)
        except Unrunnable as error:
            raise _in_file(error, file, "") from None
        if answer and answer.actual is not True:
            cause = f"{where}: accept refuses the expected value of `{fixture.label}`"
            raise refuse(file.path, cause, "Give an example that it takes.")

    @classmethod
    def of(cls, plan: Plan) -> "Calls":
        """A case's rules. They ignore site.toml, so that its record runs alike on any site."""
        about = plan.about
        return cls(
            limits=about.limits or Limits(),
            environment=environments.installed(plan),
            entry=about.entry,
            tolerance=about.tolerance,
            keeps_arguments=about.keeps_arguments,
            accept=about.accept,
        )

    @classmethod
    def variants(cls, plans: list[Plan], family: Family, site: Site, cache: Cache) -> Variants:
        file = family.files.get("fixtures.py")
        if not file:
            return Variants([(p, replace(cls.of(p), fixtures=_recorded(p))) for p in plans])
        suite, numbers = cls.of(plans[0]), [plan.about.variant or 1 for plan in plans]

        def read() -> list[tuple[Fixture, ...]]:
            replies = suite._family_calls(file, "fixtures", [[n] for n in numbers], family.shared)
            return [
                suite._fixtures_in(reply, file, f"fixtures({number})")
                for number, reply in zip(numbers, replies, strict=False)
            ]

        try:
            key = (file.text, numbers, suite, family.shared)
            lists, _ = cache.get("fixtures", key, list[tuple[Fixture, ...]], read)
        except ContentError as error:
            return Variants([(plans[0], suite)], error.problems)
        suites = [replace(suite, fixtures=fixtures) for fixtures in lists]
        return Variants(list(zip(plans, suites, strict=True)))


def _recorded(plan: Plan) -> tuple[Fixture, ...]:
    """A record's fixtures are those in the observations of its first stage."""

    def damaged(cause: str) -> ContentError:
        cause = f"the fixtures of {plan.about.id} cannot be read: {cause}"
        return refuse(plan.origin.path, cause, "Restore the record.", plan.origin.line)

    claim = plan.claims.get(next(iter(plan.stages)))
    if not claim or not claim.observations:
        raise damaged("the record has no observations")
    fixtures = []
    for row in claim.observations:
        label, arguments, expected = row.get("check"), row.get("input"), row.get("expected")
        is_call = type(arguments) is list or (
            type(arguments) is dict and "$" not in "".join(arguments)
        )
        if type(label) is not str or not is_call or not well_formed([label, arguments, expected]):
            raise damaged("one of its observations is damaged")
        fixtures.append(Fixture(label, arguments, expected))
    try:
        definitions(fixtures)
    except ValueError as error:
        raise damaged(str(error)) from None
    return tuple(fixtures)
