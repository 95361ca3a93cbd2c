"""Strength in format 2: projects, tests, near misses, held-out checks and tame generators."""

import json
import re

import pytest
from driver import Archive
from format_2_tools import family


def measured(archive):
    return json.loads(archive.run("check", "--strength", "--json").stdout)["families"][0]


def rows(*fixtures):
    return f"def fixtures(variant):\n    return [{', '.join(fixtures)}]\n"


def test_entry_keywords_accept_and_rich_values(archive):
    code = "from collections import Counter\nasync def tally(*, n):\n    return Counter(a={})\n"
    files = {
        "broken.py": code.format("-n"),
        "fixed.py": code.format("n + 1"),
        "fixtures.py": rows("('five', {'n': 5}, {'a': 6})")
        + "def accept(arguments, result):\n    return result['a'] > arguments['n']\n",
        "generate.py": "def generate(rng):\n    return {'n': rng.randrange(2)}\n",
    }
    family(archive, files, keys='entry = "tally"')
    strength = measured(archive)["strength"]
    [survivor] = strength["survivors"]
    assert (strength["mutants"], survivor["witness"]) == (3, None)
    assert survivor["change"].startswith("1 -> 2")


LIBRARY = (
    "def other(n):\n    return n + 7\n\n\nclass Box:\n    def half(self, n):\n        return {}\n"
)
TESTS = "import pytest\nfrom lib.box import Box\n@pytest.mark.parametrize('n', {})\n" + (
    "def test_half(n):\n    assert Box().half(n) == -(-n // 2)\n"
)


def test_tests_judge_only_the_changed_function_and_pages_count_it(archive):
    files = {
        "broken/lib/box.py": LIBRARY.format("n // 2"),
        "fixed/lib/box.py": LIBRARY.format("(n + 1) // 2"),
        "tests/test_box.py": TESTS.format("[1, 3]"),
        "held-out/test_more.py": TESTS.format("[40]"),
    }
    family(archive, files)
    out = archive.run("check", "--strength").stdout
    assert "6 mutants: 5 killed, 1 alive" in out
    assert "content/cases/pages/fixed/lib/box.py:7: alive: 1 -> 2" in out
    assert "This held-out test kills it:\n      held-out/test_more.py::test_half[40]" in out
    assert "broken/lib/box.py:1: passes all that is held out: broken" in out
    archive.write("site.toml", "show_strength = true\n")
    archive.run("build")
    assert "5 of 6" in archive.page()


@pytest.fixture(scope="module")
def tested(tmp_path_factory):
    """Its stages run once, and then come from the cache."""
    archive = Archive(tmp_path_factory.mktemp("tested"))
    files = {
        "broken/lib/box.py": LIBRARY.format("n // 2"),
        "fixed/lib/box.py": LIBRARY.format("(n + 1) // 2"),
        "tests/test_box.py": TESTS.format("[1]"),
    }
    family(archive, files)
    return archive


@pytest.mark.parametrize(
    ("held_out", "said"),
    [
        ("import absent\n", "held-out/test_more.py:1: the held-out tests cannot be run on fixed"),
        ("def test_a():\n    assert 0\n", "held-out/test_more.py:2: fixed fails the held-out test"),
        ('"""\n>>> 1\n2\n"""\n', "fixed fails the held-out test"),
        ("NO_TESTS = 1\n", "`held-out` has no test"),
    ],
)
def test_the_repair_has_to_pass_its_held_out_tests(tested, held_out, said):
    tested.write("cases/pages/held-out/test_more.py", held_out)
    assert said in tested.run("check", status=1).stderr


def test_another_separator_is_a_near_miss_until_a_fixture_has_it(archive):
    code = "def solve(a, b):\n    return {}\n"
    files = {
        "broken.py": code.format("':'.join(a) == ':'.join(b)"),
        "attempt.py": "def solve(a, b):\n    return len(set(':'.join(x) for x in (a, b))) == 1\n",
        "fixed.py": code.format("a == b"),
    }
    first = "('colon', (['a:b'], ['a', 'b']), False)", "('same', (['a'], ['a']), True)"
    family(archive, files | {"fixtures.py": rows(*first)})
    out = archive.run("check", "--strength").stdout
    assert "attempt.py:2: near miss that passes every fixture: ':' -> '|'" in out
    offered = re.findall(r"on this fixture:\n +(.*),", out)
    offered = [each.replace("line 2", str(number)) for number, each in enumerate(offered)]
    family(archive, files | {"fixtures.py": rows(*first, *offered)})
    assert measured(archive)["open_findings"] == 0


def test_a_tame_generator_and_float_division_are_found_and_can_be_accepted(archive):
    files = {
        "broken.py": "def solve(n, unit):\n    return n\n",
        "fixed.py": "def solve(n, unit):\n    return n // 3 if n < 5000 or unit else None\n",
        "fixtures.py": rows("('large', (90000, 'é'), 30000)", "('none', (5000, ''), None)"),
        "generate.py": "def generate(rng):\n    return rng.randrange(99), 'a'\n",
    }
    folder = family(archive, files)
    weaknesses = measured(archive)["strength"]["weaknesses"]
    keys = [each["key"] for each in weaknesses]
    assert "generator :: argument 1 :: number" in keys
    assert "generator :: characters :: '\\xe9'" in keys
    assert any(key.startswith("held-out") and key.endswith("n <= 5000") for key in keys)
    [floats] = [each for each in weaknesses if each["kind"] == "near miss"]
    assert floats["text"] == "n // 3 -> int(n / 3 // 1)"
    (folder / "equivalent.toml").write_text("".join(f'{json.dumps(k)} = "so"\n' for k in keys))
    after = measured(archive)
    assert after["open_findings"] == len(after["strength"]["survivors"])


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        (" + ".join(["n"] * 400), 400),
        (f"(n + 0x{'f' * 4096}) % 2", 0),
        (f"{list(range(1000))}[n]", 1),
    ],
    ids=["long sum", "long constant", "table"],
)
def test_large_code_gives_a_short_report(archive, monkeypatch, expression, value):
    monkeypatch.setattr("site_builder.judge.mutants.MOST_MUTANTS", 60)
    files = {
        "broken.py": "def solve(n):\n    return None\n",
        "fixed.py": f"def solve(n):\n    return {expression}\n",
        "fixtures.py": rows(f"('one', (1,), {value})"),
    }
    family(archive, files)
    out = archive.run("check", "--strength").stdout
    assert re.search(r"mutants: [1-9]\d* killed", out)
    assert len(out) < 8000
