"""`import`: records, bundles and copied page text, told apart by their content.

A record is stored as it came. With `--as-family` it becomes an editable folder instead, provided
that the folder gives the same verdicts.
"""

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from site_builder.authoring.new import create_folder, folder_name, front_matter
from site_builder.authoring.page_text import is_page_text, read_page_text
from site_builder.benchmark.tasks import unusable
from site_builder.common import ids, limits
from site_builder.common.files import create_file, locked, read_if_present, shown
from site_builder.content import locks, record_files
from site_builder.content.file_names import BUNDLE, LOCK_FILE, REPAIR_ENDING, SOLVER_FILES
from site_builder.content.folder import HEADINGS
from site_builder.content.incoming import (
    IncomingRecord,
    bundle_records,
    checked_record,
    is_project,
    json_records,
    record_text,
)
from site_builder.content.keys import SHARED_KEYS
from site_builder.content.record_files import (
    CHECKSUMS,
    checksum_faults,
    is_zip,
    read_bundle,
    unwrapped,
)
from site_builder.content.scan import Scan
from site_builder.content.secrets import looks_secret
from site_builder.content.site_files import files_below, find, load_site
from site_builder.content.source import RECORD, Part
from site_builder.content.stages import DISTRUST
from site_builder.content.structured import parse_json
from site_builder.content.text import (
    read_bytes,
    read_file,
    read_text,
    refuse_lfs_pointer,
)
from site_builder.legacy.records import has_old_scripts
from site_builder.model import (
    DEFAULT_ENTRY,
    About,
    Case,
    File,
    Role,
    Site,
    family_title,
)
from site_builder.options import Options
from site_builder.pipeline import examine
from site_builder.problems import ContentError, Problem, collecting, errors, refuse
from site_builder.render.prose import as_markdown
from site_builder.render.records import case_digest
from site_builder.sandbox.python_jobs import close_sandboxes
from site_builder.suites import environments
from site_builder.values.showing import fixture_source
from site_builder.values.validity import definitions
from site_builder.work import npm, packages
from site_builder.work.cache import ResultCache

FOLDER = "cases/imported"


def _require_intact(files: dict[str, bytes], path: str) -> None:
    """A project's bundle is kept as it is, and a later import would not replace a damaged one."""
    faults = checksum_faults(files) if CHECKSUMS in files else [f"{CHECKSUMS} is missing"]
    if faults:
        raise ContentError(*(Problem(path, fault, DISTRUST) for fault in faults))


def _read(path: Path, problems: list[Problem]) -> Iterator[IncomingRecord]:
    name = shown(path)
    if not path.is_file():
        raise refuse(name, "there is no such file", "Check the path.")
    try:
        with path.open("rb") as file:
            start = file.read(1 << 16)
    except OSError as error:
        raise refuse(name, f"it cannot be read: {error.strerror}", "Check the path.") from None
    refuse_lfs_pointer(path, start)
    if is_zip(start):
        bundle = read_bytes(path, limits.BUNDLE_BYTES)
        files = read_bundle(bundle, name)
        records_in_bundle = bundle_records(files, name, problems)
        if any(is_project(record.data) for record in records_in_bundle):
            _require_intact(unwrapped(files), name)
        yield from (record._replace(bundle=bundle) for record in records_in_bundle)
    elif start.decode(json.detect_encoding(start), errors="replace").lstrip()[:1] in ("{", "[", ""):
        records = ((piece.line, data) for piece, data, _ in record_files.pieces(str(path)))
        yield from json_records(records, name, problems)
    elif is_page_text(text := read_text(path)):
        yield checked_record(read_page_text(File(name, text)), File(name, ""))
    else:
        cause = "this is no record, JSON Lines, source bundle or text of a case page"
        raise refuse(name, cause, "For page text, copy the whole page.")


def _importable(folder: Path, problems: list[Problem]) -> list[Path]:
    """All its files; but of a published case's folder, only the one that holds its record."""
    files = [path for _, path in files_below(folder, problems)]
    holders = {
        path.parent: _holder(path.parent)
        for path in files
        if path.name == "index.html" and ids.PATTERN.fullmatch(path.parent.name)
    }
    return [
        path
        for path in files
        if holders.keys().isdisjoint(path.parents) or path.name == holders.get(path.parent)
    ]


def _holder(folder: Path) -> str:
    """The file to import from a published case's folder: case.json, or a project's bundle."""
    record = folder / "case.json"
    with contextlib.suppress(ContentError):
        file = read_file(record) if record.exists() else None
        if not file or is_project(checked_record(parse_json(file), file).data):
            return f"{folder.name}.zip"
    return record.name


def _owners(content: Path) -> dict[tuple[str, int], str]:
    """The family folder that claims each id."""
    sources = Scan(content, Site(), wanted=lambda _: False).sources
    return {ids.id_key(case_id): source.path for source in sources for case_id in source.ids}


def read_incoming(paths: Sequence[str | Path], problems: list[Problem]) -> Iterator[IncomingRecord]:
    for given in map(Path, paths):
        files = _importable(given, problems) if given.is_dir() else [given]
        if not files:
            problems.append(Problem(shown(given), "the folder holds no file", "Check the path."))
        for path in files:
            with collecting(problems):
                yield from _read(path, problems)


def identity_of(data: Any) -> str:
    """Text that is equal for two records of the same case, even if their times differ."""
    if isinstance(data, dict) and "format" in data:
        try:
            return case_digest(data)
        except (AttributeError, UnicodeError):
            pass
    return json.dumps(data, sort_keys=True)


def _provide_packages(
    data: dict[str, Any], origin: File, options: Options, problems: list[Problem]
) -> None:
    environment = msgspec.convert(data, About).environment
    environments.keep_in(options.cache_folder)
    if options.install:
        packages.install(environment, origin.path, options)
    elif environment.requires and not environments.is_installed(environment):
        needed = ", ".join(environment.requires)
        cause = f"{data['id']} cannot be built until these are installed: {needed}"
        remedy = "If you trust them, import it again with --install."
        problems.append(Problem(origin.path, cause, remedy, origin.line, warning=True))


def import_records(
    options: Options, paths: Sequence[str | Path], problems: list[Problem]
) -> Iterator[tuple[Path, bool]]:
    """Each record's file, and whether it is new. The caller holds the content folder's lock."""
    content = Path(options.content)
    folder = content / FOLDER
    present = {
        ids.id_key(path.stem): path
        for path in (folder.iterdir() if folder.is_dir() else ())
        if path.suffix.lower() == ".json" and ids.PATTERN.fullmatch(path.stem)
    }
    owners = _owners(content)
    kept: set[int] = set()  # bundles, by their hashes
    for data, origin, bundle in read_incoming(paths, problems):
        path = present.setdefault(ids.id_key(data["id"]), folder / f"{data['id']}.json")
        with collecting(problems):
            if owner := owners.get(ids.id_key(data["id"])):
                cause = f"the id {data['id']} belongs to {shown(owner)}"
                raise refuse(origin.path, cause, "Import it into another archive.", origin.line)
            _provide_packages(data, origin, options, problems)
            if is_project(data):
                if not bundle:
                    cause = f"{data['id']} is a project, and its files are only in its bundle"
                    raise refuse(origin.path, cause, "Import the .zip from its page.", origin.line)
                if data.get("command"):
                    npm.provide([Part(BUNDLE, origin.path, 1, bundle)], options)
                if hash(bundle) not in kept and not os.path.lexists(path):
                    create_file(path.with_suffix(".zip"), bundle)
                kept.add(hash(bundle))
            if not os.path.lexists(path):
                create_file(path, record_text(data))
                yield path, True
            elif identity_of(parse_json(read_file(path))) == identity_of(data):
                yield path, False
            else:
                cause = f"{shown(path)} is there already, and differs from this {data['id']}"
                remedy = "Remove it first if you mean to replace it."
                raise refuse(origin.path, cause, remedy, origin.line)


def _fixtures_file(cases: list[Case]) -> str:
    fixtures = [fixture for case in cases for fixture in case.suite.fixtures]
    lines = [*definitions(fixtures), "", "", "VARIANTS = ["]
    for case in cases:
        lines.append("    [")
        lines += [f"        {fixture_source(fixture)}," for fixture in case.suite.fixtures]
        lines.append("    ],")
    lines += ["]", "", "", "def fixtures(variant):", "    return VARIANTS[variant - 1]", ""]
    if cases[0].about.accept:
        lines += ["", cases[0].about.accept]
    return "\n".join(lines).lstrip()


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
    others = [(section.heading, section.text) for section in about.sections]
    sections = (f"\n## {convert(heading)}\n\n{convert(text)}\n" for heading, text in known + others)
    return "".join([front_matter(keys), convert(about.abstract), "\n", *sections])


def _examined(parts: list[Part], site: Site) -> list[Case]:
    examined = examine(parts, site, ResultCache(), show_held=True)
    if not examined.sound:
        raise ContentError(*errors(examined.findings.problems))
    return examined.cases


def _record_parts(records: list[IncomingRecord]) -> list[Part]:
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
    environment = first.about.environment
    if environment.requires:  # the record's packages become both the pins and their lock
        files[LOCK_FILE] = locks.lock_text(environment, environment)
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


def _as_family(content: Path, site: Site, records: list[IncomingRecord]) -> Path:
    cases, origin = _examined(_record_parts(records), site), records[0].origin
    reason = unusable(cases)
    if not reason:
        files = _family_files(cases, site)
        reason = _loss(cases, files, site)
    if reason:
        cause = f"it cannot become a family, as {reason}"
        raise refuse(origin.path, cause, "Import it as a record.", origin.line)
    with locked(content):
        folder = _folder_for(content, cases[0].about)
        if not _holds(folder, files):
            create_folder(folder, files)
    return folder


def _siblings(
    incoming: list[IncomingRecord], problems: list[Problem]
) -> list[list[IncomingRecord]]:
    families: dict[object, dict[object, IncomingRecord]] = {}
    for record in incoming:
        data, origin, _ = record
        # The ids of a family of ours need not run on: it may have `more_ids`.
        first = ids.id_key(ids.first_of(data["id"], data.get("variant")))
        is_ours = data.get("kind", "script") != "script" or has_old_scripts(data)
        block = None if is_ours else first
        family = families.setdefault((data.get("family"), block), {})
        twin = family.setdefault(ids.id_key(data["id"]), record)
        if twin is not record and identity_of(twin.data) != identity_of(data):
            cause = f"{twin.origin.path} has another record with the id {data['id']}"
            problems.append(Problem(origin.path, cause, "Import one of the two.", origin.line))
    return [list(family.values()) for family in families.values()]


def import_families(
    options: Options, incoming: list[IncomingRecord], problems: list[Problem]
) -> Iterator[Path]:
    content = Path(options.content)
    environments.keep_in(options.cache_folder)
    site = load_site(content) if content.is_dir() else Site()
    try:
        for records in _siblings(incoming, problems):
            with collecting(problems):
                environment = msgspec.convert(records[0].data, About).environment
                packages.install_for_record(environment, records[0].origin.path, options)
                yield _as_family(content, site, records)
    finally:
        close_sandboxes()
