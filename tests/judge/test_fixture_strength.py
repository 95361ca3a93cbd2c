import json
import re

import pytest

POSTAGE = """\
def solve(grams):
    if grams > 900:
        return -grams
    if grams >= 40:
        return 7
    return 3
"""
UNTOLD = "No input told it apart"
FILES = {
    "fixed": POSTAGE,
    "broken": "def solve(grams):\n    return 3\n",
    "attempt": None,
    "generate": None,
}
DRAWING = FILES | {"generate": "def generate(rng):\n    return (rng.randrange(1000),)\n"}


def fixtures(*more):
    rows = ['("light", (5,), 3),', '("heavy", (100 + variant,), 7),', *more]
    return f"def fixtures(variant):\n    return [{' '.join(rows)}]\n"


def strength(cli):
    return json.loads(cli("check", "--strength", "--json").stdout)["families"][0]["strength"]


def test_the_printed_fixtures_kill_the_live_mutants(archive, cli):
    folder = archive.family(**DRAWING, fixtures=fixtures())
    out = cli("check", "--strength").stdout
    assert "3 of 4 fixtures are distinct (75%)" in out
    assert "content/cases/pages/fixed.py:4: alive: grams >= 40 -> grams > 40\n" in out
    assert "content/cases/pages/fixed.py:3: no fixture reaches: return -grams\n" in out
    offered = re.findall(r"This fixture kills it:\n +(.*)", out)
    assert offered
    (folder / "generate.py").unlink()
    archive.family(**FILES, fixtures=fixtures(*offered))
    after = strength(cli)
    assert len(after["survivors"]) == out.count(UNTOLD) == 0
    assert after["unreached"] == []


def test_an_input_is_shrunk_inside_the_contract(archive, cli):
    archive.family(
        variants=1,
        attempt=None,
        broken="def solve(items):\n    return items\n",
        fixed="def solve(items):\n    return sorted(items)[:20]\n",
        fixtures="def fixtures(variant):\n    return [('long', ([1] * 21,), [1] * 20)]\n",
        generate=(
            "def generate(rng):\n"
            "    return ([rng.randrange(10, 10**6) for _ in range(rng.randrange(3, 12))],)\n"
        ),
    )
    (survivor,) = strength(cli)["survivors"]
    assert survivor["change"] == "sorted(items) -> items"
    _, [items], expected = survivor["witness"]
    assert sorted(items) == expected == [10, 10, 11] != items


def test_a_mutant_that_no_input_told_apart_is_not_called_equivalent(archive, cli):
    same = "def solve(grams):\n    return 9 if grams > 9 else grams\n"
    rows = "def fixtures(variant):\n    return [(str(n), (n,), min(n, 9)) for n in range(12)]\n"
    folder = archive.family(**DRAWING | {"fixed": same}, fixtures=rows, variants=1)
    out = cli("check", "--strength").stdout
    assert "alive: grams > 9 -> grams >= 9\n    No input told it apart, of " in out
    assert "as equivalent" not in out
    entries = re.findall(r'".*" = "why"', out)
    (folder / "equivalent.toml").write_text("\n".join([*entries, 'gone = "stale"']))
    printed = cli("check", "--strength")
    assert f"0 alive, {out.count(UNTOLD)} listed as equivalent" in printed.stdout
    assert "warning: `gone` is no mutant" in printed.stderr


def test_a_mutant_that_hangs_is_killed(archive, cli):
    archive.family(
        **FILES | {"fixed": "def solve(n):\n    while n:\n        n -= 1\n    return n\n"},
        fixtures="def fixtures(variant):\n    return [('odd', (3,), 0)]\n",
        variants=1,
    )
    measured = strength(cli)
    assert (measured["mutants"], measured["survivors"]) == (4, [])


def test_a_slow_import_kills_no_mutant(archive, cli):
    fixed = """\
import time
while time.process_time() < float("0.15"):  # once in a process, as a library is imported
    pass
def solve(n):
    return n * 1
"""
    archive.family(
        **FILES | {"fixed": fixed},
        fixtures="def fixtures(variant):\n    return [('five', (5,), 5)]\n",
        variants=1,
    )
    assert "n * 1 -> n // 1" in [each["change"] for each in strength(cli)["survivors"]]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({}, "With a generate.py"),
        ({"generate": "def generate(rng):\n    return (None,)\n"}, "No input was tried"),
        ({"fixed": None, "repair": None}, "it needs a repair"),
    ],
)
def test_what_is_lacking_is_said(archive, cli, files, said):
    archive.family(**FILES | files, fixtures=fixtures(), variants=1)
    assert said in cli("check", "--strength").stdout


def test_a_held_repair_is_shown_only_when_asked_for(archive, cli):
    archive.family(**FILES, fixtures=fixtures(), variants=1, keys='repair = "members"')
    for more in ([], ["--json"]):
        done = cli("check", "T-001", "--strength", *more)
        assert "grams >=" not in done.stdout + done.stderr
        assert "grams >=" in cli("check", "T-001", "--strength", "--show-held", *more).stdout


def test_the_switch_puts_the_figure_on_public_pages_only(archive, cli):
    archive.family(**FILES, fixtures=fixtures(), variants=1)
    archive.family("held", id="T-011", variants=1, generate=None, keys='repair = "members"')
    measured = strength(cli)
    figure = f"{measured['mutants'] - len(measured['survivors'])} of {measured['mutants']}"
    cli("build", "--jobs=1")
    assert figure not in archive.page()
    archive.write("site.toml", "show_strength = true\n")
    cli("build", "--jobs=1")
    assert figure in archive.page()
    assert "Fixture strength" in archive.page()
    assert "Fixture strength" not in archive.page("T-011")
