"""Read JSON records: those of other archives, and the case.json files that we write."""

import hashlib
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.structs import replace

from site_builder.common import ids, limits
from site_builder.common.files import sha256
from site_builder.content import structured
from site_builder.content.file_names import BUNDLE, STAGE_NAME, stage_order
from site_builder.content.keys import check_about
from site_builder.content.record_files import read_bundle, unwrapped
from site_builder.content.stages import DISTRUST, Contents, Part, from_bundle, stages_in
from site_builder.legacy.records import has_old_scripts, restated
from site_builder.model import (
    ROLES,
    SOLVER_FILE,
    STAGE_NAMES,
    About,
    Claim,
    Family,
    File,
    Plan,
    Role,
    Site,
    Stage,
    role_of,
)
from site_builder.problems import ContentError, Problem, collecting, refuse
from site_builder.suites import anatomy

KINDS = ("function", "project", "tests", "command", "script")


class StatedFile(msgspec.Struct, forbid_unknown_fields=True):
    """A file of a stage. The record has the text of a lone solver, and the bundle any other."""

    sha256: str
    place: str | None = None
    text: str | None = None


class Implementation(msgspec.Struct, forbid_unknown_fields=True):
    source: str
    files: dict[str, StatedFile] = {}
    sha256: str | None = None
    note: str | None = None


class Record(About, frozen=True, kw_only=True):
    implementations: dict[str, Implementation]
    verification: dict[str, Claim] = msgspec.field(default_factory=dict)
    repair: str | None = None
    format: int | None = None  # present only in what we wrote
    sha256: str | None = None
    checks: int | None = None
    verified: bool | None = None
    visibility: str | None = None


def parse_record(data: Any, file: File) -> Record:
    """One that an earlier release wrote is given as format 3 would state it."""
    structured.check_format(data, file)
    if isinstance(data, dict) and "implementations" not in data and "id" not in data:
        raise refuse(file.path, "this JSON is not a case record", "Move it out.", file.line)
    record = structured.convert(data, Record, file)
    problems = check_about(record, file)
    names = {**record.implementations, **record.verification}
    if (record.format or 1) > 1:
        names = {name: stage for name, stage in names.items() if not STAGE_NAME.fullmatch(name)}
    problems += structured.unknown_keys(names, ROLES, file)

    def report(cause: str, remedy: str) -> None:
        problems.append(Problem(file.path, cause, remedy, file.line))

    if not ids.PATTERN.fullmatch(record.id):
        report(f"the id {record.id[:80]!r} is not a plain name", ids.HINT)
    if (failure := STAGE_NAMES[Role.FAILURE]) not in record.implementations:
        report(f"`implementations` has no `{failure}`", "Every case needs the failure.")
    if record.format == 3 and record.kind not in KINDS:
        report(f"the kind {record.kind[:80]!r} is not known", "Restore it, or upgrade the builder.")
    if (record.kind == "command") != bool(record.command):
        report("`command` and the kind `command` go only together", "Restore the record.")
    if record.variant is not None and not 0 < record.variant < 10**6:
        report("`variant` is out of range", "Number variants from 1.")
    if structured.too_deep([record.provenance, record.harness, record.member_only]):
        report(structured.TOO_DEEP, "Flatten it.")
        raise ContentError(*problems)
    try:
        described = replace(record, verification={})
        if msgspec.json.decode(msgspec.json.encode(described), type=Record) != described:
            raise ValueError
    except (ValueError, OverflowError):
        report("it holds a lone surrogate or a number that JSON lacks", "Remove that.")
        raise ContentError(*problems) from None
    if not problems and (record.format in (1, 2) or has_old_scripts(data)):
        try:
            record = structured.convert(restated(data), Record, file)
        except ValueError as error:
            report(f"a script of {record.id} cannot be read: {error}", "Restore the record.")
    for stage, given in record.implementations.items():
        if len(given.source) > limits.SOLVER_BYTES and not given.files:
            size = limits.SOLVER_BYTES // limits.MIB
            report(f"the {stage} script is over the limit of {size} MiB for code", "Shorten it.")
        elif given.sha256 is not None and given.sha256.lower() != sha256(given.source):
            cause = f"the sha256 of the {stage} script of {record.id} is not that of its source"
            report(cause, "Restore the script, or remove that digest if you meant to edit it.")
    if problems:
        raise ContentError(*problems)
    return record


def _stage(record: Record, name: str, file: File, bundle: Part | None) -> Stage:
    given, role = record.implementations[name], role_of(name) or Role.FAILURE
    script = replace(file, text=given.source)
    if record.kind == "script" or not record.format:
        return anatomy.stage_of(name, role, script, given.note)

    places = {path: stated.place for path, stated in given.files.items() if stated.place}
    solver = given.files.get(SOLVER_FILE)
    if solver and solver.text is not None and len(given.files) == 1:
        stage = Stage.of_solver(name, role, replace(file, text=solver.text))
    elif not places or len(places) < len(given.files):
        cause = f"the {name} stage of {record.id} does not state its files"
        raise refuse(file.path, cause, "Restore the record.", file.line)
    elif bundle is None:
        cause = f"{record.id} is a project, and its files are only in its bundle"
        raise refuse(file.path, cause, "Use the .zip from its page.", file.line)
    else:
        stage = from_bundle(name, places, _files_in(bundle), bundle.path)
    for path, data in stage.tree.items():
        if hashlib.sha256(data).hexdigest() != given.files[path].sha256:
            cause = f"{path[:200]} is not the file that the {name} stage of {record.id} states"
            raise refuse(stage.origins[path], cause, DISTRUST)
    return replace(stage, script=script, note=given.note)


@lru_cache(maxsize=1)  # every stage of every record asks
def _files_in(bundle: Part) -> dict[str, bytes]:
    return unwrapped(read_bundle(bundle.data, bundle.path))


def plan_of(record: Record, file: File, bundle: Part | None = None) -> Plan:
    provenance = dict(record.provenance)
    if record.format is None and record.sha256:
        provenance.setdefault("origin_sha256", record.sha256)
    about = About(**{name: getattr(record, name) for name in About.__struct_fields__})
    family = record.family or ids.first_of(record.id, record.variant)
    about = replace(
        about,
        kind=record.kind if record.format else "script",
        family=family,
        evaluation_group=record.evaluation_group or family,
        provenance=provenance,
    )
    names = sorted(record.implementations, key=stage_order)
    return Plan(
        about,
        replace(file, text=""),
        {name: _stage(record, name, file, bundle) for name in names},
        claims=record.verification,
        repair_note=record.repair,
        derives=record.format is None,
    )


def read_records(records: list[File], contents: Contents, site: Site) -> Family:
    """Sibling records, with their bundle and any held files that were supplied for them."""
    files, bundle = contents.text, contents.raw.get(BUNDLE)
    plans, supplied = [], stages_in(contents)
    problems: list[Problem] = []
    for file in records:
        with collecting(problems):
            plan = plan_of(parse_record(structured.parse_json(file), file), file, bundle)
            for name in sorted(supplied.keys() & plan.stages.keys()):
                cause = f"the record {plan.about.id} has a repair already"
                raise refuse(supplied[name].solver.path, cause, "Keep one of the two.")
            if "repair.md" in files:
                plan = replace(plan, repair_note=files["repair.md"].text.strip())
            plans.append(replace(plan, stages=plan.stages | supplied))
    if problems:
        raise ContentError(*problems)
    plans.sort(key=lambda plan: ids.id_key(plan.about.id))
    return Family(
        plans[0].about.family, plans[0].origin.path, plans, site.repair == "members", files
    )
