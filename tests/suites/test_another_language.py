"""A format for another language is one class and one entry in the table. This one is for SQL."""

import json

import pytest
from driver import Archive
from format_2_tools import assert_scripts_agree, family
from msgspec.structs import replace

from site_builder.formats import table
from site_builder.formats.calls.caller import Caller
from site_builder.formats.calls.family_code import result_of
from site_builder.formats.protocol import Format
from site_builder.model import Fixture, Run

ENGINE = """\
def solve(files, values):
    import sqlite3
    return sqlite3.connect(":memory:").execute(files["query.sql"], values).fetchone()[0]
"""
SCRIPT = """\
# SQL {places}
import json
{engine}
FILES, rows = {files!r}, []
for check, values, expected in json.loads(FILES["tests/rows.json"]):
    passed = solve(FILES, values) == expected
    rows.append(dict(check=check, passed=passed, outcome="passed" if passed else "wrong"))
passed = all(row["passed"] for row in rows)
print(json.dumps(dict(observations=rows, passed=passed)))
raise SystemExit(not passed)
"""
FILES = {
    "broken/query.sql": "SELECT ?1 / ?2\n",
    "fixed/query.sql": "SELECT (?1 + ?2 - 1) / ?2\n",
    "tests/rows.json": json.dumps([["one over", [11, 10], 2], ["full", [20, 10], 2]]),
}


class Sql(Format):
    name = "sql"
    version = 2
    is_python = False

    def takes(self, folder):
        return any(name.endswith(".sql") for name in folder.names)

    def recognises(self, script):
        return script.startswith("# SQL ")

    def take_apart(self, plan):
        stages = {
            name: replace(stage, places=json.loads(stage.script.text.split("\n")[0][6:]))
            for name, stage in plan.stages.items()
        }
        return replace(plan, stages=stages)

    def prepare(self, plan, runner):
        return replace(plan, rules=runner.rules(plan))

    def run(self, plan, stage, runner):
        files = {path: data.decode() for path, data in stage.tree.items()}
        fixtures = [Fixture(*row) for row in json.loads(files["tests/rows.json"])]

        def observe():
            calls = [[files, fixture.arguments] for fixture in fixtures]
            replies = list(runner.sandbox(Caller).calls("solve", ENGINE, calls, plan.rules))
            return result_of(stage, fixtures, replies, plan.rules, 0)

        script = SCRIPT.format(places=json.dumps(stage.places), engine=ENGINE, files=files)
        return Run(stage, script, runner.result(plan, stage, files, observe))

    def scorer(self, cases, published, held_out):
        raise NotImplementedError


@pytest.fixture
def archive(tmp_path, monkeypatch):
    known = table.formats()
    monkeypatch.setattr(table, "formats", lambda: (Sql(), *known))
    archive = Archive(tmp_path)
    archive.write("site.toml", "show_strength = true\n")
    family(archive, FILES)
    return archive


def test_its_family_is_built_and_verified_with_nothing_that_is_for_python_alone(archive):
    archive.run("check", "--strength")
    archive.run("build")
    outcomes = assert_scripts_agree(archive)
    assert outcomes == {"broken": ["wrong", "passed"], "fixed": ["passed", "passed"]}
    archive.run("verify", "public")
    assert "query.sql" in archive.page()
    assert 'id="try"' not in archive.page()
    assert not list(archive.public.glob("cases/*/editor.zlib"))
    assert (archive.public / "export/tasks.jsonl").read_bytes() == b""
