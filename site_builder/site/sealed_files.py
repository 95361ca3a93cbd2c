"""What members get of a held repair: its part of each page, and the full bundle."""

import zlib

import msgspec

from site_builder.benchmark.tasks import published_parts
from site_builder.benchmark.workspace import workspace_of
from site_builder.content.file_names import CONTROLS, is_held
from site_builder.judge.controls import control_parts
from site_builder.judge.examined import Examined
from site_builder.judge.held_out import held_out
from site_builder.judge.stages import repair_column
from site_builder.judge.traces import Trace, family_traces, is_traced
from site_builder.members.audit import result_snippets
from site_builder.members.sealing import Key
from site_builder.model import Case, HeldRepair, Links, Role
from site_builder.render import records
from site_builder.render.case_view import case_view
from site_builder.render.prose import prose_view
from site_builder.render.records import Record, case_record
from site_builder.render.theme import Theme
from site_builder.suites.exports import Part, held_out_parts, score_script
from site_builder.suites.toolchains import NPM_LOCK, NPM_MANIFEST

REPAIR_FILE, BUNDLE_FILE = "repair.sealed", "bundle.sealed"
README = """\
# {id}, for members

Please do not publish this bundle. Each case's folder has its record and scripts, with the repair.
score.py is the scoring harness: it judges a solver on the published and the held-out fixtures.

    python score.py my_solver.py      # has no sandbox: use it on code that you trust
    site-builder verify {id}-members.zip
"""


class RepairPart(msgspec.Struct):
    """What a member's page adds: the repair's section, its column of the matrix and its trace."""

    html: str
    column: list[str]
    trace: Trace | None = None


def _repair_part(
    theme: Theme, case: Case, record: Record, links: Links, trace: Trace | None
) -> RepairPart:
    view = case_view(case, record) | prose_view(case, theme.site, links)
    page = theme.render("held.html", f"cases/{case.about.id}/index.html", **view)
    return RepairPart(page.decode(), repair_column(case), trace)


def _scoring_harness(cases: list[Case], unpublished: list[Part]) -> bytes:
    first = cases[0]
    workspace = workspace_of(first, "")
    editable = {path for path in workspace.tree if not workspace.locks(path)}
    for run in first.with_role(Role.REPAIR).values():
        editable.update(run.stage.own_paths)
    published = published_parts(cases)
    broken = first.failure.stage
    return score_script(first.about.id, broken, sorted(editable), published, unpublished).encode()


def _sealed_files(
    theme: Theme, repair: HeldRepair, unpublished: list[Part], key: Key, links: Links
) -> dict[str, bytes]:
    """Each file is sealed under its own path, so that a copy at another path does not open."""
    first = repair.cases[0].about.id
    plain: dict[str, bytes] = {}
    contents: dict[str, bytes] = {}
    for case in repair.cases:
        record = case_record(case, theme.fixed_time)
        part = _repair_part(theme, case, record, links, repair.traces.get(case.about.id))
        plain[f"cases/{case.about.id}/{REPAIR_FILE}"] = zlib.compress(msgspec.json.encode(part))
        for name, data in records.case_files(record).items():
            contents[f"{case.about.id}/{name}"] = data
    contents |= {name: file.text.encode() for name, file in repair.files.items()}
    contents |= repair.cases[0].bundled_files
    for unseen in unpublished:
        if NPM_LOCK in unseen.files:  # score.py has the other files, but npm needs these on disk
            for name in sorted(unseen.files.keys() & {NPM_LOCK, NPM_MANIFEST}):
                contents[f"{CONTROLS}/{name}"] = unseen.files[name]
    contents |= {
        "score.py": _scoring_harness(repair.cases, unpublished),
        "README.md": README.format(id=first).encode(),
    }
    plain[f"cases/{first}/{BUNDLE_FILE}"] = records.zipped(contents)
    return {path: key.seal(path, data) for path, data in plain.items()}


def seal_repair(
    examined: Examined, theme: Theme, key: Key, links: Links
) -> tuple[dict[str, bytes], bytes]:
    """The members' files, and the snippets of their results, sealed for the leak audit."""
    generated = examined.with_repair(held_out)
    controls = examined.with_repair(control_parts)
    if not generated or controls is None:
        return {}, b""
    files = {name: file for name, file in examined.family.files.items() if is_held(name)}
    cases = examined.cases
    traces = family_traces(cases, examined.results) if is_traced(cases[0]) else {}
    repair = HeldRepair(cases, generated.fixtures, files, traces)
    snippets = msgspec.msgpack.encode(result_snippets(repair))
    unpublished = held_out_parts(generated.suite, generated.files) + controls
    sealed = _sealed_files(theme, repair, unpublished, key, links)
    return sealed, key.child("audit").seal("snippets", snippets)
