"""docs/examples: six families in five languages, built with the real tools."""

import json
import shutil

import pytest
from driver import ROOT, Archive, need

from site_builder.sandbox import confinement

CONTENT = ROOT / "docs/examples/content"


@pytest.fixture
def archive(tmp_path):
    need(confinement.has_namespaces(), "bubblewrap")
    for tool in ("node", "go", "rustc", "cc"):
        need(shutil.which(tool), tool)
    archive = Archive(tmp_path)
    shutil.copytree(CONTENT, archive.content, dirs_exist_ok=True)
    return archive


@pytest.mark.slow
def test_repairs_that_a_model_wrote_from_the_prompts_alone_pass(archive):
    samples = ROOT / "tests/data/blind_solvers_of_examples.jsonl"
    archive.run("score", samples, "--results", "results.jsonl")
    lines = (archive.folder / "results.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(line)["result"] for line in lines] == ["passed"] * 6


def test_the_examples_build_and_are_listed_by_language(archive, tmp_path):
    archive.run("build", "--strict")

    for number in range(1, 7):
        stages = archive.record(f"EX-00{number}")["verification"]
        assert {name: stage["passed"] for name, stage in stages.items()} == {
            "broken": False,
            "attempt": False,
            "fixed": True,
        }
        assert len(stages["fixed"]["observations"]) >= 7
        assert all(test["path"].startswith("tests/") for test in stages["broken"]["tests"].values())
    failed = archive.record("EX-002")["verification"]["broken"]["tests"]["two dollar signs"]
    assert failed["message"].startswith("Expected values to be strictly equal")
    assert "ERR_TEST_FAILURE" not in failed["message"]
    assert "should be &quot;a b c left&quot;" in archive.page("EX-003").replace('"', "&quot;")

    for language, number in {"javascript": 2, "go": 3, "rust": 4, "c": 5, "python": 6}.items():
        listing = (archive.public / "archive" / language / "index.html").read_text("utf-8")
        assert f"cases/EX-00{number}/" in listing
        assert ("cases/EX-001/" in listing) == (language == "javascript")
    [cache] = tmp_path.glob(".cache/environments/go-*")
    assert not [path for path in cache.rglob("*-d") if b"routes.Route" in path.read_bytes()]
