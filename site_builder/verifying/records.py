"""Check records and bundles against a fresh run."""

import hashlib
from typing import NamedTuple

from site_builder.examine import Examination
from site_builder.load.bundle import read_bundle
from site_builder.load.incoming import Incoming, bundle_records, record_text
from site_builder.load.source import RECORD, Part
from site_builder.model import Case, Findings, Limits, Site
from site_builder.problems import Problem, errors
from site_builder.render.record import Record, case_digest, case_record
from site_builder.run.cache import FamilyCache
from site_builder.version import PYTHON

DISTRUST = "Do not rely on this copy."


class Verified(NamedTuple):
    record: Record
    case: Case


def mismatch(path: str, case_id: str, cause: str) -> Problem:
    return Problem(path, f"{case_id}: {cause}", DISTRUST)


def _differences(record: Record, case: Case) -> list[str]:
    fresh = case_record(case, None)
    if record.get("sha256") != case_digest(record):
        return ["the case digest is not that of the record"]
    then = str(record.get("provenance", {}).get("python", PYTHON))
    same_python = then.split(".")[:2] == PYTHON.split(".")[:2]
    versions = (
        ""
        if same_python
        else f" (recorded with Python {then} and run with {PYTHON}, which may be why)"
    )
    if fresh["sha256"] != record["sha256"]:
        return [f"a fresh run gives another case digest{versions}"]
    return [
        f"the {name} script prints something other than is recorded{versions}"
        for name, stage in case.stages.items()
        if record["verification"][name].get("stdout") != stage.result.stdout
    ]


def check_record(incoming: Incoming, limits: Limits, findings: Findings) -> Verified | None:
    record, origin = incoming
    part = Part(RECORD, origin.path, origin.line, record_text(record))
    exam = Examination([part], Site(limits=limits), FamilyCache([], False, None))
    findings.runs += exam.findings.runs
    findings.problems += errors(exam.findings.problems)
    if not exam.sound:
        return None
    case = next(case for case in exam.cases if case.about.id == record["id"])
    if "format" not in record:
        cause = f"{record['id']}: another builder wrote it, so its case digest cannot be recomputed"
        findings.problems.append(Problem(origin.path, cause, "Its scripts were run.", warning=True))
    elif causes := _differences(record, case):
        findings.problems += [mismatch(origin.path, record["id"], cause) for cause in causes]
        return None
    return Verified(record, case)


def bundled(data: bytes, path: str, findings: Findings) -> list[Incoming]:
    """The records of a bundle, once its files are known to agree with each other."""
    files = read_bundle(data, path)
    records = bundle_records(files, path, findings.problems)
    case_id = records[0].data["id"] if records else path
    folder = next(
        (name.removesuffix("SHA256SUMS") for name in files if name.endswith("SHA256SUMS")), ""
    )
    lines = files.pop(f"{folder}SHA256SUMS", b"").decode(errors="replace").splitlines()
    listed = {folder + line[66:]: line[:64] for line in lines if line.strip()}
    if listed or any("format" in record.data for record in records):
        for name in sorted({*files, *listed}):
            if name not in files or listed.get(name) != hashlib.sha256(files[name]).hexdigest():
                findings.problems.append(
                    mismatch(path, case_id, f"{name} does not agree with SHA256SUMS")
                )
    for record, origin in records:
        if origin.path.endswith("/case.json") and "format" in record:
            beside = origin.path[len(path) + 1 :].removesuffix("case.json")
            for name in (f"{beside}{stage}.py" for stage in record["implementations"]):
                if name not in files:
                    findings.problems.append(mismatch(path, record["id"], f"{name} is missing"))
    return records


def check_bundle(data: bytes, path: str, limits: Limits, findings: Findings) -> list[Verified]:
    records = bundled(data, path, findings)
    findings.ids = findings.ids or [each.data["id"] for each in records]
    return [found for each in records if (found := check_record(each, limits, findings))]
