"""A record's observations against those of a fresh run."""

import re

import pytest
from driver import foreign_record

from site_builder.judge.verdict import contradiction
from site_builder.model import Claim, Observation, Result
from site_builder.version import PYTHON


@pytest.mark.parametrize(
    ("recorded", "agrees"),
    [
        ([{"actual": 1}, {"actual": 1}], True),
        ([{"actual": 1.0, "note": 0}, {"passed": True}], True),
        ([{"actual": 1}, {"actual": True}], False),
        ([{"actual": 1}, {"actual": 1, "expected": 2}], False),
        ([{}, {"check": "other"}], False),
        ([{"actual": 1}], False),
        ([], False),
    ],
)
def test_a_stage_is_compared_as_its_rows_would_be(recorded, agrees):
    rows = [Observation(label, [], 1, 1, "passed", True) for label in "ab"]
    assert (not contradiction(Claim(recorded), Result(rows, 0, "", "", 0, ""))) is agrees


LONG = "x" * 500


@pytest.mark.parametrize(
    ("recorded", "fresh", "said"),
    [
        ([*range(99), 7], [*range(99), 8], "at actual[99] the record has 7, and the run gives 8"),
        (
            {"a": [1]},
            {"a": [1, 2]},
            "at actual['a'][1] the record has nothing, gives 2",
        ),
        (f"{LONG}old{LONG}", f"{LONG}new{LONG}", "xold x... xnew x..."),
        ({"$set": [*range(99), 700]}, {"$set": [*range(99), 800]}, "700} 800}"),
        ({"$stopped": "odd"}, 1, "{'$stopped': 'odd'}"),
    ],
    ids=range(5),
)
def test_a_contradiction_shows_the_place_and_both_values(recorded, fresh, said):
    result = Result([Observation("a", [], fresh, 1, "wrong", False)], 1, "", "", 0, "")
    message = contradiction(Claim([{"actual": recorded}]), result)
    assert len(message) < 300
    assert re.search(".*".join(map(re.escape, said.split())), message), message


@pytest.mark.parametrize(("python", "named"), [(PYTHON, False), (None, False), ("3.9.1", True)])
def test_only_another_python_is_mentioned(archive, python, named):
    claim = {"broken": {"observations": [{"actual": 7}, {}]}}
    provenance = {"python": python} if python else {}
    archive.add_record(foreign_record(variants=1, verification=claim, provenance=provenance))
    said = archive.run("check", status=1).stderr
    assert "the record has 7, and the run gives 1" in said
    assert ("Python" in said) is named
