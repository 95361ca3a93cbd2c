"""How many cases a record yields, and how many processes that takes."""

import json

import pytest
from driver import foreign_record
from loading_samples import edited

from site_builder import pipeline
from site_builder.content.source import RECORD, Part
from site_builder.model import Site
from site_builder.sandbox.python_jobs import close_sandboxes
from site_builder.suites.stored import StoredScript
from site_builder.work.cache import ResultCache

LOOP = "for label, args, expected in cases[N - 1]:"


@pytest.fixture
def examine(monkeypatch):
    started, observe = [], StoredScript.observe

    def counted(suite, plan, stage):
        started.append(f"the {stage.name} script of {plan.about.id}")
        return observe(suite, plan, stage)

    def examine(record):
        part = Part(RECORD, "record.json", 1, json.dumps(record).encode())
        return pipeline.examine([part], Site(), ResultCache()), started

    monkeypatch.setattr(StoredScript, "observe", counted)
    yield examine
    close_sandboxes()


def test_a_plain_list_is_counted_without_a_further_process(examine):
    exam, started = examine(foreign_record("XR-1", variants=3))
    assert exam.sound and exam.findings.ids == ["XR-1", "XR-2", "XR-3"]
    assert len(started) == 6


@pytest.mark.parametrize(
    "loop",
    [
        "cases = cases[N - 1]\nfor label, args, expected in cases:",
        "chosen = cases[N - 1]\ncases.pop()\nfor label, args, expected in chosen:",
        "for label, args, expected in cases[N - 1] + cases.pop()[:0]:",
        "every, cases = cases, [1]\nfor label, args, expected in every[N - 1]:",
    ],
)
def test_a_list_that_the_script_changes_is_counted_by_trying(examine, loop):
    exam, started = examine(edited(foreign_record("XR-1", variants=4), LOOP, loop))
    assert exam.sound and exam.findings.ids == ["XR-1", "XR-2", "XR-3", "XR-4"]
    assert started.count("the broken script of XR-5") == 1


def test_a_script_that_fails_is_not_run_twice(examine):
    exam, started = examine(edited(foreign_record("XR-1"), LOOP, f"1 / 0\n{LOOP}", ["broken"]))
    assert "ZeroDivisionError" in exam.findings.problems[0].cause
    assert len(started) == len(set(started))
