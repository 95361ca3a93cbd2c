"""The public files of one family, in either layout, and its summary."""

import base64
import re
import zlib
from typing import Any

import msgspec
import xxhash

from site_builder.judge.stages import code_under_test, smallest_failure
from site_builder.model import Case, PublicFamily, Summary, Withdrawal, family_title
from site_builder.render import prose
from site_builder.render.case_view import case_view
from site_builder.render.code import language_of
from site_builder.render.excerpts import linked_files
from site_builder.render.records import Record, case_bundle, case_files, case_record, family_bundle
from site_builder.render.theme import Theme
from site_builder.values.showing import call_text, show

NOTICE = "notice"  # the kind of a withdrawn family that has only short pages, and no record
TRACE_FILE = "trace.json"  # of one case
PACKED_TRACES = "traces.zlib"  # of a family, in the compact layout
LONGEST_EXAMPLE = 150
LONGEST_ABSTRACT = 400
LONGEST_SEARCH_TEXT = 20_000


def _access(case: Case, held: bool) -> str:
    """Where the repair is: "held", "public", "elsewhere" (in another archive) or "none"."""
    if held:
        return "held"
    if case.repair:
        return "public"
    if case.about.member_only:
        return "elsewhere"
    return "none"


def _short_hash(data: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(data)[:8]


def _files_version(records: list[Record], others: dict[str, bytes]) -> str:
    """A hash of the family's files. Pages add it to their addresses, to get past stale caches."""
    of_records = [(record["sha256"], record["provenance"]) for record in records]
    return _short_hash(b"".join([msgspec.json.encode(of_records), *others.values()]))


def _variables(
    theme: Theme, public: PublicFamily, case: Case, record: Record, version: str
) -> dict[str, Any]:
    first_id = public.cases[0].about.id
    folder = f"../{first_id}/"
    record_link, trace_link = "case.json", TRACE_FILE
    if theme.site.layout == "compact":
        record_link, trace_link = f"{folder}{first_id}.zip", folder + PACKED_TRACES
    return {
        "files_version": version,
        "trace_link": trace_link if case.about.id in public.traces else "",
        **case_view(case, record, f"{record_link}?v={version}", folder, version),
        **prose.prose_view(case, theme.site, public.neighbours.links, alone=len(public.cases) == 1),
        "description": prose.write_up_words(case.about)["abstract"][:LONGEST_ABSTRACT],
        "variants": [(variant.about.id, variant.about.variant or 1) for variant in public.cases],
        "access": _access(case, public.held),
        "held_was_run": public.held_was_run,
        "sealed": public.sealed,
        "strength": public.strength,
        "neighbours": public.neighbours,
    }


def _case_page(
    theme: Theme, public: PublicFamily, case: Case, record: Record, version: str
) -> bytes:
    path = f"cases/{case.about.id}/index.html"
    return theme.render("case.html", path, **_variables(theme, public, case, record, version))


def _full(
    theme: Theme, public: PublicFamily, records: list[Record], version: str
) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    project = public.cases[0].bundled_files
    for case, record in zip(public.cases, records, strict=True):
        case_id, contents = case.about.id, case_files(record)
        # GitHub Pages would send a .py file as a download; as .txt it reads in the browser.
        in_folder = {re.sub(r"\.py$", ".py.txt", name): data for name, data in contents.items()}
        in_folder["index.html"] = _case_page(theme, public, case, record, version)
        if not project or len(records) == 1:
            in_folder[f"{case_id}.zip"] = case_bundle(record, contents, project)
        elif record is records[0]:  # so that a project's files are published once
            in_folder[f"{case_id}.zip"] = family_bundle(records, project)
        files |= {f"cases/{case_id}/{name}": data for name, data in in_folder.items()}
    return files


def _compact(
    theme: Theme, public: PublicFamily, records: list[Record], version: str
) -> dict[str, bytes]:
    (first, record), *others = zip(public.cases, records, strict=True)
    folder = f"cases/{first.about.id}"
    files = {
        f"{folder}/index.html": _case_page(theme, public, first, record, version),
        f"{folder}/{first.about.id}.zip": family_bundle(records, first.bundled_files),
    }
    later = {
        case.about.id: _variables(theme, public, case, record, version) for case, record in others
    }
    bodies = {}
    for case_id, variables in later.items():
        page = theme.render("case.html", f"cases/{case_id}/index.html", **variables).decode()
        bodies[case_id] = page[max(page.find("<body"), 0) :]
    if bodies:  # a script, since a page opened from a file may not fetch
        packed = zlib.compress(msgspec.json.encode(bodies), 9)
        files[f"{folder}/variants.js"] = b'window.caseVariants="%s";\n' % base64.b64encode(packed)
        for case_id, variables in later.items():
            path = f"cases/{case_id}/index.html"
            files[path] = theme.render(
                "variant.html", path, **variables, variants_version=_short_hash(packed)
            )
    return files


def unpack_variants(script: bytes, limit: int) -> dict[str, str]:
    packed = base64.b64decode(
        script.removeprefix(b'window.caseVariants="').removesuffix(b'";\n'), validate=True
    )
    try:
        return msgspec.json.decode(
            zlib.decompressobj().decompress(packed, limit), type=dict[str, str]
        )
    except (zlib.error, msgspec.DecodeError) as error:
        raise ValueError(error) from None


def _trace_files(theme: Theme, public: PublicFamily) -> dict[str, bytes]:
    encode, traces = msgspec.json.encode, public.traces
    if traces and theme.site.layout == "compact":
        return {f"cases/{public.cases[0].about.id}/{PACKED_TRACES}": zlib.compress(encode(traces))}
    return {f"cases/{case_id}/{TRACE_FILE}": encode(trace) for case_id, trace in traces.items()}


def family_files(theme: Theme, public: PublicFamily, kit: dict[str, bytes]) -> dict[str, bytes]:
    records = [case_record(case, theme.fixed_time) for case in public.cases]
    others = kit | _trace_files(theme, public)
    lay_out = _compact if theme.site.layout == "compact" else _full
    files = lay_out(theme, public, records, _files_version(records, others))
    first = public.cases[0]
    if first.bundled_files:
        for case in public.cases:
            for path, data in linked_files(case).items():
                files[f"cases/{first.about.id}/{path}"] = data
    return files | others


def summary(theme: Theme, public: PublicFamily) -> Summary:
    case = public.cases[0]
    about, row = case.about, smallest_failure(case)
    call = call_text(row.input, about.entry, case.signature)
    example = (call, show(row.expected), show(row.actual))
    words = prose.write_up_words(about)
    if about.limitations == theme.site.limitations:  # its words would find every family
        del words["limitations"]
    abstract = words["abstract"]
    if len(abstract) > LONGEST_ABSTRACT:
        abstract = f"{abstract[:LONGEST_ABSTRACT]}…"
    searchable = [", ".join((*about.keywords, *about.tags)), *words.values()]
    return Summary(
        ids=[variant.about.id for variant in public.cases],
        title=family_title(about.title),
        category=about.category,
        tags=about.tags,
        abstract=abstract,
        search_text="\n".join(searchable)[:LONGEST_SEARCH_TEXT],
        date=about.date or "",
        scores={name: run.result.score for name, run in case.runs.items()},
        checks=len(case.rows),
        access=_access(case, public.held),
        withdrawn=about.withdrawn is not None,
        example=example if row.input and len("".join(example)) <= LONGEST_EXAMPLE else None,
        kind=case.about.kind,
        programming_language=case.suite.language.title()
        or language_of(case.failure.stage.own_paths),
        lines=sum(len(data.strip().splitlines()) for data in code_under_test(case).values()),
        name=about.family,
        draft=about.draft,
    )


def notice_summary(case_ids: list[str], name: str, title: str) -> Summary:
    return Summary(
        ids=case_ids,
        title=title,
        category="",
        tags=(),
        abstract="",
        search_text="",
        date="",
        scores={},
        checks=0,
        access="none",
        withdrawn=True,
        example=None,
        kind=NOTICE,
        name=name,
    )


def notice_files(theme: Theme, family: Summary, withdrawal: Withdrawal) -> dict[str, bytes]:
    paths = {case_id: f"cases/{case_id}/index.html" for case_id in family.ids}
    return {
        path: theme.render(
            "withdrawn.html", path, id=case_id, heading=family.title, withdrawal=withdrawal
        )
        for case_id, path in paths.items()
    }
