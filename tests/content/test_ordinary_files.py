"""However a file was saved, it gives what the clean one gives."""

import json
import unicodedata

import msgspec
import pytest
from driver import BODY, EPOCH, FIXED, Archive, foreign_record, tree
from loading_samples import PAGE_TEXT, SAVED, SCRIPTS, built, digests, imported

from site_builder.benchmark.scoring import read_samples
from site_builder.content.scan import Scan
from site_builder.content.site_files import load_site
from site_builder.content.source import load_family
from site_builder.content.text import decode
from site_builder.members.roster import Roster
from site_builder.model import Site
from site_builder.problems import ContentError

every_way = pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
RECORDS = [foreign_record(f"A-{n}01", abstract="Zoë's\u2028café") for n in (1, 2, 3)]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
COLLECTIONS = {
    "lines": "\n".join(LINES) + "\n",
    "blank lines": "\n \n" + "\n\n".join(LINES) + "\n",
    "indented lines": "".join(f"  {line} \n" for line in LINES),
    "joined files": "\n\ufeff".join(LINES),
    "array": json.dumps(RECORDS),
    "indented array": "\n" + json.dumps(RECORDS, indent=2),
    "as jq prints them": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
}
LITTER = ".DS_Store ._broken.py .case.md.swp Thumbs.db __pycache__/a.pyc fixed.py~ #case.md# ~$a.md"


def loaded(archive):
    scan = Scan(archive.content, Site())
    assert scan.problems == []
    return [load_family(source.read(), Site()) for source in scan.sources]


def abouts(archive):
    return [plan.about for family in loaded(archive) for plan in family.plans]


@every_way
def test_a_family(archive, save):
    folder = archive.family(title="Café pages")
    clean = loaded(archive)
    for path in folder.iterdir():
        path.write_bytes(save(path.read_text(encoding="utf-8")))
    assert loaded(archive) == clean


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("+++\nid", "\n \n+++ \nid"),
        ("## Root cause", "## ROOT CAUSE  "),
        ("## Contract", "##  contract:"),
        ("## Why this case matters", "## Why This\xa0Case Matters ##"),
    ],
)
def test_case_md_as_typed(archive, old, new):
    path = archive.family() / "case.md"
    clean = abouts(archive)
    archive.write(path, path.read_text().replace(old, new))
    assert abouts(archive) == clean


def test_code_in_a_section_stays_code(archive):
    code = "    indented\n\n```\n```python\n## a comment\n```"
    archive.family(body=BODY.replace("Floor division forgets the remainder.", code))
    assert abouts(archive)[0].root_cause == code


@every_way
@pytest.mark.parametrize("shape", COLLECTIONS)
def test_records(archive, shape, save):
    archive.write("cases/all.jsonl", COLLECTIONS["lines"])
    clean, data = abouts(archive), save(COLLECTIONS[shape])
    assert imported(archive.content / "cases/all.jsonl", data) == (RECORDS, [])
    assert abouts(archive) == clean and len(clean) == 3


@every_way
def test_json_lines_that_are_long_enough_to_be_streamed(archive, save):
    padded = [json.dumps({**record, "relevance": "x" * 400_000}) for record in RECORDS]
    archive.write("cases/all.jsonl", save("\n" + "\n\n".join(padded) + "\n"))
    assert [family.plans[0].origin.line for family in loaded(archive)] == [2, 4, 6]


@pytest.mark.parametrize("shape", ["lines", "array"])
def test_one_bad_record_hides_no_other(tmp_path, shape):
    text = COLLECTIONS[shape].replace('"id": "A-101"', '"id": "A-101", "id": "A-101"')
    records, [problem] = imported(tmp_path / "in", text.encode())
    assert records == RECORDS[1:] and "`id` is given twice" in problem


@every_way
def test_page_text(tmp_path, save):
    [clean], _ = imported(tmp_path / "page", PAGE_TEXT.encode())
    assert imported(tmp_path / "page", save("\n" + PAGE_TEXT)) == ([clean], [])


@pytest.mark.parametrize(
    "changes",
    [
        {"\n": "  \n"},
        {" ": "\xa0"},
        {"ROOT CAUSE": "Root cause", "Case contract": "CASE CONTRACT", "Exit 1": "EXIT 1"},
        {"PAGING SAMPLER": "Paging Sampler", "Case digest": "CASE DIGEST"},
        {"Unsuccessful approach": "UNSUCCESSFUL APPROACH", "The failure": "THE FAILURE"},
        {"executionVariant": "execution\nVariant", "fixtureActual": "fixture\tActual"},
    ],
)
def test_page_text_as_copied(tmp_path, changes):
    text = PAGE_TEXT
    for old, new in changes.items():
        text = text.replace(old, new)
    [clean], _ = imported(tmp_path / "page", PAGE_TEXT.encode())
    assert imported(tmp_path / "page", text.encode()) == ([clean], [])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PAGE_TEXT[: PAGE_TEXT.index(SCRIPTS["attempt"]) + 99], "attempt stage is cut off"),
        (PAGE_TEXT.partition("Case digest")[0], "no case digest"),
        (PAGE_TEXT.replace("// size + 1", "// size + 2"), "attempt script does not have"),
        (PAGE_TEXT.replace("2 / The unsuccessful fix", ""), "no heading that names its stage"),
        (PAGE_TEXT * 2, "given twice"),
    ],
    ids=range(5),
)
def test_damaged_page_text(tmp_path, text, words):
    records, [problem] = imported(tmp_path / "page", text.encode())
    assert not records and words in problem


@every_way
def test_settings_members_and_samples(archive, save):
    archive.write("SITE.TOML", save('\nname = "Café"\n[limits]\nseconds = 3\n'))
    site = load_site(archive.content)
    assert (site.name, site.limits.seconds) == ("Café", 3)
    roster = {"format": 1, "secret_name": "ab", "generation": 2, "members": {"Zoë": "00"}}
    archive.write("Members.JSON", save(json.dumps(roster, indent=2, ensure_ascii=False) + "\n"))
    assert msgspec.to_builtins(Roster(archive.content).stored) == roster
    samples = [{"task_id": f"T-{n}", "solution": f"# é\n{FIXED}"} for n in (1, 2)]
    lines = "".join(json.dumps(sample, ensure_ascii=False) + "\n\n" for sample in samples)
    found, problems = read_samples(archive.write("samples.JSONL", save(lines)))
    assert ([sample.data for sample in found], problems) == (samples, [])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('name = "A"\nname = "B"', "site.toml:2: invalid TOML: the key `name` is given twice"),
        ("name = \u201cA\u201d", "left double quotation mark"),
        ('name =\xa0"A"', "no-break space"),
        ("[limits]\nsecond = 1", "site.toml:2: unknown key `second`. Did you mean `seconds`?"),
        ('layout = "small"', 'Write "compact" or "full"|Write "full" or "compact"'),
        ('format = "1"', "not a version number"),
    ],
)
def test_unclear_settings(archive, text, words):
    archive.write("site.toml", text)
    with pytest.raises(ContentError, match=words.replace("?", r"\?")):
        load_site(archive.content)


def test_what_is_not_read_gets_a_warning(archive):
    archive.family()
    for name in ("site.toml", "FA-1.json", "case/a.json", "LICENSE", "cases/pages/notes.rst"):
        archive.write(name, "")
    problems = Scan(archive.content, Site()).problems
    assert all(problem.warning for problem in problems)
    names = [problem.path.rpartition("/")[2] for problem in problems]
    assert names == ["FA-1.json", "case", "site.toml", "notes.rst"]


def test_names_litter_locale_and_zone_move_no_digest(tmp_path):
    clean = Archive(tmp_path / "clean")
    clean.family("café pages", variants=1)
    clean.add_record(foreign_record(variants=1))
    clean.write("cases/XR-0101.fixed.py", FIXED)
    messy = Archive(tmp_path / "Zoë's files", SOURCE_DATE_EPOCH=EPOCH)
    for name, data in tree(clean.content / "cases").items():
        folder, _, file = unicodedata.normalize("NFD", name).rpartition("/")
        messy.write(f"Cases/#1 été/{folder}/{file.upper()}", SAVED["Notepad"](data.decode()))
        for litter in LITTER.split():
            messy.write(f"Cases/#1 été/{folder}/{litter}", b"\0\5\x16\7")
    told = messy.run("build", LC_ALL="C", TZ="Pacific/Kiritimati", PYTHONIOENCODING="ascii").stderr
    assert "warning: this file" not in told
    assert {name: record["sha256"] for name, record in built(messy).items()} == digests(clean)
    assert len(built(messy)) == 2


@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        (b"\x89PNG\r\n\x1a\n", "UTF-8"),
        ("café au lait".encode("latin-1"), "UTF-8"),
        (b"\xef\xbb\xbfcaf\xe9 au lait", "UTF-8"),
        ("café".encode("utf-16")[:-1], "UTF-16"),
        ("café".encode("utf-16-be")[:-1], "UTF-16"),
        (b"\0\0\0\x18ftypmp42", "UTF-32"),
    ],
)
def test_bytes_that_are_not_text_are_refused(data, encoding):
    with pytest.raises(ContentError) as caught:
        decode(data, "case.md")
    [problem] = caught.value.problems
    assert problem.path == "case.md"
    assert problem.cause == f"it is not valid {encoding}, or it is cut off"
