"""Records and page text of our own, and the ways in which people save files."""

import codecs
import hashlib
import io
import json
import zipfile

from driver import ATTEMPT, BROKEN, foreign_record

from site_builder import pipeline
from site_builder.authoring.importing import read_incoming
from site_builder.content.scan import Scan
from site_builder.content.site_files import load_site
from site_builder.render.records import case_record
from site_builder.work.cache import ResultCache

SAVED = {
    "byte order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "blank lines at the end": lambda text: (text + "\n\n").encode(),
}

# The second shape of script: the list is indexed where it stands, and each check has a line.
LINE_BY_LINE = '''\
"""Paging sampler. Standard library only."""
import json

N = 1
observations = []
{solver}def check(label, actual, expected):
    observations.append(dict(check=label, actual=actual, expected=expected))
    observations[-1]["passed"] = actual == expected
cases = [[((11, 10), 2), ((10, 10), 1)], [((21, 10), 3), ((20, 10), 2)]][N-1]
check('one over', solve(*cases[0][0]), cases[0][1])
check('exactly full', solve(*cases[1][0]), cases[1][1])
print(json.dumps({{"observations": observations}}))
raise SystemExit(0 if all(x["passed"] for x in observations) else 1)
'''
SCRIPTS = {
    "broken": LINE_BY_LINE.format(solver=BROKEN),
    "attempt": LINE_BY_LINE.format(solver=ATTEMPT),
}


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


PAGE_TEXT = f"""\
PAGING SAMPLER
← Case archive

PS-0099 / Paging / Open access

The café menu loses its last page · case 01

The last dishes cannot be reached.

Verified by executionVariant 1 · 2 checks per implementationDownload source bundle ↓JSON ↗

ROOT CAUSE

Floor division forgets the remainder.

THE FAILURE

Floor division forgets the remainder.

Unsuccessful approach: Always adding one gives an empty page.

Case contract

Return how many pages of *size* hold <total> items.

Why this case matters

Lists are paged everywhere.

1 / The failure

Exit 1
{SCRIPTS["broken"]}Boundary fixtureActualExpectedOutcome
one over12Failed
exactly full11Passed

SHA-256 / {sha256(SCRIPTS["broken"])}

2 / The unsuccessful fix

Exit 1
{SCRIPTS["attempt"]}Boundary fixtureActualExpectedOutcome
one over22Passed
exactly full21Failed

SHA-256 / {sha256(SCRIPTS["attempt"])}

HELD IN THE MEMBER ARCHIVE

Members can read the repair.

Verification & scope

Two fixtures, and no others.

Observations recorded using Python 3.12.1 at 2026-01-31T10:00:00+00:00.

Case digest / {"ab" * 32}
"""


def edited(record, old, new, stages=("broken", "attempt")):
    """The record with other text in its scripts, and digests to match."""
    implementations = dict(record["implementations"])
    for stage in stages:
        assert old in implementations[stage]["source"]
        source = implementations[stage]["source"].replace(old, new)
        implementations[stage] = {"source": source, "sha256": sha256(source)}
    return {**record, "implementations": implementations}


def sibling(first, case_id, variant, **keys):
    record = edited(foreign_record(first), "N = 1", f"N = {variant}")
    return {**record, "id": case_id, "variant": variant, **keys}


def documented_digest(record):
    record = json.loads(json.dumps(record))
    del record["sha256"], record["provenance"]["generated_at"], record["provenance"]["python"]
    for stage in record["verification"].values():
        del stage["elapsed_ms"], stage["stdout"], stage["stderr"]
    return sha256(json.dumps(record, sort_keys=True, separators=(",", ":"), ensure_ascii=False))


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def imported(path, data):
    """What `import` reads from a file of these bytes: records and messages."""
    path.write_bytes(data)
    problems = []
    return [each.data for each in read_incoming([path], problems)], list(map(str, problems))


def records_of(parts, site):
    """The public records of one family, made in this process."""
    exam = pipeline.examine(parts, site, ResultCache())
    assert exam.findings.problems == []
    return [case_record(case, None) for case in exam.public_cases]


def digests(archive):
    site = load_site(archive.content)
    scan = Scan(archive.content, site)
    assert scan.problems == []
    records = [record for source in scan.sources for record in records_of(source.read(), site)]
    return {record["id"]: record["sha256"] for record in records}


def built(archive):
    folders = sorted(path.parent for path in archive.public.glob("cases/*/case.json"))
    return {folder.name: archive.record(folder.name) for folder in folders}
