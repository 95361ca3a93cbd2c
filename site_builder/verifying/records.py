"""Check a record against a fresh run."""

from typing import NamedTuple

from site_builder import scripts
from site_builder.examine import Examination
from site_builder.load.incoming import Incoming, record_text
from site_builder.load.source import RECORD, Part
from site_builder.model import Case, Site, Stage
from site_builder.problems import Problem, errors
from site_builder.render.record import Record, case_digest, case_record
from site_builder.run.cache import FamilyCache
from site_builder.verifying.inquiry import Inquiry
from site_builder.version import PYTHON


class Verified(NamedTuple):
    record: Record
    case: Case


def is_ours(record: Record) -> bool:
    """Taking `format` out of a record does not excuse it from the checks."""
    sources = (script["source"] for script in record["implementations"].values())
    return record.get("format") is not None or any(map(scripts.is_ours, sources))


def python_note(record: Record) -> str:
    then = str(record.get("provenance", {}).get("python", PYTHON))
    if then.split(".")[:2] == PYTHON.split(".")[:2]:
        return ""
    return f" (recorded with Python {then}, run with Python {PYTHON}, which may be why)"


def _prints_as_recorded(stage: Stage, recorded: object) -> bool:
    if scripts.is_ours(stage.script) or not isinstance(recorded, str):
        return recorded == stage.result.stdout
    # Above its observations, another archive's script may print what it likes, such as timings.
    return recorded.strip().splitlines()[-1:] == stage.result.stdout.strip().splitlines()[-1:]


def _has_its_digest(record: Record) -> bool:
    try:
        return record.get("sha256") == case_digest(record)
    except UnicodeError:
        return False


def _differences(record: Record, case: Case) -> list[str]:
    if not _has_its_digest(record):
        return ["the case digest is not that of the record"]
    if case_record(case, None)["sha256"] != record["sha256"]:
        return [f"a fresh run gives another case digest{python_note(record)}"]
    return [
        f"the {name} script prints something other than is recorded{python_note(record)}"
        for name, stage in case.stages.items()
        if not _prints_as_recorded(stage, record["verification"][name].get("stdout"))
    ]


def check_record(inquiry: Inquiry, incoming: Incoming) -> Verified | None:
    record, origin = incoming
    case_id = record["id"]
    part = Part(RECORD, origin.path, origin.line, record_text(record))
    exam = Examination([part], Site(limits=inquiry.limits), FamilyCache([], False, None))
    inquiry.findings.runs += exam.findings.runs
    if not exam.sound:
        inquiry.adopt(case_id, errors(exam.findings.problems))
        return None
    case = next(case for case in exam.cases if case.about.id == case_id)
    if not is_ours(record):
        cause = f"{case_id}: another builder wrote it, so its case digest cannot be recomputed"
        warning = Problem(origin.path, cause, "Its scripts were run.", origin.line, warning=True)
        inquiry.findings.problems.append(warning)
    elif causes := _differences(record, case):
        inquiry.adopt(case_id, [Problem(origin.path, cause, line=origin.line) for cause in causes])
        return None
    return Verified(record, case)
