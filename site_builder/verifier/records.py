"""Check a record against a fresh run, and gather what the checks of one family find."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from site_builder.common import limits
from site_builder.common.files import shown
from site_builder.content.file_names import BUNDLE
from site_builder.content.incoming import IncomingRecord, is_project, record_text
from site_builder.content.source import RECORD, Part, load_family
from site_builder.content.text import decode, read_bytes
from site_builder.judge.scripts import script_problems
from site_builder.judge.verdict import is_other_python
from site_builder.legacy.records import ADDED_KEYS, has_old_scripts
from site_builder.legacy.rerun import rerun
from site_builder.model import About, Case, File, Findings, Limits, Run, Site, TestDetail, Tree
from site_builder.options import Options
from site_builder.pipeline import examine
from site_builder.problems import ContentError, Denied, Kind, Problem, errors, refuse
from site_builder.render.records import FORMAT, Record, case_digest, case_record
from site_builder.suites.scripts import RUNNER_MARK
from site_builder.version import PYTHON
from site_builder.work import npm, packages
from site_builder.work.cache import ResultCache

DISTRUST = "Do not rely on this copy."
ON_THIS_MACHINE = (Kind.OTHER_PYTHON, Kind.NOT_INSTALLED)  # no fault of the copy

# What was left unchecked. Each is said once, with the cases that it holds for.
OTHER_RELEASE = (
    "Another release of the builder wrote {}. The results are checked, but not what that release "
    "made in its own way: the runner in the scripts, the traces and the editor's data."
)
OTHER_WORDING = "The failed tests' messages in {} are not confirmed: the tools here are others."
OLD_SCRIPT = "The results of {} are true, but the script, from an early release, gives others."
NOT_REPEATED = "Today's runner cannot repeat {}, so the recorded result is not checked."

REPEATS = 5
WORD = re.compile(r"[\w.:+/-]+|\S")
READS_CLOCK = re.compile(rb"today\(|now\(|time(?:_ns)?\(")
# These are the same in two runs, and differ on another day.
MOMENT = re.compile(
    r"\b(?:date|datetime|time|struct_time|Timestamp)\([^()]*"
    r"|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
    r"|(?<!\d)(?:[12]\d{9,18}(?:\.\d+)?|20\d{6}(?:[T_-]\d{4,6})?|7\d{5})(?!\d)"
    r"|(?:\d\d? )?\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*,? +\d+(?:, \d{4})?"
)

T = TypeVar("T")

FAILURE_TEXTS = ("left", "right", "parameters", "message")  # of a failed test


class SiteIndex(msgspec.Struct):
    """archive.json. A bundle, or a case that was copied out of its site, has the defaults."""

    format: int = 1
    layout: str = "full"
    limits: Limits = Limits()
    own_templates: bool = False
    page_version: int = 1  # for a page that does not state its own
    families: list[list[str]] = []
    withdrawn: dict[str, str] = {}  # the ids that have only a notice, and their families' names


class VerifyFindings(Findings, kw_only=True):
    unchecked: list[tuple[str, str]] = []  # a notice, and a case that it holds for


@dataclass(frozen=True)
class Verification:
    """What the checks of one family or bundle share: their settings, and their findings."""

    options: Options = field(default_factory=Options)
    site: SiteIndex = field(default_factory=SiteIndex)
    findings: VerifyFindings = field(default_factory=VerifyFindings)
    started: set[tuple[str, str]] = field(default_factory=set)  # scripts, by family and stage

    def note_unchecked(self, notice: str, where: str) -> None:
        """Note something that could not be checked, and is no fault of the copy."""
        self.findings.unchecked.append((notice, where))

    def mismatch(self, path: str, case_id: str, cause: str) -> None:
        self.adopt(case_id, [Problem(path, cause)])

    def adopt(self, case_id: str, problems: Iterable[Problem]) -> None:
        """Name the case in each, and drop advice that is meant for its author."""
        for problem in problems:
            cause = problem.cause if case_id in problem.cause else f"{case_id}: {problem.cause}"
            remedy = problem.remedy if problem.kind in ON_THIS_MACHINE else DISTRUST
            if problem.kind is Kind.NEWER_FORMAT:
                remedy = "A newer builder may have written it: upgrade, and verify it again."
            self.findings.problems.append(Problem(problem.path, cause, remedy, problem.line))

    @contextmanager
    def step(self, case_id: str) -> Iterator[None]:
        """A file that cannot be read ends this step, and no other."""
        try:
            yield
        except ContentError as error:
            self.adopt(case_id, error.problems)
        except Denied as denied:
            raise Denied(denied.tried, family=case_id) from None


def _parts_of_now() -> set[str]:
    """The words and numbers that code may have taken from the clock a moment ago."""
    parts: set[str] = set()
    for moment in (datetime.now(UTC), datetime.now(UTC) - timedelta(minutes=1)):
        words = moment.strftime("%Y %Y-%m %m %d %H %M %j %V %a %A %b %B").split()
        parts.update(words, (word.lstrip("0") or "0" for word in words))
    return parts


def could_be_chance(recorded: str, fresh: str, tree: Tree, again: Callable[[], str]) -> bool:
    """Whether two texts differ only in words that the clock gave, or that vary from run to run."""
    reads_clock = any(READS_CLOCK.search(data) for data in tree.values())

    def words(text: str) -> list[str]:
        return WORD.findall(MOMENT.sub("<moment>", text) if reads_clock else text)

    theirs, ours = words(recorded), words(fresh)
    is_aligned = len(theirs) == len(ours)
    differing = {index for index, word in enumerate(ours) if theirs[index : index + 1] != [word]}
    if reads_clock:
        now = _parts_of_now()
        differing = {index for index in differing if ours[index] not in now}
    for _ in range(REPEATS):
        if is_aligned and not differing:
            return True
        other = words(again())
        if len(other) != len(ours) or (other != ours and not is_aligned):
            return True  # the text has no steady shape that words could be compared in
        differing = {index for index in differing if other[index] == ours[index]}
    return is_aligned and not differing


def published_bytes(path: Path) -> bytes:
    """Its limit is that of a bundle, since a page or a record can be larger than its sources."""
    return read_bytes(path, limits.BUNDLE_BYTES)


def published_file(path: Path) -> File:
    return File(shown(path), decode(published_bytes(path), shown(path)))


def json_in(data: bytes, kind: type[T], path: Path, complaint: str, packed: bool = True) -> T:
    """Decode JSON that was read from `path`, and `packed` with zlib, or refuse that file."""
    try:
        text = zlib.decompressobj().decompress(data, limits.BUNDLE_BYTES) if packed else data
        return msgspec.json.decode(text, type=kind)
    except (zlib.error, msgspec.DecodeError, UnicodeError, RecursionError):
        raise refuse(shown(path), complaint) from None


@dataclass(frozen=True)
class Verified:
    """A record, where it was found, and what a fresh run of it gave."""

    record: Record
    origin: File
    case: Case

    @property
    def id(self) -> str:
        return self.case.about.id

    def untrue(self, cause: str) -> ContentError:
        return refuse(self.origin.path, cause, line=self.origin.line)

    @property
    def is_current(self) -> bool:
        """Whether this release would write the same scripts, and so the same trace and editor."""
        stages = self.record["implementations"]
        return self.record.get("format") == FORMAT and all(
            run.script == stages[name]["source"] for name, run in self.case.runs.items()
        )


def is_ours(record: Record) -> bool:
    """Whether this builder wrote it. Its scripts still tell if its `format` key was removed."""
    if record.get("format") is not None or has_old_scripts(record):
        return True
    return any(RUNNER_MARK in script["source"] for script in record["implementations"].values())


def python_note(record: Record) -> str:
    then = str(record.get("provenance", {}).get("python", PYTHON))
    if record.get("python") or not is_other_python(then):  # with the key, it ran on its own
        return ""
    return f" (recorded with Python {then}, run with Python {PYTHON}, which may be why)"


def _has_its_digest(record: Record) -> bool:
    try:
        return record.get("sha256") == case_digest(record)
    except UnicodeError:
        return False


def _check_digest(verified: Verified) -> None:
    """A fresh run must give the same record, but for what depends on the release or the machine."""
    record = verified.record
    if not _has_its_digest(record):
        raise verified.untrue("the case digest is not that of the record")
    fresh = case_record(verified.case, None)
    fresh["provenance"].pop("tools", None)
    if "tools" in record.get("provenance", {}):
        fresh["provenance"]["tools"] = record["provenance"]["tools"]
    as_stored = ["implementations"]
    if record.get("format") in (1, 2):
        as_stored += ADDED_KEYS
    for key in as_stored:
        fresh.pop(key, None)
        if key in record:
            fresh[key] = record[key]
    if case_digest(fresh) != record["sha256"]:
        raise verified.untrue(f"a fresh run gives another case digest{python_note(record)}")


def _check_script(verified: Verified, run: Run) -> None:
    record, name = verified.record, run.stage.name
    stored = record["implementations"][name]["source"]
    if stored.rpartition(RUNNER_MARK)[0] != run.script.rpartition(RUNNER_MARK)[0]:
        cause = f"the {name} script is not the one that its code and its observations give"
        raise verified.untrue(cause)
    recorded, printed = str(record["verification"][name].get("stdout")), run.result.stdout
    if not verified.case.suite.writes_scripts:
        # Above its observations, another archive's script may print what it likes, such as timings.
        recorded, printed = (text.strip().rpartition("\n")[2] for text in (recorded, printed))
    if recorded != printed:
        cause = f"the {name} script prints something other than is recorded"
        raise verified.untrue(cause + python_note(record))


def _text_again(case: Case, run: Run, test: str, name: str) -> str:
    for row in case.suite.run(run.stage.tree):
        if row.check == test:
            return str(getattr(row.note.test, name, ""))
    return ""


def _altered_fields(case: Case, run: Run, test: str, recorded: TestDetail) -> list[str]:
    fresh, tree, altered = run.result.tests[test], run.stage.tree, []
    for name in TestDetail.__struct_fields__:
        theirs, ours = getattr(recorded, name), getattr(fresh, name)
        if theirs == ours or (name == "expected" and not theirs):  # format 2 did not tell
            continue
        may_vary = name in FAILURE_TEXTS and case.suite.may_vary(tree)
        again = partial(_text_again, case, run, test, name)
        if not (may_vary and could_be_chance(theirs, ours, tree, again)):
            altered.append(name)
    return altered


def _with_recorded_tests(verification: Verification, verified: Verified, run: Run) -> Run:
    """Check what the record says of each test, which is in no digest. Its page must say that."""
    record, case, name = verified.record, verified.case, run.stage.name
    try:
        tests = record["verification"][name].get("tests", {})
        recorded = msgspec.convert(tests, dict[str, TestDetail])
    except msgspec.ValidationError:
        raise verified.untrue(f"what it says of the tests of {name} is damaged") from None
    fresh = run.result.tests
    labels = {row.check for row in run.result.observations if row.input is None}
    if not fresh.keys() <= recorded.keys() <= (labels if fresh else set()):
        raise verified.untrue(f"it does not describe the tests that {name} runs")
    has_same_tools = record["provenance"].get("tools", {}) == case.suite.tools()
    for test in fresh:
        altered = _altered_fields(case, run, test, recorded[test])
        if not altered:
            continue
        is_wording = altered == ["message"] and not has_same_tools
        if record["format"] == FORMAT and not is_wording and not python_note(record):
            cause = f"the `{altered[0]}` of `{test}` in {name} is not what a fresh run gives"
            raise verified.untrue(cause)
        verification.note_unchecked(OTHER_WORDING, verified.id)
    rows = [
        replace(row, note=replace(row.note, test=recorded.get(row.check)))
        for row in run.result.observations
    ]
    return replace(run, result=replace(run.result, observations=rows))


def _start_scripts(verification: Verification, verified: Verified) -> None:
    """Each stage's first script is started, and every one of format 3 with another runner."""
    record, case = verified.record, verified.case
    for name, run in case.runs.items():
        stored = record["implementations"][name]["source"]
        if stored != run.script or record.get("format") == 2:  # that of format 1 has a digest
            verification.note_unchecked(OTHER_RELEASE, verified.id)
        if stored == run.script and (case.about.family, name) in verification.started:
            continue
        verification.started.add((case.about.family, name))
        problems = script_problems(case, replace(run, script=stored), ResultCache())
        if problems and has_old_scripts(record):
            # Those releases observed with other code than their scripts', so an honest one may err.
            verification.note_unchecked(OLD_SCRIPT, f"{verified.id} ({name})")
        elif problems:
            raise ContentError(*problems)


def _fresh_case(verification: Verification, incoming: IncomingRecord) -> Case:
    record, origin, bundle = incoming
    parts = [Part(RECORD, origin.path, origin.line, record_text(record))]
    if bundle and is_project(record):
        parts.append(Part(BUNDLE, origin.path, 1, bundle))
        npm.provide(parts, verification.options)
    site = Site(limits=verification.site.limits)
    if has_old_scripts(record):
        case, gaps = rerun(load_family(parts, site), record)
        verification.findings.runs += len(case.runs)
        for gap in gaps:
            verification.note_unchecked(NOT_REPEATED, gap)
        return case
    examined = examine(parts, site, ResultCache())
    verification.findings.runs += examined.findings.runs
    if not examined.sound:
        raise ContentError(*errors(examined.findings.problems))
    return next(case for case in examined.cases if case.about.id == record["id"])


def _check_record(verification: Verification, incoming: IncomingRecord) -> Verified:
    record, origin, _ = incoming
    case = _fresh_case(verification, incoming)
    verified, runs = Verified(record, origin, case), dict(case.runs)
    if is_ours(record):
        _check_digest(verified)
        for name, run in case.runs.items():
            _check_script(verified, run)
            runs[name] = _with_recorded_tests(verification, verified, run)
    else:
        cause = f"{verified.id}: another builder wrote it, so its case digest cannot be recomputed"
        warning = Problem(origin.path, cause, "Its scripts were run.", origin.line, warning=True)
        verification.findings.problems.append(warning)
    _start_scripts(verification, verified)
    return Verified(record, origin, replace(case, runs=runs))


def check_records(verification: Verification, records: list[IncomingRecord]) -> dict[str, Verified]:
    """Those that a fresh run confirms, by their ids."""
    confirmed = {}
    for incoming in records:
        # If this fails, it would for the family's other records too.
        environment = msgspec.convert(incoming.data, About).environment
        packages.install_for_record(environment, incoming.origin.path, verification.options)
        with verification.step(incoming.data["id"]):
            confirmed[incoming.data["id"]] = _check_record(verification, incoming)
    return confirmed
