"""A suite for another language is one class and one row of the table. This one is for SQL."""

import json

import pytest
from driver import Archive
from format_2_tools import assert_scripts_agree, family
from msgspec.structs import replace

from site_builder.model import Fixture, Suite, Variants
from site_builder.suites.calls import Calls
from site_builder.suites.table import SUITES

ENGINE = """\
def solve(files, values):
    import sqlite3
    return sqlite3.connect(":memory:").execute(files["query.sql"], values).fetchone()[0]
"""
SCRIPT = """\
import json
{engine}
FILES, rows = {files!r}, []
for check, values, expected in json.loads(FILES["rows.json"]):
    passed = solve(FILES, values) == expected
    rows.append(dict(check=check, passed=passed, outcome="passed" if passed else "wrong"))
passed = all(row["passed"] for row in rows)
print(json.dumps(dict(observations=rows, passed=passed)))
raise SystemExit(not passed)
"""
FILES = {
    "broken/query.sql": "SELECT ?1 / ?2\n",
    "fixed/query.sql": "SELECT (?1 + ?2 - 1) / ?2\n",
    "fixtures.py": "# The fixtures are in rows.json.\n",
    "shared/rows.json": json.dumps([["one over", [11, 10], 2], ["full", [20, 10], 2]]),
}


def texts(tree):
    return {path: data.decode() for path, data in tree.items()}


class Sql(Suite, frozen=True, kw_only=True):
    language = "sql"

    @classmethod
    def variants(cls, plans, family, site, cache):
        return Variants([(plan, cls(limits=site.limits)) for plan in plans])

    def run(self, tree, only=()):
        rows = json.loads(tree["rows.json"])
        calls = [Fixture(label, [texts(tree), values], wanted) for label, values, wanted in rows]
        engine = Calls(limits=self.limits, fixtures=tuple(calls))
        for row in engine.run({"solver.py": ENGINE.encode()}, only):
            yield replace(row, input=None)

    def script(self, case_id, stage):
        return SCRIPT.format(engine=ENGINE, files=texts(stage.tree))


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.setitem(SUITES, "project", Sql)
    archive = Archive(tmp_path)
    archive.write("site.toml", "show_strength = true\n")
    family(archive, FILES)
    return archive


def test_its_family_is_built_with_nothing_that_is_for_python_alone(archive):
    archive.run("build")
    outcomes = assert_scripts_agree(archive)
    assert outcomes == {"broken": ["wrong", "passed"], "fixed": ["passed", "passed"]}
    assert "query.sql" in archive.page()
    assert 'id="try"' not in archive.page()
    assert not list(archive.public.glob("cases/*/editor.zlib"))
