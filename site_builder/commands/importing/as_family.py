"""`import --as-family`: a record as an editable folder that gives the same verdicts."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from site_builder.cache.results import ResultCache
from site_builder.commands.family_folder import create_folder, folder_name, front_matter
from site_builder.commands.importing.as_records import identity_of
from site_builder.common import ids
from site_builder.common.files import read_if_present, shown
from site_builder.common.locks import locked
from site_builder.legacy.records import has_old_scripts
from site_builder.load.case_keys import SHARED_KEYS
from site_builder.load.file_names import REPAIR_ENDING, SOLVER_FILES
from site_builder.load.incoming import Incoming, is_project, record_text
from site_builder.load.secrets import looks_secret
from site_builder.load.site_files import find, load_site
from site_builder.load.source import RECORD, Part
from site_builder.load.text import read_bytes
from site_builder.load.write_up import HEADINGS
from site_builder.model import DEFAULT_ENTRY, About, Case, Role, Site, family_title
from site_builder.pipeline import examine
from site_builder.problems import ContentError, Problem, errors, refuse
from site_builder.render.prose import as_markdown
from site_builder.render.tasks import unusable
from site_builder.sandbox.python_jobs import close_sandboxes
from site_builder.values.definitions import definitions
from site_builder.values.showing import fixture_source


def _fixtures_file(cases: list[Case]) -> str:
    variants = "".join(
        "    [\n"
        + "".join(f"        {fixture_source(each)},\n" for each in case.suite.fixtures)
        + "    ],\n"
        for case in cases
    )
    lines = definitions([fixture for case in cases for fixture in case.suite.fixtures])
    imports = "".join(f"{line}\n" for line in lines)
    accept = f"\n\n{cases[0].about.accept}" if cases[0].about.accept else ""
    function = "def fixtures(variant):\n    return VARIANTS[variant - 1]\n"
    return f"{imports}\n\nVARIANTS = [\n{variants}]\n\n\n{function}{accept}".lstrip()


def _case_file(cases: list[Case], site: Site, include: list[str]) -> str:
    about = cases[0].about
    running = next(
        (n for n, case in enumerate(cases) if case.about.id != ids.shifted(about.id, n)), len(cases)
    )
    keys: dict[str, object] = {
        **{key: getattr(about, key) for key in SHARED_KEYS},
        "title": family_title(about.title),
        "entry": None if about.entry == DEFAULT_ENTRY else about.entry,
        "limits": msgspec.to_builtins(about.limits),
        "variants": len(cases),
        "include": include,
        "more_ids": [case.about.id for case in cases[running:]],
        **{key: str(about.provenance.get(key) or "") for key in ("license", "created_by")},
    }
    limitations = (about.limitations or "").removesuffix(site.limitations).strip()
    texts = (about.root_cause, about.failed_approach, about.contract, about.relevance, limitations)
    convert = as_markdown if about.prose == "text" else str
    known = [(heading, text) for heading, text in zip(HEADINGS, texts, strict=True) if text]
    own = [(section.heading, section.text) for section in about.sections]
    sections = (f"\n## {convert(heading)}\n\n{convert(text)}\n" for heading, text in known + own)
    return "".join([front_matter(keys), convert(about.abstract), "\n", *sections])


def _examined(parts: list[Part], site: Site) -> list[Case]:
    examined = examine(parts, site, ResultCache(), show_held=True)
    if not examined.sound:
        raise ContentError(*errors(examined.findings.problems))
    return examined.cases


def _record_parts(records: list[Incoming]) -> list[Part]:
    """The records, and any repair that lies beside one of them."""
    parts = [Part(RECORD, at.path, at.line, record_text(data)) for data, at, _ in records]
    for data, origin, _ in records:
        if is_project(data):
            cause = f"{data['id']} is a project, whose bundle has its files as a family has them"
            raise refuse(origin.path, cause, "Import it without --as-family.", origin.line)
        if repair := find(Path(origin.path).parent, f"{data['id']}{REPAIR_ENDING}".lower()):
            return [*parts, Part(SOLVER_FILES[Role.REPAIR], shown(repair), 1, read_bytes(repair))]
    return parts


def _family_files(cases: list[Case], site: Site) -> dict[str, str]:
    first = cases[0]
    files = {f"{name}.py": run.stage.solver.text for name, run in first.runs.items()}
    files["fixtures.py"] = _fixtures_file(cases)
    files |= {
        f"{name}.md": f"{run.stage.note}\n" for name, run in first.runs.items() if run.stage.note
    }
    if first.repair_note:
        convert = as_markdown if first.about.prose == "text" else str
        files["repair.md"] = convert(first.repair_note) + "\n"
    files["case.md"] = _case_file(cases, site, include=[])
    # The record has published all this text, but does not say what its family had to include.
    include = [name for name, text in files.items() if looks_secret(name, text.encode())]
    return files | {"case.md": _case_file(cases, site, include)}


def _verdicts(cases: list[Case]) -> list[dict[str, list[bool]]]:
    return [
        {name: [row.passed for row in run.result.observations] for name, run in case.runs.items()}
        for case in cases
    ]


def _loss(cases: list[Case], files: dict[str, str], site: Site) -> str:
    """Why these files would not be the same cases, or nothing."""
    parts = [Part(name, name, 1, text.encode()) for name, text in files.items()]
    try:
        if _verdicts(_examined(parts, site)) == _verdicts(cases):
            return ""
    except ContentError as error:
        return f"its {error.problems[0].path} would have a problem: {error.problems[0].cause}"
    return "other fixtures would pass (a family's types must match, and its stages are shared)"


def _holds(folder: Path, files: dict[str, str]) -> bool:
    return all(read_if_present(folder / name) == text.encode() for name, text in files.items())


def _folder_for(content: Path, about: About) -> Path:
    """Named by the title, and by the id too where another family has that name."""
    folder = content / "cases" / folder_name(family_title(about.title))
    if folder.exists() and f'"{about.id}"'.encode() not in read_if_present(folder / "case.md"):
        return folder.with_name(f"{folder.name}-{about.id.lower()}")
    return folder


def _as_family(content: Path, site: Site, records: list[Incoming]) -> Path:
    cases, origin = _examined(_record_parts(records), site), records[0].origin
    reason = unusable(cases)
    files = {} if reason else _family_files(cases, site)
    if reason := reason or _loss(cases, files, site):
        cause = f"it cannot become a family, as {reason}"
        raise refuse(origin.path, cause, "Import it as a record.", origin.line)
    with locked(content):
        folder = _folder_for(content, cases[0].about)
        if not _holds(folder, files):
            create_folder(folder, files)
    return folder


def _siblings(incoming: list[Incoming], problems: list[Problem]) -> list[list[Incoming]]:
    families: dict[object, dict[object, Incoming]] = {}
    for each in incoming:
        data, origin, _ = each
        # The ids of a family of ours need not run on: it may have `more_ids`.
        first = ids.id_key(ids.first_of(data["id"], data.get("variant")))
        is_ours = data.get("kind", "script") != "script" or has_old_scripts(data)
        block = None if is_ours else first
        family = families.setdefault((data.get("family"), block), {})
        twin = family.setdefault(ids.id_key(data["id"]), each)
        if twin is not each and identity_of(twin.data) != identity_of(data):
            cause = f"{twin.origin.path} has another record with the id {data['id']}"
            problems.append(Problem(origin.path, cause, "Import one of the two.", origin.line))
    return [list(family.values()) for family in families.values()]


def import_families(
    content: Path, incoming: list[Incoming], problems: list[Problem]
) -> Iterator[Path]:
    site = load_site(content) if content.is_dir() else Site()
    try:
        for records in _siblings(incoming, problems):
            try:
                yield _as_family(content, site, records)
            except ContentError as error:
                problems += error.problems
    finally:
        close_sandboxes()
