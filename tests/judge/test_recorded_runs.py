"""What a trace says of a run, where it marks the bug, and that `verify` holds a site to both."""

import json
import re
import shutil
import zlib

import pytest
from driver import EPOCH, SECRET, Archive, tree

from site_builder.content.source import Part
from site_builder.judge.recorded_values import difference
from site_builder.judge.traces import family_traces
from site_builder.model import Site
from site_builder.pipeline import examine
from site_builder.work.cache import ResultCache

CASE = b'+++\nid = "T-001"\ntitle = "A"\ncategory = "B"\nvariants = 1\n+++\nIt fails.\n\n'
CASE += b"## Root cause\n\nA slip.\n\n## Contract\n\nBe right.\n"


def traced(broken, fixed, arguments="(3,)", expected="3"):
    """The broken run and the repair's."""
    fixtures = f"def fixtures(variant):\n    return [('only', {arguments}, {expected})]\n"
    files = {"broken.py": broken, "fixed.py": fixed, "fixtures.py": fixtures}
    parts = [Part(name, f"a/{name}", 1, text.encode()) for name, text in files.items()]
    site = Site(limits=type(Site().limits)(seconds=0.3))
    examined = examine([Part("case.md", "a/case.md", 1, CASE), *parts], site, ResultCache())
    stages = family_traces(examined.cases, ResultCache())["T-001"]["stages"]
    return stages["broken"], stages["fixed"]


def marked(run, key="bug"):
    [step] = [step for step in run["steps"] if key in step]
    return step


def summary(run):
    return "`".join(marked(run)["bug"]["summary"])


IDENTITY = "def solve(n):\n    return n\n"
COUNT = """\
def double(x):
    return 2 * x

def solve(n):
    seen = []
    for i in range(10):
        if i <= n:
            seen.append(double(i))
    return len(seen)
"""


def test_each_step_has_its_line_and_what_it_changed():
    broken, fixed = traced(COUNT, COUNT.replace("<=", "<"))
    steps = [{k: v for k, v in step.items() if k != "frame"} for step in broken["steps"]]
    assert steps[:8] == [
        {"line": 4, "set": {"n": "3"}, "call": "solve"},
        {"line": 5, "set": {"seen": "[]"}},
        {"line": 6, "set": {"i": "0"}},
        {"line": 7},
        {"line": 8},
        {"line": 1, "depth": 1, "set": {"x": "0"}, "call": "double"},
        {"line": 2, "depth": 1, "return": "0"},
        {"line": 8, "set": {"seen": "[0]"}},
    ]
    fails = {"seen": True, "variables": ["seen"]}
    assert (steps[-1], broken["end"]) == ({"line": 9, "return": "4", "fails": fails}, "")
    for run in (broken, fixed):  # not at the first three times that the changed line runs
        at = run["steps"].index(marked(run))
        assert (run["steps"][at - 1], marked(run)["line"]) == ({"line": 6, "set": {"i": "3"}}, 7)
    assert (
        summary(broken)
        == "As a result, `seen` is `[0, 2, 4, 6]`, where the repair has `[0, 2, 4]`."
    )
    assert [marked(run)["bug"]["says"] for run in (broken, fixed)] == [
        ["It finds the condition of line 7 true and goes on to line 8."],
        ["It finds the condition of line 7 false and goes on to line 6."],
    ]


def test_a_difference_that_the_result_does_not_come_of_is_passed_over():
    source = """\
def solve(n):
    unused = {}
    pass
    rows = [{{"id": 1, "size": n {}}}]
    size = rows[0]["size"]
    return size
"""
    broken, _ = traced(source.format("1", "+ 1"), source.format("2", "+ 0"))
    assert summary(broken) == "As a result, `rows[0]['size']` is `4`, where the repair has `3`."
    assert (marked(broken)["line"], marked(broken)["bug"]["variables"]) == (4, ["rows", "n"])


def test_a_changed_constant_is_shown_with_the_step_that_uses_it():
    source = "RATE = {}\ndef solve(n):\n    return n * RATE\n"
    broken, _ = traced(source.format(2), source.format(1))
    assert marked(broken)["bug"]["lines"] == [("solver.py", 1), ("solver.py", 3)]


def test_where_no_recorded_value_connects_them_the_mark_claims_less():
    source = """\
import io
def solve(n):
    file = io.StringIO()
    file.write("abc")
{}    text = file.read()
    return len(text)
"""
    broken, fixed = traced(source.format(""), source.format("    file.seek(0)\n"))
    assert (marked(broken)["line"], marked(fixed)["line"]) == (4, 5)
    assert not marked(broken)["bug"]["traced"]
    assert summary(broken) == "Later, `text` is `''`, where the repair has `'abc'`."


def test_two_sides_do_not_say_the_same():
    source = """\
def solve(n):
    kept = [n]
    def load():
        return {}
    load().append(0)
    return sum(load()) + len(load()) - 1
"""
    broken, fixed = traced(source.format("kept"), source.format("list(kept)"))
    assert marked(broken)["line"] == 4
    assert marked(broken)["bug"]["says"] == marked(fixed)["bug"]["says"] == [""]
    assert "run different code here" in summary(broken)


def test_where_the_recordings_do_not_tell_only_the_failure_is_marked():
    source = "import time\ndef solve(n):\n    time.time()\n    return n + {}\n"
    broken, fixed = traced(source.format(1), source.format(0))
    assert not any("bug" in step for step in broken["steps"] + fixed["steps"])
    assert marked(broken, "fails") == {"line": 3, "fails": {"seen": False, "variables": []}}


def test_a_coroutine_is_followed_after_a_swallowed_cancellation_and_not_while_it_idles():
    source = """\
import asyncio
async def stubborn():
    try:
        await asyncio.Event().wait()
    except asyncio.CancelledError:
        pass
async def worker():
    await stubborn()
    return 2
async def spin():
    task = asyncio.create_task(worker())
    await asyncio.sleep(0)
    task.cancel()
    await Turns()
    return await task
class Turns:
    def __await__(self):
        return iter([None] * 500)
def solve(n):
    return asyncio.run(spin())
"""
    steps = traced(source, IDENTITY)[0]["steps"]
    at = steps.index({"line": 9, "depth": 1, "return": "2"})
    assert (steps[at - 1]["line"], steps[at - 1]["call"]) == (8, "worker")
    assert len(steps) < 40 and not any("number" in step for step in steps)


@pytest.mark.parametrize(
    ("ours", "theirs", "found"),
    [
        ("Hold(a=1)", "Hold(a=1, kept=[])", None),
        ("[7]", "[(0, 7)]", None),
        ("defaultdict({'a': [1]})", "defaultdict({'a': [1], 'b': []})", None),
        ("Box(rows=[1, …, 8, 9])", "Box(rows=[1, …, 7, 9])", (".rows[-2]", "8", "7")),
        ("{'a, b: c': (1,)}", "{'a, b: c': (None,)}", ("['a, b: c'][0]", "1", "None")),
        ("[1]", "[1, 2]", ("", "[1]", "[1, 2]")),
    ],
)
def test_a_value_in_another_form_is_not_a_wrong_one(ours, theirs, found):
    assert difference(ours, theirs) == found


def test_a_long_run_keeps_its_start_its_end_and_the_bug():
    loop = "def solve(n):\n    total = 0\n    for i in range(n):\n"
    loop += "        total += {}\n    return total\n"
    broken, _ = traced(loop.format("1 + (i == 300)"), loop.format(1), "(600,)", "600")
    assert len(broken["steps"]) < 300
    assert marked(broken)["set"] == {"total": "302"}
    resumed = next(step for step in broken["steps"] if "number" in step)
    assert int(resumed["frame"]["variables"]["total"]) == (resumed["number"] - 3) // 2
    assert broken["steps"][-1]["return"] == "601"

    broken, _ = traced(loop.format("1 + (i == 9000)"), loop.format(1), "(20000,)", "20000")
    last = broken["steps"][-1]
    assert (broken["end"], last["number"], last["return"]) == ("skipped", None, "20001")
    assert not any("bug" in step for step in broken["steps"])


@pytest.mark.parametrize(
    ("body", "end", "line"),
    [
        ("while True:\n        n += 1", "long", None),
        ("import re\n    re.match('(a+)+$', 'a' * 50 + 'b')", "stuck", 3),
        ("import os\n    os._exit(3)", "died", 3),
        ("import time\n    now = time.time()\n    return 0", "unsteady", 3),
        ("import uuid\n    name = uuid.uuid4()\n    return 0", "unsteady", 3),
        ("import random\n    n = random.Random().random()\n    return 0", "unsteady", 3),
        ("import random\n    n = random.Random(1).random() + random.random()\n    return 0", "", 4),
        ("return solve(n + 1)", "long", None),
    ],
)
def test_a_run_that_cannot_be_followed_to_its_end_says_why(body, end, line):
    broken, _ = traced(f"def solve(n):\n    {body}\n", IDENTITY)
    assert broken["end"] == end
    assert line in (None, broken["steps"][-1]["line"])
    assert len(json.dumps(broken)) < 20_000


def test_values_show_no_address_and_run_no_case_code():
    source = """\
import collections
calls = 0
class Box:
    def __init__(self):
        self.items = {"b", "a"}
    def __repr__(self):
        raise SystemExit
def numbers():
    yield 1
def solve(n):
    global calls
    calls += 1
    box, plain, queue, long = Box(), object(), collections.deque([1]), list(range(10_000))
    text = f"{plain}\\u202e\\ud800"
    for n in numbers():
        pass
    return int("x")
"""
    steps = traced(source, IDENTITY)[0]["steps"]
    values = {name: text for step in steps for name, text in step.get("set", {}).items()}
    assert re.fullmatch(r"\[0, 1, .*, …, .*, 9999\]", values.pop("long"))
    assert values == {
        "n": "1",
        "calls": "1",
        "self.items": "{'a', 'b'}",
        "box": "Box(items={'a', 'b'})",
        "plain": "<object>",
        "queue": "deque([1])",
        "text": "'<object object>\\u202e\\ud800'",
    }
    assert [step["yield"] for step in steps if "yield" in step] == ["1"]
    assert [step["raise"][:11] for step in steps if "raise" in step] == ["ValueError("]


@pytest.mark.parametrize("disabled", ["", "namespaces"])
def test_no_path_of_the_machine_is_shown_even_where_a_value_is_cut(monkeypatch, disabled):
    monkeypatch.setenv("SITE_BUILDER_DISABLE", disabled)
    source = """\
import os, re, tempfile
def show(value):
    return None
def solve(n):
    for kind in range(3):
        path = [os.getcwd() + "/a", os.__file__, os.path.expanduser("~/a")][kind]
        long = "x" * 90 + " " + path + " " + "y" * 200
        texts = [f"file://{path}", f"a\\n{path}"]
        for value in ({0: long}, long.encode(), texts, re.compile(long)):
            show(value)
        show(re.match(".*", "x" * 38 + " " + path + " " * 9))
    show(f"in {os.getcwd()}.")
"""
    steps = traced(source, IDENTITY)[0]["steps"]
    shown = [step["set"]["value"] for step in steps if step.get("call") == "show"]
    assert len(shown) == 16
    for first, alias in ((0, "./a"), (5, "<stdlib>/"), (10, "/home/cas")):
        mapping, data, texts, pattern, match = shown[first : first + 5]
        assert all(f"x {alias}" in text for text in (mapping, data, pattern, match))
        assert f"file://{alias}" in texts and f"n{alias}" in texts
    assert shown[-1] == "'in ..'"


def test_a_set_of_objects_has_an_order_that_no_address_decides():
    source = """\
import dataclasses
class Node:
    value: int
    def __init__(self, value): self.value = value
class Word(Node, str): pass
@dataclasses.dataclass(frozen=True)
class Point:
    x: int
def solve(n):
    order = [node.value for node in {Node(value) for value in range(12)}]
    return len({Point(1), Point(1), Word("a"), Word("a")})
"""
    steps = traced(source, IDENTITY)[0]["steps"]
    assert {"order": str(list(range(12)))} in [step.get("set") for step in steps]
    assert steps[-1]["return"] == "2"


def test_a_set_of_tasks_or_futures_has_a_fixed_order_too():
    source = """\
import asyncio
def solve(n):
    return asyncio.run(main())
async def main():
    tasks = [asyncio.create_task(asyncio.sleep(0, value)) for value in range(12)]
    futures = [asyncio.get_running_loop().create_future() for _ in range(12)]
    done, _ = await asyncio.wait(tasks)
    orders = [task.result() for task in done], [futures.index(each) for each in set(futures)]
    return isinstance(tasks[0], asyncio.Task) and isinstance(tasks[0], asyncio.Future)
"""
    runs = [traced(source, IDENTITY)[0] for _ in range(3)]
    assert any("orders" in step.get("set", ()) for step in runs[0]["steps"])
    assert runs[0]["steps"][-1]["return"] == "True"
    assert runs[0] == runs[1] == runs[2]


def test_an_order_that_addresses_decide_is_never_called_false(archive):
    broken = """\
def solve(total, size):
    marks = [object() for _ in range(40)]
    order = "".join(chr(48 + marks.index(mark)) for mark in set(marks))
    return total // size
"""
    archive.family(broken=broken)
    archive.run("build")
    # Now and then chance gives `verify` the very order that was published.
    for path in archive.public.glob("cases/*/trace.json"):
        path.write_text(path.read_text().replace('"order":"', '"order":"another ', 1))
    assert "is not checked, as runs of it differ" in archive.run("verify", "public").stderr


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = Archive(
        tmp_path_factory.mktemp("traced"), SITE_BUILDER_SECRET=SECRET, SOURCE_DATE_EPOCH=EPOCH
    )
    archive.family()
    held = "def solve(total, size):\n    rounded_up = -(-total // size)\n    return rounded_up\n"
    archive.family("held", "T-011", keys='repair = "members"', fixed=held, repair="Round it up.")
    said = archive.run("members", "invite", "Ada").stdout
    archive.code = re.search(r"[A-Z0-9]{4,}(-[A-Z0-9]{4,}){2,}", said)[0]
    archive.run("build")
    return archive


def test_each_variant_has_its_own_trace_and_no_record_has_any(site):
    for case_id, total in (("T-001", "11"), ("T-002", "21")):
        trace = json.loads((site.public / f"cases/{case_id}/trace.json").read_bytes())
        assert list(trace["stages"]) == ["broken", "attempt", "fixed"]
        assert trace["stages"]["broken"]["steps"][0]["set"] == {"total": total, "size": "10"}
        assert '"steps"' not in json.dumps(site.record(case_id))
    said = site.run("verify", "public", "--code", site.code)
    assert "warning" not in said.stderr


def test_a_held_repair_leaves_no_mark_on_the_public_trace(site, archive):
    public = (site.public / "cases/T-011/trace.json").read_bytes()
    assert list(json.loads(public)["stages"]) == ["broken", "attempt"]
    assert b'"bug"' not in public and b'"fails"' in public
    assert not any(b"rounded_up" in data for data in tree(site.public).values())
    archive.family("held", "T-011", keys='repair = "members"', fixed=None, repair=None)
    archive.run("build")
    assert (archive.public / "cases/T-011/trace.json").read_bytes() == public


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"return":"1"', '"return":"2"', "the trace is not what a fresh run gives"),
        ('"traced":true', '"traced":false', "the trace is not what a fresh run gives"),
        ("total // size", "total / size", "the trace is not what a fresh run gives"),
        ('"version":2', '"version":1', "the trace is not what a fresh run gives"),
        ('"version":2', '"version":99', "upgrade"),
        ("{", "[", "the trace is damaged"),
        (None, None, "the page offers a trace that the site lacks"),
    ],
)
def test_verify_finds_a_false_trace(site, tmp_path, old, new, message):
    path = shutil.copytree(site.public / "cases/T-001", tmp_path / "T-001") / "trace.json"
    if old:
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))
    else:
        path.unlink()
    assert message in site.run("verify", path.parent, status=1).stderr


def test_the_compact_layout_packs_a_family_and_an_imported_record_has_none(site, archive):
    archive.family(id="T-101")
    archive.add_record(site.record())
    archive.write("site.toml", 'layout = "compact"')
    archive.run("build")
    [packed] = archive.public.glob("cases/*/trace*")
    assert 'id="trace"' in archive.page("T-101") and 'id="trace"' not in archive.page("T-001")
    archive.run("verify", "public")
    plain = zlib.decompress(packed.read_bytes())
    packed.write_bytes(zlib.compress(plain.replace(b'"21"', b'"22"')))
    assert "T-102: the trace is not" in archive.run("verify", "public", status=1).stderr
