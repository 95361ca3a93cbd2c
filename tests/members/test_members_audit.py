"""Planted leaks are found in every form, and public text raises no alarm."""

import ast
import base64
import bz2
import gzip
import html
import io
import json
import lzma
import re
import tarfile
import zipfile
import zlib
from pathlib import Path
from urllib.parse import quote, quote_plus

import pluggy
import pytest
from driver import BODY, BROKEN, FIXED, FIXTURES, GENERATE, REPAIR, SECRET, tree

from site_builder.content.scan import Scan
from site_builder.members.audit import FamilyFile, held_snippets, leaks
from site_builder.members.finder import Finder
from site_builder.members.roster import KEYRING_PATH, open_keyring
from site_builder.model import Site
from site_builder.render.code import highlighted
from site_builder.render.records import zipped

HELD = 'repair = "members"'
LINE = FIXED.splitlines()[1].strip()


def tarred(data):
    buffer, entry = io.BytesIO(), tarfile.TarInfo("notes")
    entry.size = len(data)
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


FORMS = {
    "plain": str.encode,
    "tabs and CRLF": lambda text: text.replace(" ", "\t").replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "JSON in JSON": lambda text: json.dumps(json.dumps(text)).encode(),
    "JSON escapes": lambda text: "".join(f"\\u{ord(c):04x}" for c in text).encode(),
    "hex escapes": lambda text: "".join(f"\\x{ord(c):02x}" for c in text).encode(),
    "entities": lambda text: "".join(f"&#{ord(c)};" for c in text).encode(),
    "attribute": lambda text: f'<p title="{html.escape(text)}"></p>'.encode(),
    "highlighted": lambda text: highlighted("fixed.py", text).encode(),
    "URL": lambda text: quote(text).encode(),
    "query": lambda text: quote_plus(text).encode(),
    "hex": lambda text: text.encode().hex().encode(),
    "data URL": lambda text: b"data:text/plain;base64," + base64.b64encode(text.encode()),
    "wrapped base64": lambda text: base64.encodebytes(b"?" * 40 + text.encode()),
    "base64 in a path": lambda text: b"/view/" + base64.urlsafe_b64encode(text.encode()),
    "second gzip stream": lambda text: gzip.compress(b"first") + gzip.compress(text.encode()),
    "zlib": lambda text: zlib.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
    "tar": lambda text: tarred(text.encode()),
    "zip in a zip": lambda text: zipped({"a.zip": zipped({"b": text.encode()})}),
    "zip behind an image": lambda text: b"\x89PNG\r\n" + zipped({"b": text.encode()}),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_finder_sees_through(form):
    files = {"fixed.py": FIXED, "generate.py": GENERATE, "repair.md": REPAIR}
    snippets = {}
    for name, text in files.items():
        snippets |= FamilyFile(name, name, text).snippets()
    finder = Finder(snippets)
    for text, place in [(LINE, "fixed.py:2"), (GENERATE, "generate.py:2"), (REPAIR, "repair.md:1")]:
        assert place in {snippets[hit] for hit in finder.found_in(FORMS[form](text + "\n"))}
    assert not finder.found_in(FORMS[form](BODY + FIXTURES))


def test_the_finder_misses_no_length_or_position():
    for length in range(11, 40):
        snippet = bytes(range(130, 130 + length))
        for before in range(9):
            assert Finder([snippet]).found_in(b"-" * before + snippet) == {snippet}


@pytest.mark.parametrize("start", [b"\xfd7zXZ\0", b"BZh", b"\x1f\x8b", b"x^", b"PK\3\4", b"PK\5\6"])
def test_a_damaged_archive_is_still_read_as_it_is(start):
    assert Finder([b"divmod(total,size)"]).found_in(start + b" " + base64.b64encode(LINE.encode()))


def test_planted_leaks_fail_the_build_and_leave_the_site_as_it_was(archive):
    archive.env["SITE_BUILDER_SECRET"] = SECRET
    archive.family(keys=HELD, variants=1)
    archive.run("build")
    before = tree(archive.public)
    override = '{%% extends "default/case.html" %%}{%% block related %%}<!-- %s -->{%% endblock %%}'
    archive.write("../templates/case.html", override % LINE)
    archive.write("../templates/assets/custom.css", f"/* {GENERATE} */")
    archive.write("pages/about.md", f"# About\n\n{REPAIR.replace('whole', '_whole_')}")
    archive.write("static/backup.tar.gz", tarred(FIXED.encode()))
    errors = archive.run("build", status=1).stderr
    leaking = {line.split(":")[0] for line in errors.splitlines() if "would leak" in line}
    planted = {"cases/T-001/index.html", "assets/custom.css", "about/index.html", "backup.tar.gz"}
    assert leaking == planted
    assert "from a held file of content/cases/pages." in errors
    assert "fixed.py" not in errors
    assert "leftover" not in errors
    assert tree(archive.public) == before
    assert "would leak" in archive.run("check", status=1).stderr
    told = archive.run("check", "--show-held", status=1).stderr
    assert "from content/cases/pages/fixed.py:2" in told


def test_held_out_fixtures_are_found_as_score_py_lists_them(archive):
    archive.env["SITE_BUILDER_SECRET"] = SECRET
    short_and_long = "def generate(rng):\n    return rng.choice([70, 71, 10**60 + 1]), 10\n"
    archive.family(keys=HELD, variants=1, generate=short_and_long)
    code = archive.run("members", "invite", "reader").stdout.splitlines()[-1]
    archive.run("build")
    key = open_keyring((archive.public / KEYRING_PATH).read_bytes(), code)
    path = "cases/T-001/bundle.sealed"
    bundle = zipfile.ZipFile(io.BytesIO(key.open(path, (archive.public / path).read_bytes())))
    script = bundle.read("score.py").decode()
    rows = [
        ast.get_source_segment(script, node)
        for node in ast.walk(ast.parse(script))
        if isinstance(node, ast.Tuple) and ast.unparse(node).startswith("('held-out ")
    ]
    assert sorted("\n" in row for row in rows) == [False, False, True]  # the long one is wrapped
    planted = {f"row-{number}.txt": row for number, row in enumerate(rows)}
    for name, row in planted.items():
        archive.write(f"static/{name}", row)
    errors = archive.run("build", status=1).stderr.splitlines()
    assert {line.split(":")[0] for line in errors if "would leak" in line} == set(planted)


def test_a_file_that_passed_is_read_again_when_its_text_becomes_held(archive):
    archive.family(keys=HELD, variants=1, repair=None)
    archive.write("static/notes.txt", REPAIR)
    archive.run("build")
    archive.write("cases/pages/repair.md", REPAIR)
    assert "notes.txt:1: it would leak" in archive.run("build", status=1).stderr


def test_text_that_is_public_anyway_is_no_hit(archive):
    fixed = (
        FIXED + 'NAMES = [\n    "a label that is computed",\n]\nimportant = "in another family"\n'
    )
    archive.family(
        keys=HELD,
        variants=1,
        fixed=fixed,
        fixtures=FIXTURES.replace('"one over"', '"a label that " + "is computed"'),
        body=f"{BODY}\nElsewhere, `important = 'in another family'` is set.",
    )
    other = f'{BROKEN}important = "in another family"\n'
    archive.family("open", "U-001", variants=1, broken=other, generate=None, repair=None)
    archive.write("static/notes.txt", FIXED)  # the open family has the same repair
    archive.run("build", SITE_BUILDER_SECRET=SECRET)


def test_a_family_that_does_not_load_is_still_held(archive):
    archive.family(keys=HELD, body="No sections.")
    sources = Scan(archive.content, Site()).sources
    finder = Finder(held_snippets([], Site(), None, left_out=sources))
    assert finder.found_in(LINE.encode())
    assert not finder.found_in(BROKEN.encode())


REPAIRED = "def inc(x):\n    one_more = 1\n    checked = int(x)\n    return checked + one_more\n"
SETTINGS = "[retry]\nlongest_wait = 45\n"
UNSEEN = "from lib import inc\ndef test_below_zero():\n    assert inc(-1000) == -999\n"
HELPER = "def pytest_configure(config):\n    config.addinivalue_line('markers', 'slow: x')\n"
PROJECT = {
    "broken/lib.py": "def inc(x):\n    return x\n",
    "fixed/lib.py": REPAIRED,
    "fixed/conf/retry.ini": SETTINGS,
    "tests/test_a.py": "from lib import inc\ndef test_inc():\n    assert inc(1) == 2\n",
    "held-out/test_b.py": UNSEEN,
    "held-out/rows.csv": "given,wanted,remark\n-1000,-999,far below\n",
}
NO_FILES = dict.fromkeys(["broken", "attempt", "fixed", "fixtures", "generate"])


def project(archive, prose="", files=None):
    archive.write("site.toml", "format = 2\n")
    archive.family(keys=HELD, variants=1, body=f"{BODY}\n{prose}\n", **NO_FILES)
    for name, text in (PROJECT | (files or {})).items():
        archive.write(f"cases/pages/{name}", text)


@pytest.mark.parametrize(
    "prose",
    [
        f"```python\n{REPAIRED}```",
        "It ends in `return checked + one_more`.",
        "Set `longest_wait = 45`.",
        "    assert inc(-1000) == -999",
        "Try -1000,-999,far below.",
        REPAIR,
    ],
    ids=["code", "one line", "settings", "held-out test", "held-out data", "note"],
)
def test_held_text_in_the_write_up_is_a_leak(archive, prose):
    project(archive, prose)
    assert "cases/T-001/index.html:1: it would leak" in archive.run("build", status=1).stderr
    assert not archive.public.exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("shared/reference.py", REPAIRED),
        ("shared/old/lib.py", REPAIRED),
        ("broken/answer.py", REPAIRED),
        ("tests/oracle.py", REPAIRED.replace("def inc", "def oracle")),
        ("shared/later.py", "".join(f"# {line}\n" for line in REPAIRED.splitlines())),
        ("shared/README.md", "Use `return checked + one_more`.\n"),
        ("shared/fix.patch", "-    return x\n+    return checked + one_more\n"),
        ("shared/example.ini", SETTINGS),
        ("shared/unused.py", UNSEEN),
        ("broken.md", "It lacks `return checked + one_more`.\n"),
    ],
    ids=lambda value: value[:20],
)
def test_a_copy_among_the_public_files_is_a_leak(archive, name, text):
    project(archive, files={name: text})
    assert "would leak" in archive.run("build", status=1).stderr
    assert not archive.public.exists()


def leaking(archive, published):
    """Which of these files the audit would refuse. Nothing is run."""
    snippets = held_snippets([], Site(), None, left_out=Scan(archive.content, Site()).sources)
    return [problem.path for problem in leaks(snippets, published.items())]


STEPS = [f"    step_{n} = checked(x) + {n}\n" for n in range(12)]
UNCHANGED = "".join(f"SETTING_{n} = {n} + 1000\n" for n in range(40))
LONG = {
    "broken/lib.py": f"{UNCHANGED}def inc(x):\n    return x\n",
    "fixed/lib.py": f"{UNCHANGED}def inc(x):\n{''.join(STEPS)}    return x + 1\n",
}


@pytest.mark.parametrize(
    ("name", "lines", "is_leak"),
    [
        ("shared/other.py", STEPS[:9], True),
        ("shared/other.py", STEPS[:3], False),  # a real fix may repeat its project's idiom
        ("tests/oracle.py", STEPS[:3], True),
        ("tests/oracle.py", STEPS[:2], False),
        ("attempt/lib.py", STEPS, False),
        ("attempt/lib.py", [f"#{line}" for line in STEPS[:9]], True),
    ],
)
def test_a_paste_of_a_part_of_the_repair_is_a_leak(archive, name, lines, is_leak):
    text = f"def inc(x):\n{''.join(lines)}    return 0\n"
    project(archive, files=LONG | {name: text})
    assert leaking(archive, {name: text.encode()}) == [name] * is_leak


def test_a_package_may_have_lines_of_the_repair_but_not_most_of_it(archive):
    project(archive, files=LONG)
    sources = {"earlier": LONG["broken/lib.py"] + STEPS[0], "later": LONG["fixed/lib.py"]}
    packages = {
        f"assets/packages/{name}.zip": zipped({"elsewhere/lib.py": text.encode()})
        for name, text in sources.items()
    }
    assert leaking(archive, packages) == ["assets/packages/later.zip"]


def test_a_build_reads_the_packages_that_it_publishes(archive):
    helpers = Path(pluggy.__file__).with_name("_tracing.py").read_text()  # pytest needs pluggy
    project(archive, files={"fixed/helpers.py": helpers})
    said = archive.run("build", status=1).stderr
    assert re.search(r"assets/packages/pluggy-\S+: it would leak", said)


def test_binary_files_and_controls_are_held_too(archive):
    header, control = b"\x89PNG\0" + bytes(range(128, 200)) + b"\n", UNSEEN.replace("1000", "77")
    held = {
        "fixed/table.png": header + b"mended",
        "fixed/wide.txt": "the_limit = 45 seconds\n".encode("utf-16"),
        "fixed/nul.js": b"const between = '\0';\nconst longest = 45;\n",
        "held-out/controls/tests/test_c.py": control.encode(),
    }
    listed = {"held-out/controls.toml": 'tests = ["tests/test_c.py::test_below_zero"]'}
    project(archive, files=held | listed)
    quotations = {"a.html": b"the_limit = 45 seconds", "b.html": b"const longest = 45;"}
    harmless = {"logo.png": header + b"another", "c.html": control.splitlines()[-1].encode()}
    assert leaking(archive, held | quotations | harmless) == [*held, *quotations]


def test_an_export_is_audited_too(archive):
    project(archive)
    archive.run("export", "--out", "export")
    before = tree(archive.folder / "export")
    archive.write("cases/pages/shared/reference.py", REPAIRED)
    assert (
        "tasks.jsonl:1: it would leak" in archive.run("export", "--out", "export", status=1).stderr
    )
    assert tree(archive.folder / "export") == before
    archive.run("export", "--out", "export", "--include-held")


def test_another_familys_write_up_may_not_quote_a_held_repair(archive):
    project(archive)
    archive.family("open", "U-001", variants=1, body=f"{BODY}\n```\n{REPAIRED}```\n")
    assert "cases/U-001/index.html:1: it would leak" in archive.run("build", status=1).stderr


def test_public_code_keeps_the_lines_that_it_has_in_its_own_right(archive):
    moved = "def describe(number):\n    return f'the number {number}'\n"
    files = {
        "shared/other.py": "def dec(x):\n    checked = int(x)\n    return checked - 1\n",
        "attempt/lib.py": "def inc(x):\n    return x + 2\n",
        "attempt/conf/retry.ini": SETTINGS,  # half of the repair
        "broken/old_name.py": moved,
        "fixed/new_name.py": moved,
        "tests/conftest.py": HELPER,
        "held-out/conftest.py": HELPER,
        "tests/rows.csv": "given,wanted,remark\n1,2,an ordinary one\n",
    }
    project(archive, "Both `checked = int(x)` and `longest_wait = 45` are harmless.", files)
    archive.run("build", SITE_BUILDER_SECRET=SECRET)
    assert "longest_wait = 45" in archive.page()


def test_the_contract_may_state_the_form_of_the_generators_inputs(archive):
    form = "(rng.randrange(1000), size)"
    generate = f"def generate(rng):\n    size = rng.randrange(1, 9)\n    return (\n{form}\n)\n"
    for quoted, status in ((form, 0), ("size = rng.randrange(1, 9)", 1)):
        body = BODY.replace("Return how many", f"Given `{quoted}`, return how many")
        archive.family(keys=HELD, variants=1, generate=generate, body=body)
        assert ("would leak" in archive.run("build", status=status).stderr) == bool(status)
