"""Read JSON records: those of other archives, and the case.json files that we write."""

from typing import Any

import msgspec
from msgspec.structs import replace

from site_builder import ids, limits, scripts
from site_builder.load import structured
from site_builder.load.checks import check_about
from site_builder.model import STAGES, About, Claim, Family, File, Plan, Site
from site_builder.problems import ContentError, Problem, refuse


class Implementation(msgspec.Struct, forbid_unknown_fields=True):
    source: str
    sha256: str | None = None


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
    structured.check_format(data, file)
    if isinstance(data, dict) and "implementations" not in data and "id" not in data:
        raise refuse(file.path, "this JSON is not a case record", "Move it out.", file.line)
    record = structured.convert(data, Record, file)
    problems = check_about(record, file)
    problems += structured.unknown_keys(
        {**record.implementations, **record.verification}, STAGES, file
    )

    def report(cause: str, remedy: str) -> None:
        problems.append(Problem(file.path, cause, remedy, file.line))

    if not ids.PATTERN.fullmatch(record.id):
        report(f"the id {record.id[:80]!r} is not a plain name", ids.HINT)
    if "broken" not in record.implementations:
        report("`implementations` has no `broken`", "Every case needs the failure.")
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
    for stage, given in record.implementations.items():
        if len(given.source) > limits.SOLVER_BYTES and not scripts.is_ours(given.source):
            size = limits.SOLVER_BYTES // limits.MIB
            report(f"the {stage} script is over the limit of {size} MiB for code", "Shorten it.")
        elif given.sha256 is not None and given.sha256.lower() != scripts.sha256(given.source):
            cause = f"the sha256 of the {stage} script of {record.id} is not that of its source"
            report(cause, "Restore the script, or remove that digest if you meant to edit it.")
    if problems:
        raise ContentError(*problems)
    return record


def plan_of(record: Record, file: File) -> Plan:
    origin = replace(file, text="")
    provenance = dict(record.provenance)
    if record.format is None and record.sha256:
        provenance.setdefault("origin_sha256", record.sha256)
    about = About(**{name: getattr(record, name) for name in About.__struct_fields__})
    name = record.family or ids.first_of(record.id, record.variant)
    group = record.evaluation_group or name
    about = replace(about, family=name, evaluation_group=group, provenance=provenance)
    sources = {
        stage: replace(file, text=given.source) for stage, given in record.implementations.items()
    }
    plan = Plan(about, origin, claims=record.verification, repair=record.repair)
    if not any(scripts.is_ours(source.text) for source in sources.values()):
        return replace(plan, scripts=sources, derives=record.format is None)
    try:
        parts = {stage: scripts.take_apart(source.text) for stage, source in sources.items()}
        _, fixtures, rules = parts["broken"]
        if any(part[1:] != (fixtures, rules) for part in parts.values()):
            raise ValueError("the stages differ in their fixtures or limits")
    except ValueError as error:
        cause = f"a script of {record.id} cannot be read: {error}"
        raise refuse(file.path, cause, "Restore it, or upgrade the builder.", file.line) from None
    solvers = {stage: replace(file, text=part[0]) for stage, part in parts.items()}
    return replace(plan, solvers=solvers, fixtures=fixtures, rules=rules)


def read_records(records: list[File], files: dict[str, File], site: Site) -> Family:
    """Sibling records, with any fixed.py, repair.md or generate.py that was supplied for them."""
    plans = []
    problems: list[Problem] = []
    for file in records:
        try:
            plan = plan_of(parse_record(structured.parse_json(file), file), file)
        except ContentError as error:
            problems += error.problems
            continue
        if "fixed.py" in files:
            if "fixed" in plan.scripts or "fixed" in plan.solvers:
                cause = f"the record {plan.about.id} has a repair already"
                problems.append(Problem(files["fixed.py"].path, cause, "Keep one of the two."))
            plan = replace(plan, solvers={**plan.solvers, "fixed": files["fixed.py"]})
        if "repair.md" in files:
            plan = replace(plan, repair=files["repair.md"].text.strip())
        plans.append(plan)
    if problems:
        raise ContentError(*problems)
    plans.sort(key=lambda plan: ids.id_key(plan.about.id))
    return Family(
        plans[0].about.family, plans[0].origin.path, plans, site.repair == "members", files
    )
