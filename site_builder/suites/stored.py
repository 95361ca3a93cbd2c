"""The record of another archive. Its script does its own comparing, and is published as it is.

The line `N = 1` in a script picks the variant. Other code is judged on the calls that it was seen
to make, and so never meets an expected value.
"""

import base64
import contextlib
import json
import marshal
import time
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace

from site_builder.common import ids, limits
from site_builder.model import (
    SOLVER_FILE,
    STAGE_NAMES,
    Cache,
    Case,
    Family,
    File,
    Fixture,
    Note,
    Observation,
    Plan,
    Result,
    Role,
    Site,
    Stage,
    Suite,
    Tree,
    Unrunnable,
    Variants,
    case_title,
    now,
)
from site_builder.problems import ContentError, Denied, refuse
from site_builder.sandbox import python_jobs
from site_builder.suites import anatomy, syntax
from site_builder.suites.anatomy import variant_of, with_variant
from site_builder.suites.calls import Calls
from site_builder.suites.python import Reply
from site_builder.values.encoding import encode
from site_builder.values.matching import matches
from site_builder.values.showing import show
from site_builder.values.validity import well_formed

AS_JSON = {"json_numbers": True}
MOST_FIXTURES_TIMED = 10  # a script is timed as a whole, before its fixtures can be counted
MUST_PRINT = (
    'It must end by printing {"observations": [{"check", "actual", "expected", "passed"}]}.'
)


class Captured(msgspec.Struct):
    input: list[Any] | None
    indirect: bool
    expected: Any = None


class ScriptReply(Reply, frozen=True, kw_only=True):
    exit_code: int = 0
    stdout: str = ""
    stderr: str = ""
    error: str = ""
    failed_lookup: tuple[int, int] | None = None
    repeats: bool = False
    captured: list[Captured] = []
    listed: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = 0  # the length of its list `cases`

    def __post_init__(self) -> None:
        if not well_formed([self.actual, *([row.input, row.expected] for row in self.captured)]):
            raise ValueError("not encoded values")

    @property
    def last_line(self) -> str:
        return self.stdout.rstrip().rpartition("\n")[2]


class PrintedRow(msgspec.Struct):
    check: str
    actual: Any
    expected: Any
    passed: bool


class Printed(msgspec.Struct):
    observations: list[PrintedRow]


class NoSuchVariant(ContentError):
    """A script's list of variants is shorter than its N."""


def printed_rows(line: str) -> list[PrintedRow]:
    """The observations on the last line of a script's output; none if it is anything else."""
    try:
        rows = msgspec.convert(json.loads(line), Printed).observations
        for row in rows:
            row.check.encode()  # refuses a lone surrogate
            row.actual, row.expected = encode(row.actual), encode(row.expected)
    except (ValueError, RecursionError, MemoryError, msgspec.DecodeError):
        return []
    return rows


def _observation(row: PrintedRow, captured: Captured, note: Note) -> Observation:
    passed = row.passed and matches(row.actual, row.expected, AS_JSON)
    typed = captured.expected if captured.expected != row.expected else None
    indirect = captured.indirect or b'{"$object"' in msgspec.json.encode([captured.input, typed])
    outcome = "passed" if passed else "wrong"
    values = (captured.input, row.actual, row.expected)
    return Observation(row.check, *values, outcome, passed, typed, indirect, note)


class StoredScript(Calls, frozen=True, kw_only=True):
    failure: File  # the failure's script, into which a repair that lies beside the record is put

    writes_scripts = False

    def _script_of(self, stage: Stage) -> File:
        if stage.script:
            return stage.script
        text = anatomy.with_solver(self.failure.text, anatomy.of(self.failure), stage.solver.text)
        return replace(stage.solver, text=text)

    def script(self, case_id: str, stage: Stage) -> str:
        return self._script_of(stage).text

    def may_vary(self, tree: Tree) -> bool:
        return False  # `observe` has run it twice already

    def in_separate_processes(self) -> Suite:
        return self

    @property
    def _for_a_script(self) -> "StoredScript":
        seconds = self.limits.seconds * MOST_FIXTURES_TIMED
        return replace(self, limits=replace(self.limits, seconds=seconds))

    def _run_script(self, script: File, **job: Any) -> ScriptReply:
        code = base64.b64encode(marshal.dumps(anatomy.compiled_script(script))).decode()
        stays = python_jobs.is_sharing() and anatomy.keeps_no_state(script)
        job |= {"task": "script", "code": code, "stays": stays}
        *_, reply = self._for_a_script.replies(job, {}, ScriptReply)
        return reply

    def observe(self, plan: Plan, stage: Stage) -> Result:
        script = self._script_of(stage)
        if not stage.script:
            anatomy.check_names(stage.solver)
            try:
                list(self.calls(stage.tree, []))
            except Unrunnable as error:
                raise error.in_stage(stage) from None

        def problem(cause: str, remedy: str) -> ContentError:
            cause = f"the {stage.name} script of {plan.about.id} {cause}"
            return refuse(script.path, cause, remedy, script.line)

        started = time.perf_counter()
        reply = self._run_script(script)
        elapsed = round((time.perf_counter() - started) * 1000, 3)
        if reply.failed_lookup and anatomy.is_variant_lookup(script.text, *reply.failed_lookup):
            missing = problem("has no fixtures for its N", "Give every stage the same variants.")
            raise NoSuchVariant(*missing.problems)
        if reply.denied and (reply.exit_code or reply.stopped):
            raise Denied(reply.denied)
        rows = printed_rows(reply.last_line)
        if reply.error or not rows:
            why = show(reply.actual) if reply.stopped else reply.public(reply.error)
            raise problem(f"prints no observations: {why}".removesuffix(": "), MUST_PRINT)
        if len(rows) > limits.FIXTURES:
            raise problem(f"has over {limits.FIXTURES:,} fixtures, which is the limit", "Split it.")
        if (reply.exit_code == 0) != all(row.passed for row in rows):
            cause = f"exits {reply.exit_code}, which its own observations contradict"
            raise problem(cause, "It must exit 0 if all of them pass, and only then.")

        captured = reply.captured
        if not reply.repeats:
            # Its two runs share a process for speed, so the second meets whatever the first has
            # changed in the standard library, such as a logger.
            other = replace(self, repetition=self.repetition + 1)
            again = other._run_script(script, only_capture=True)
            if (again.last_line, again.exit_code) != (reply.last_line, reply.exit_code):
                raise problem("prints other results when run again", "Make it deterministic.")
            captured = again.captured
        if len(captured) != len(rows):
            captured = [Captured(None, indirect=True)] * len(rows)
        note = Note(cpu=reply.cpu / MOST_FIXTURES_TIMED)
        observations = [_observation(*pair, note) for pair in zip(rows, captured, strict=True)]
        stdout, stderr = reply.stdout, reply.public(reply.stderr)
        return Result(observations, reply.exit_code, stdout, stderr, elapsed, now(), reply.listed)

    def settled(self, case: Case, cache: Cache) -> Case:
        """A page shows the real signature, unless the record's author has written another."""
        solver = replace(
            case.failure.stage.solver, text=with_variant(case.failure.stage.solver.text, 1)
        )
        shown = self._for_a_script.signature({SOLVER_FILE: solver.text.encode()}, cache)
        about, written = case.about, syntax.signature(File("", solver.text))
        if about.contract_signature is None:
            about = replace(about, contract_signature=written)
        elif about.contract_signature != written:
            shown = about.contract_signature
        fixtures = tuple(
            Fixture(row.check, row.input, row.typed_expected or row.expected)
            for row in case.rows
            if row.input is not None and not row.indirect
        )
        return replace(case, about=about, suite=replace(self, fixtures=fixtures), signature=shown)

    @classmethod
    def variants(cls, plans: list[Plan], family: Family, site: Site, cache: Cache) -> Variants:
        """Derive the missing variants by changing N. One that has its own record is kept."""

        def suite_of(plan: Plan) -> StoredScript:
            about = plan.about
            return cls(
                limits=site.limits,
                tolerance=about.tolerance,
                keeps_arguments=about.keeps_arguments,
                json_numbers=True,
                failure=File("", _failures_script(plan).text),  # its path must not enter a key
            )

        def listed_variants(plan: Plan) -> int:
            """Run the failure as the build will, so that the cache has its result by then."""
            failure = plan.stages[STAGE_NAMES[Role.FAILURE]]
            return suite_of(plan).result(plan, failure, cache)[0].variants

        by_id, base = {}, None
        for plan in plans:
            if plan.derives and anatomy.of(_failures_script(plan)).indexed:
                plan = _numbered(plan)
                base = base or plan
            by_id[ids.id_key(plan.about.id)] = plan

        if base:
            most = limits.VARIANTS + 1  # one too many, which is then refused
            # Trying one N too many fails, and the cache keeps no failure. With the count known, a
            # build that has its results runs nothing.
            if anatomy.lists_variants_in_cases(_failures_script(base).text):
                with contextlib.suppress(ContentError):  # running the stage reports this
                    most = min(listed_variants(base) or most, most)
            for variant in range(1, most + 1):
                plan = _derived(base, variant)
                key = ids.id_key(plan.about.id)
                if key in by_id:
                    continue
                try:
                    listed_variants(plan)
                except NoSuchVariant:
                    break
                except ContentError:  # running its stage reports this, or an earlier variant's
                    by_id[key] = plan
                    break
                by_id[key] = plan
        return Variants([(by_id[key], suite_of(by_id[key])) for key in sorted(by_id)])


def _failures_script(plan: Plan) -> File:
    script = plan.stages[STAGE_NAMES[Role.FAILURE]].script
    assert script
    return script


def _numbered(plan: Plan) -> Plan:
    """The plan with the variant number of its N line."""
    number, about = variant_of(_failures_script(plan).text), plan.about
    if not number or number != (about.variant or number) or number > ids.id_key(about.id)[1] + 1:
        cause = f"`N = {number}` does not fit the id and variant of {about.id}"
        raise refuse(plan.origin.path, cause, "Make them agree.", plan.origin.line)
    return replace(plan, about=replace(about, variant=number))


def _derived(base: Plan, variant: int) -> Plan:
    about = replace(
        base.about,
        id=ids.shifted(base.about.id, variant - (base.about.variant or 1)),
        variant=variant,
        title=case_title(base.about.title, variant),
        provenance={**base.about.provenance, "seed": variant},
    )
    stages = dict(base.stages)
    for name, stage in base.stages.items():
        if stage.script:
            script = replace(stage.script, text=with_variant(stage.script.text, variant))
            stages[name] = anatomy.stage_of(name, stage.role, script, stage.note)
    return replace(base, about=about, stages=stages, claims={}, derives=False)
