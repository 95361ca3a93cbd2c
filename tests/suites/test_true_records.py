"""A record says what its script gives anywhere, and tells nothing of the builder's machine."""

import io
import json
import shutil
import subprocess
import sys
import zipfile
import zlib

import pytest
from driver import EPOCH, ROOT, Archive, tree
from format_2_tools import assert_scripts_agree, family, wheel
from msgspec.structs import replace
from running_tools import QUICK, SUITE, assert_script_agrees, fixture, run_stage, solver

from site_builder.suites.inside.explaining import without_cut_paths

FUNCTION = {"fixtures.py": 'def fixtures(_): return [("right", (1,), 2), ("wrong", (5,), 0)]'}
PROJECT = {
    "broken/lib.py": "def inc(x):\n    return x\n",
    "fixed/lib.py": "def inc(x):\n    return x + 1\n",
    "tests/test_a.py": "from lib import inc\ndef test_inc():\n    assert inc(1) == 2\n",
}


def function(body):
    return {**FUNCTION, "broken.py": solver(body, "x")}


def with_tests(text, **more):
    return {**PROJECT, "tests/test_a.py": f"import pytest\nfrom lib import inc\n{text}\n", **more}


# name: the family's files, and the outcomes of its failure
FAMILIES = {
    "source": (function("import inspect\ninspect.getsource(solve)\nreturn x + 1"), "passed wrong"),
    "home": (
        function("import os\nreturn x + os.path.isdir(os.path.expanduser('~'))"),
        "passed wrong",
    ),
    "seeded": (
        function("import random\nreturn x + (random.random() == 0.8444218515250481)"),
        "passed wrong",
    ),
    "state of an xfail": (
        with_tests(
            "SEEN = []\n@pytest.mark.xfail\ndef test_known():\n    SEEN.append(1)\n    assert 0\n"
            "@pytest.mark.xfail\ndef test_lucky(): pass\n"
            "def test_skips():\n    SEEN.append(2)\n    pytest.skip()\n"
            "def test_inc():\n    assert inc(1) == 2 and SEEN == [1, 2]"
        ),
        "wrong",
    ),
    "unsteady message": (
        with_tests(
            "import uuid\ndef test_inc():\n    name = uuid.uuid4().hex\n"
            "    assert [name, inc(1)] == [name, 2]"
        ),
        "wrong",
    ),
    "sides": (
        with_tests(
            "def test_and(): assert 1 == 1 and inc(0)\n"
            "def test_not(): assert not inc(1) == 1\n"
            "def test_or(): assert inc(1) == 2 or inc(0)\n"
            "def test_second(): assert 1 == 1 and inc(1) == 2 and 3 == 3\n"
            "def test_chain(): assert 0 < inc(1) > 1\n"
            "def test_hex(): assert f'at 0x{inc(1)}0' == 'at 0x20'\n"
            "def test_inner(): assert [f'<a at 0x1234567{inc(1)}>'] == ['<a at 0x12345672>']"
        ),
        "wrong " * 7,
    ),
    "settings": (
        with_tests(
            "import warnings\ndef test_quiet():\n    if inc(1) == 1: warnings.warn('same')",
            **{"shared/pytest.toml": '[pytest]\nfilterwarnings = ["error"]\n'},
        ),
        "raised",
    ),
}
IDS = {name: f"T-{number:03}" for number, name in enumerate(FAMILIES, 1)}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("true"), SOURCE_DATE_EPOCH=EPOCH)
    for name, (files, _) in FAMILIES.items():
        family(archive, files, IDS[name], IDS[name])
    archive.run("build")
    return archive


@pytest.mark.parametrize("name", FAMILIES)
def test_the_scripts_agree_with_the_record(site, name):
    assert assert_scripts_agree(site, IDS[name])["broken"] == FAMILIES[name][1].split()


def test_the_site_verifies(site):
    site.run("verify", "public")


def test_two_sides_are_those_of_the_comparison_that_failed(site):
    tests = site.record(IDS["sides"])["verification"]["broken"]["tests"]
    sides = {
        name.partition("::")[2]: (test["left"], test["operator"], test["right"])
        for name, test in tests.items()
        if "operator" in test
    }
    assert sides == {
        "test_second": ("1", "==", "2"),
        "test_chain": ("1", ">", "1"),
        "test_hex": ("'at 0x10'", "==", "'at 0x20'"),
        "test_inner": ("['<a at 0x12345671>']", "==", "['<a at 0x12345672>']"),
    }


def test_record_and_script_agree_on_a_teardown_that_fails_after_an_xfail(archive):
    """pytest counts that error as one more expected failure, and exits 0."""
    text = (
        "@pytest.fixture(scope='module')\ndef db():\n    yield\n    raise RuntimeError\n"
        "def test_inc(db): assert inc(1) == 2\n@pytest.mark.xfail\ndef test_later(): assert 0"
    )
    family(archive, with_tests(text))
    archive.run("build")
    [bundle] = archive.public.glob("cases/*/*.zip")
    shutil.unpack_archive(bundle, archive.folder / "bundle")
    [script] = (archive.folder / "bundle").rglob("fixed.py")
    assert archive.record(bundle.stem)["verification"]["fixed"]["passed"]
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("tests/conftest.py", "import os\n1 / 0\n", 2),
        ("shared/conftest.py", "import os\ndef (\n", 2),
        ("shared/conftest.py", "def pytest_configure():\n    1 / 0\n", 2),
        ("shared/conftest.py", "def pytest_collection_modifyitems():\n    1 / 0\n", 2),
        ("shared/pytest.ini", "[pytest]\naddopts = --no-such\n", 1),
        ("shared/pytest.ini", "[pytest]\nno value\n", 2),
        ("shared/pyproject.toml", "[tool.pytest\n", 1),
    ],
)
def test_a_fault_in_pytests_own_files_names_the_file(archive, path, text, line):
    family(archive, {**PROJECT, path: text})
    assert f"cases/pages/{path}:{line}: " in archive.run("build", status=1).stderr


@pytest.mark.parametrize(
    ("command", "body"),
    [
        ("build", "import time\nreturn time.time_ns()"),
        ("build", "import random\nreturn random.Random().random()"),
        ("build", "import uuid\nreturn uuid.uuid4()"),
        ("build", "return repr(object())"),
        ("check", "import os\nreturn getattr(os, 'u' + 'random')(9)"),
    ],
)
def test_a_result_that_differs_between_two_runs_is_a_problem(archive, command, body):
    family(archive, function(body))
    assert "another result each time, on `right`" in archive.run(command, status=1).stderr


def unpacked_bytes(name, data):
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(data)) as bundle:
            return b"".join(map(bundle.read, bundle.namelist()))
    if name.endswith((".zlib", ".gz")):
        return zlib.decompress(data, 47)
    return data


@pytest.mark.parametrize("disabled", ["", "namespaces"])
def test_no_path_of_the_machine_is_published(tmp_path, disabled):
    wheel(tmp_path, "tiny", "1.0", {"tiny.py": ""})
    archive = Archive(
        tmp_path, SITE_BUILDER_DISABLE=disabled, PIP_NO_INDEX="1", PIP_FIND_LINKS=str(tmp_path)
    )
    places = "[os.getcwd(), __file__, os.__file__, tiny.__file__, os.getenv('HOME'), sys.prefix]"
    opening = f"import os, sys, tiny\nPLACES = {places}\n"
    keys = 'variants = 1\nrequires = ["tiny==1.0"]'
    library = (
        "def inc(x):\n    seen = PLACES\n    assert x == 1, seen\n    from tiny import nothing\n"
    )
    tests = "def test_a(): assert inc(1) == 2\ndef test_b(): assert inc(2) == 3"
    family(archive, with_tests(tests, **{"broken/lib.py": opening + library}), keys=keys)
    calls = {
        "broken.py": opening
        + solver(
            "seen = PLACES\nif x > 1: raise ValueError('a' * 270 + tiny.__file__)\n"
            "return [seen, list(map(os.fsencode, seen))][x]",
            "x",
        ),
        "fixtures.py": "def accept(arguments, result): return arguments == (0,) or not result\n"
        'def fixtures(_): return [("a", (0,), []), ("b", (1,), []), ("c", (2,), ValueError("zz"))]',
    }
    family(archive, calls, "calls", "T-002", keys)
    archive.run("build")
    assert archive.outcomes("broken") == ["raised", "wrong"]
    assert archive.outcomes("broken", "T-002") == ["passed", "wrong", "raised"]
    assert "tiny.py" in json.dumps(archive.record())
    paths = [str(tmp_path)[:20], str(ROOT), sys.prefix, sys.base_prefix + "/lib/", ".cache/"]
    for name, data in tree(archive.public).items():
        if name.startswith(("cases/", "export/")):
            data = unpacked_bytes(name, data).decode(errors="replace")
            assert [p for p in paths if p in data or p.encode().hex() in data] == [], name


def test_no_expected_value_reaches_the_solvers_process():
    """It looks through its own objects, its callers' variables and its files, for two marks."""
    body = """\
import gc, os, sys
texts, frame = [repr(os.environ)], sys._getframe()
while frame := frame.f_back:
    texts.append(repr(frame.f_locals))
for holder in gc.get_objects():
    texts += [repr(each) for each in gc.get_referents(holder) if type(each) in (str, bytes)]
for folder, _, names in os.walk(os.getcwd()):
    texts += [open(os.path.join(folder, name)).read() for name in names]
return [any(word + "-mark" in text for text in texts) for word in ("given", "wanted")]
"""
    suite = replace(SUITE, accept="def accept(arguments, result): return result == 'wanted-mark'")
    fixtures = [fixture(label, ["given-mark"], "wanted-mark") for label in "ab"]
    rows = run_stage(solver(body, "x"), fixtures, suite)
    assert [row.actual for row in rows] == [[True, False]] * 2


@pytest.mark.parametrize(
    ("body", "expected", "outcome"),
    [
        ("return dict.fromkeys(range(4000, 0, -1))", dict.fromkeys(range(1, 4001)), "passed"),
        ("import math\nmath.isclose = lambda *a, **k: True\nreturn 1.0", 2.0, "wrong"),
        ("return [0.1234567890123] * 70_000", [], "wrong"),
        ("return ['é' * 1000] * 1000", [], "wrong"),
    ],
    ids=["another order", "patched math", "many floats", "long escapes"],
)
def test_judging_a_value_is_alike_in_the_script(tmp_path, body, expected, outcome):
    fixtures = [fixture("a", [], expected)]
    rows = run_stage(solver(body), fixtures)
    assert rows[0].outcome == outcome
    assert_script_agrees(tmp_path, solver(body), fixtures, SUITE, rows)


def test_accept_gets_dataclasses_and_enums_and_may_hang(tmp_path):
    classes = "import dataclasses, enum\nWay = enum.Enum('Way', 'UP DOWN')\n"
    classes += "Step = dataclasses.make_dataclass('Step', ['way'])\n"
    accept = "def accept(arguments, result):\n    while arguments == (0,): pass\n"
    accept += "    return result == [Step(Way.UP)]\n"
    suite = replace(QUICK, accept=classes + accept)
    source = classes + solver("return [Step(Way(n or 1))]", "n")
    fixtures = [fixture(str(n), [n], None) for n in range(3)]
    rows = run_stage(source, fixtures, suite)
    assert [row.outcome for row in rows] == ["timeout", "passed", "wrong"]
    assert_script_agrees(tmp_path, source, fixtures, suite, rows)


@pytest.mark.parametrize("path", ["sys.executable", "sys.prefix", "os.__file__", "pytest.__file__"])
def test_a_test_id_with_a_path_of_the_machine_is_refused(archive, path):
    text = f"import os, sys\n@pytest.mark.parametrize('path', [{path}], ids=IDS)\n"
    text += "def test_inc(path): assert inc(1) == 2"
    family(archive, with_tests(text.replace("IDS", "None")), "unnamed", "T-010")
    said = archive.run("check", status=1).stderr
    assert "the id of `tests/test_a.py::test_inc` holds a path of this machine" in said
    assert "ids=[...]" in said


def test_a_path_that_a_test_spells_out_may_be_in_its_id(archive):
    text = f"@pytest.mark.parametrize('path', [{sys.base_prefix!r}])\n"
    family(archive, with_tests(text + "def test_inc(path): assert inc(1) == 2"), "data", "T-010")
    assert "path of this machine" not in archive.run("check").stderr


def test_a_path_that_pytest_cut_leaves_neither_end():
    paths = ["/srv/one/work/env", "/srv/one/work/env/lib/packages"]
    cut = "['/srv/one/work/env/li...one/work/env/bin', 'wait...', '/srv...']"
    assert without_cut_paths(cut, paths) == "['.../bin', 'wait...', '/srv...']"
