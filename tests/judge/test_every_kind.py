"""Strength takes every kind of family, and every mutant is valid code."""

import ast

from driver import foreign_record
from format_2_tools import family

from site_builder.judge.mutants import Region, SourceText, mutants
from site_builder.model import File

AWKWARD = """\
def solve(é, *rest, table={"é": 1}):
    if(é)and not rest:é+=1
    match é:
        case -1 | 2.5 | True:
            del table["é"]
    print(f"{é + 1!r:>{é * 2}}", max(*rest, key=abs), sorted(*rest))
    return sorted(n - 1 for n in rest if (n
        > 0))
"""


def test_each_mutant_is_the_change_that_it_names():
    source = SourceText("solver.py", File("fixed.py", AWKWARD))
    made = mutants([Region(source, source.module)])
    codes = {e.change: ast.unparse(ast.parse(source.with_text(e.span, e.text))) for e in made}
    assert len({ast.unparse(source.module), *codes.values()}) == len(made) + 1
    assert "{é - 1!r:" in codes["é + 1 -> é - 1"]
    assert "min(*rest, key=abs)" in codes["max(*rest, key=abs) -> min(*rest, key=abs)"]


def test_projects_records_and_repairs_of_data_alone(archive):
    archive.write("site.toml", "show_strength = true\n")
    archive.add_record(foreign_record(variants=1))
    rows = "def fixtures(variant):\n    return [('one', (1,), 3)]\n"
    driver = "from step import step\ndef solve(n):\n    return step(n) * 1\n"
    project = {
        "shared/solver.py": driver,
        "broken/step.py": "def step(n):\n    return n\n",
        "fixed/step.py": "def step(n):\n    return n + 2\n",
    }
    family(archive, project | {"fixtures.py": rows})
    reader = "def solve(n):\n    return int(open('n.txt').read())\n"
    data = {"shared/solver.py": reader, "broken/n.txt": "2", "fixed/n.txt": "3"}
    family(archive, data | {"fixtures.py": rows}, "data", "T-002")
    archive.run("build")
    assert "3 of 3" in archive.page()
    assert "Fixture strength" not in archive.page("T-002")
    archive.write("site.toml", 'show_strength = "functions"\n')
    archive.family("function", "T-003", variants=1)
    archive.run("build")
    assert ["Fixture strength" in archive.page(each) for each in ("T-001", "T-003")] == [
        False,
        True,
    ]
    out = archive.run("check", "--strength").stdout
    assert "3 mutants: 3 killed" in out
    assert "nothing in the repair could be mutated" in out
