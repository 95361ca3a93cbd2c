"""Each false claim and each unclear file is one problem that names its file, all in one run."""

import json

import pytest
from driver import ATTEMPT, BODY, BROKEN, FIXED, Archive, foreign_record, tree
from loading_samples import edited, sibling

SYNTAX_ERROR = "def solve(total, size):\n    return (\n"
RIGHT_ON_TWO = (
    "def solve(total, size):\n    return -(-total // size) if total > 19 or not size else 0\n"
)


def fixtures(rows):
    return f"def fixtures(variant):\n    return {rows}\n"


# name: what is changed in a sound family, the place that the problem names, and its words
FAMILIES = {
    "broken-passes": ({"broken": RIGHT_ON_TWO}, "broken.py:1", "every fixture of variant 2 "),
    "attempt-passes": ({"attempt": RIGHT_ON_TWO}, "attempt.py:1", "every fixture of variant 2 "),
    "attempt-same": ({"attempt": BROKEN + "\n"}, "attempt.py:1", "same as broken"),
    "fixed-fails": ({"fixed": RIGHT_ON_TWO}, "fixed.py:1", "`one over`: expected 2, got 0"),
    "fixed-float": ({"fixed": FIXED.replace("1 if", "1.0 if")}, "fixed.py:1", "got 2.0"),
    "syntax": ({"broken": SYNTAX_ERROR}, "broken.py:2", "syntax error"),
    "import": ({"attempt": "import no_such\n" + ATTEMPT}, "attempt.py:1", "no_such"),
    "late-import": ({"broken": "def solve(a, b):\n    import no_such\n"}, "broken.py:2", "no_such"),
    "no-solve": ({"broken": "def answer(a, b):\n    pass\n"}, "broken.py:1", "solve"),
    "arity": ({"broken": "def solve(a):\n    pass\n"}, "broken.py:1", "cannot be run"),
    "no-fixtures": ({"fixtures": fixtures("[]")}, "fixtures.py:1", "no fixtures"),
    "object": ({"fixtures": fixtures("[('a', (1, 1), object())]")}, "fixtures.py:1", "object"),
    "many": ({"fixtures": fixtures("[('a', (1, 1), 1)] * 1001")}, "fixtures.py:1", "of 1,000"),
    "large": ({"fixtures": fixtures("[('a', (), 'x' * 2**21)]")}, "fixtures.py:1", "1 MiB"),
    "variants": ({"variants": 101}, "case.md:5", "<= 100"),
    "path-id": ({"id": "../T-1"}, "case.md:2", "not a plain name"),
    "overlap": ({"id": "t-0011"}, "case.md:1", "also claimed by content/cases/sound/case.md"),
    "own-id": ({"id": "U-1", "keys": 'more_ids = ["U-01"]'}, "case.md:6", "repeats an id"),
    "unknown": ({"keys": "tolerence = 0.1"}, "case.md:6", "Did you mean `tolerance`?"),
    "choice": ({"keys": 'repair = "held"'}, "case.md:6", '"public" or "members"'),
    "one-tag": ({"keys": 'tags = "paging"'}, "case.md:6", "Write a list"),
    "twice": ({"keys": 'title = "Again"'}, "case.md:6", "`title` is given twice"),
    "newer": ({"keys": "format = 4"}, "case.md:6", "Upgrade"),
    "section": ({"body": BODY + "## Limitation\n"}, "case.md:25", "`Limitations`?"),
    "no-contract": ({"body": "Text.\n## Root cause\nText.\n"}, "case.md:1", "Contract"),
    "empty": ({"attempt": ""}, "attempt.py:1", "empty"),
    "missing": ({"broken": None}, "broken.py:1", "missing"),
    "misspelt": ({"attempt": None, "atempt": ATTEMPT}, "atempt.py:1", "`attempt.py`?"),
    "ansi": ({"repair": "Café".encode("cp1252")}, "repair.md:1", "Save it as UTF-8"),
}


def claiming(**claim):
    return lambda record: {**record, "verification": {"broken": claim}}


def replacing(old, new, *stages):
    return lambda record: edited(record, old, new, stages or ("broken",))


def tampered(record):
    record["implementations"]["broken"]["source"] += "# edited\n"
    return record


RECORDS = {
    "digest": (tampered, "not that of its source"),
    "actual": (claiming(observations=[{"actual": 7}, {}]), "the record has 7, and the run gives 1"),
    "true-for-one": (claiming(observations=[{"actual": True}, {}]), "not as recorded"),
    "count": (claiming(observations=[{}]), "1 observations are recorded, and it makes 2"),
    "exit": (claiming(exit_code=0), "exit code 0 is recorded"),
    "verdict": (claiming(passed=True), "opposite"),
    "no-script": (lambda record: {**record, "verification": {"fixed": {}}}, "warning: `verif"),
    "silent": (replacing("print(", "("), "prints no observations"),
    "exits-0": (replacing("else 1)", "else 0)"), "exits 0, which its own observations"),
    "passes": (replacing(BROKEN, RIGHT_ON_TWO.replace("else 0", "else 1")), "every fixture"),
    "same": (replacing(ATTEMPT, BROKEN, "attempt"), "same as broken"),
    "syntax": (replacing(BROKEN, SYNTAX_ERROR), "syntax error"),
    "leading-zero": (replacing("N = 1", "N = 01"), "syntax error"),
    "n-zero": (replacing("N = 1", "N = 0"), "`N = 0` does not fit"),
    "import": (replacing("import json", "import json, no_such"), "no_such"),
    "no-solve": (replacing("def solve", "def answer"), "no `solve`"),
    "raises": (replacing("total // size", "total // (total - 21)"), "ZeroDivisionError"),
    "unknown": (lambda record: {**record, "relevence": "x"}, "Did you mean `relevance`?"),
    "path-id": (lambda record: {**record, "id": "a/b-1"}, "not a plain name"),
    "newer": (lambda record: {**record, "format": 4}, "Upgrade"),
    "surrogate": (lambda record: {**record, "abstract": "\ud800"}, "lone surrogate"),
}
RECORD = json.dumps(foreign_record("Q-1"))
FILES = {
    "empty.json": ("", "empty"),
    "no-records.json": ("[]", "empty"),
    "cut.json": (RECORD[:300], "cut off"),
    "cut-array.json": ("[", "cut off"),
    "twice.json": (RECORD[:-1] + ', "title": "Again"}', "`title` is given twice"),
    "numbers.json": ("[1,\n2,\n3]", "not a case record"),
    "other.json": ('{"name": 1}', "not a case record"),
    "Q-77.fixed.py": (FIXED, "no record beside it"),
    "yaml/case.md": ("---\nid: Y-1  # first\n---\n", "is YAML. Put it between +++ lines"),
    "cut/case.md": ('+++\nid = "Y-1"\n', "cut off"),
}


@pytest.fixture(scope="module")
def refused(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("claims"))
    archive.family("sound", "T-010")
    archive.run("build")
    archive.before = tree(archive.public)
    for number, (name, (changes, _, _)) in enumerate(FAMILIES.items(), 2):
        archive.family(name, **{"id": f"T-{number}00", "generate": None, **changes})
    for number, (name, (change, _)) in enumerate(RECORDS.items(), 1):
        record = change(foreign_record(f"R-{number}01", variants=2))
        archive.write(f"cases/records/{name}.json", json.dumps(record))
    for name in ("yaml", "cut"):
        archive.family(f"files/{name}")
    for name, (text, _) in FILES.items():
        archive.write(f"cases/files/{name}", text)
    archive.write("cases/orphan/broken.py", BROKEN)
    archive.write("site.tml", 'name = "Unread"')
    archive.add_record(foreign_record("S-1"))
    archive.add_record(sibling("S-1", "S-2", 2, family="another"))
    archive.add_record(foreign_record("V-1"))
    archive.add_record({**sibling("V-1", "V-2", 3), "variant": 2})
    archive.add_record(foreign_record("W-1", variants=1))
    archive.write("cases/W-1.fixed.py", FIXED + "def check(size):\n    pass\n")
    two = edited(foreign_record("X-1"), "print(", "(", ["broken"])
    archive.add_record(edited(two, "import json", "import no_such", ["attempt"]))
    (archive.folder / "outside.json").write_text(RECORD)
    (archive.content / "cases/link.json").symlink_to(archive.folder / "outside.json")
    archive.told = "\n" + archive.run("build", status=1).stderr
    return archive


def problems(archive, start):
    found = archive.told.split("\ncontent/")
    return [problem for problem in found if problem.startswith(start)]


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family(refused, name):
    _, place, words = FAMILIES[name]
    [problem] = problems(refused, f"cases/{name}/")
    assert problem.startswith(f"cases/{name}/{place}: ") and words in problem


@pytest.mark.parametrize("name", RECORDS)
def test_a_record(refused, name):
    [problem] = problems(refused, f"cases/records/{name}.json:1: ")
    assert RECORDS[name][1] in problem


@pytest.mark.parametrize(
    ("path", "words"),
    [
        *((f"cases/files/{name}", words) for name, (_, words) in FILES.items()),
        ("cases/orphan", "no case.md"),
        ("cases/link.json", "leaves content"),
        ("site.tml", "Did you mean `site.toml`?"),
        ("cases/S-2.json", "also claimed by content/cases/S-1.json"),
        ("cases/V-2.json", "`N = 3` does not fit"),
        ("cases/W-1.fixed.py:4", "defines `check`"),
    ],
)
def test_a_file(refused, path, words):
    [problem] = problems(refused, f"{path}:")
    assert " ".join(words.split()) in " ".join(problem.split())


def test_a_silent_script_hides_no_other_stage(refused):
    broken, attempt = problems(refused, "cases/X-1.json")
    assert "broken script of X-1" in broken and "no_such" in attempt


def test_the_previous_site_stays(refused):
    assert tree(refused.public) == refused.before


def test_every_wrong_key_is_named_at_once(archive):
    archive.family()
    archive.write("cases/pages/case.md", f'+++\ntitel = "A"\nvariants = "2"\ndate = 3\n+++\n{BODY}')
    told = archive.run("check", status=1).stderr
    for words in ("`titel`", "missing key `id`", "missing key `category`", "`variants`", "`date`"):
        assert words in told
    assert "missing key `title`" not in told


def test_names_that_differ_only_in_case(archive):
    folder = archive.family()
    if (folder / "BROKEN.py").exists():
        pytest.skip("this file system cannot hold both names")
    archive.write("cases/pages/Broken.py", BROKEN)
    assert "only in letter case" in archive.run("check", status=1).stderr
