"""The jobs that run pytest: the runner's plugin, with what a page says of each test."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import io
from typing import Any

import pytest
from _pytest.config import default_plugins

from site_builder.runner.child import work
from site_builder.runner.pytest_plugin import Plugin, run_tests
from site_builder.suites.inside import explaining
from site_builder.suites.inside.call_jobs import places_of, timed
from site_builder.suites.inside.recorder import Recorder, hash_by_number
from site_builder.suites.inside.tampering import Guard
from site_builder.suites.inside.watching import Watcher

# Every session would import these, so the warm process does it once.
for module in ("pdb", *(f"_pytest.{plugin}" for plugin in default_plugins)):
    importlib.import_module(module)
inspect.getblock(["pass\n"])  # and would compile the tokenizer's patterns


class Explaining(Plugin):
    """It changes no outcome. With `only`, a job runs just those tests, in that order."""

    def __init__(self, job: dict[str, Any], report: Any) -> None:
        super().__init__(job, report)
        self.explainer = explaining.Explainer(self.top, job.get("aliases", {}))
        self.complaint = io.StringIO()  # what pytest says if it will not start
        self.collection_errors: list[dict[str, Any]] = []
        self.failure: dict[str, Any] = {}
        self.skipped = ""  # the latest reason for skipping a file or a test

    def pick(self, items: list[Any]) -> dict[str, Any]:
        picked = super().pick(items)
        if "only" in self.job:
            return {name: picked[name] for name in self.job["only"] if name in picked}
        return picked

    def open(self, names: list[str]) -> None:
        """The tests that were collected are announced even if others were not."""
        self.has_opened = True
        if self.errors and not self.collection_errors:
            self.collection_errors = [self.explainer.refusal(self.complaint.getvalue())]
        places = {name: self.explainer.place(item) for item, name in self.names.items()}
        tests = [places.get(name) for name in names]
        errors = self.collection_errors
        opening = {"count": len(names), "names": names, "tests": tests, "errors": errors}
        self.report({**opening, "skipped": self.skipped})

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped and isinstance(report.longrepr, tuple):
            self.skipped = str(report.longrepr[2])[:2000]

    def pytest_runtest_logreport(self, report: Any) -> None:
        super().pytest_runtest_logreport(report)
        self.pytest_collectreport(report)

    def pytest_internalerror(self, excinfo: Any) -> None:
        """A hook of a conftest.py has raised."""
        self.collection_errors.append(self.explainer.collection_error("", excinfo.value))

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        self.explainer.note_comparison(left, op, right)

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        super().pytest_exception_interact(node, call)
        error = call.excinfo.value
        if not self.has_opened:
            self.collection_errors.append(self.explainer.collection_error(node.nodeid, error))
        elif not self.failure:
            self.failure = self.explainer.failure(node, error)
            self.reply["places"] = places_of(error, self.top)

    def finish(self, item: Any) -> None:
        test, self.failure = {**self.explainer.place(item), **self.failure}, {}
        self.report({**self.reply, "test": test, "skipped": self.skipped})


class Recording(Explaining):
    """Pytest's own work on a result is slow under the recorder, and nothing reads its words."""

    pytest_exception_interact = Plugin.pytest_exception_interact

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any) -> Any:
        self.recorder.pause()
        item.repr_failure = lambda *_, **__: ""
        yield
        self.recorder.listen()

    def finish(self, item: Any) -> None:
        self.recorder.__exit__(None)
        self.report({**self.reply, "recording": self.recorder.recording()})

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logstart(self) -> None:
        self.recorder = Recorder(self.job["follow"], self.job["never_ends"], self.job["aliases"])
        self.recorder.__enter__()


class Guarded(Explaining):
    """Each test's reply has the signs of tampering so far."""

    def __init__(self, job: dict[str, Any], report: Any) -> None:
        super().__init__(job, report)
        self.guard = Guard()

    def pytest_addoption(self, pluginmanager: Any) -> None:
        pluginmanager.register(self.guard)

    def finish(self, item: Any) -> None:
        self.reply["signs"] = self.guard.signs()
        super().finish(item)


def actual_of(reply: dict[str, Any]) -> Any:
    """A test's outcome as the value that a record has. Every test is expected to give "passed"."""
    outcome = reply["outcome"]
    if outcome == "raised":
        return {"$raises": reply["error"]}
    if outcome in ("limit", "crashed"):
        return {"$stopped": outcome}
    if outcome == "wrong":
        return "failed"
    return outcome


def run(job: dict[str, Any], report: Any) -> None:
    report = timed(report)
    watcher = Watcher() if job.get("watch") else None

    def report_with_files(reply: dict[str, Any]) -> None:
        if "outcome" in reply:
            reply = {**reply, "actual": actual_of(reply)}
        if watcher:
            reply = {**reply, **watcher.news()}
        report(reply)

    plugin = Explaining(job, report_with_files)
    if job.get("task") == "record":
        hash_by_number()
        plugin = Recording(job, report_with_files)
    elif job.get("task") == "guard":
        plugin = Guarded(job, report_with_files)
    with contextlib.redirect_stderr(plugin.complaint):
        run_tests(job, report, plugin)


def main(job: dict[str, Any], write: Any) -> None:
    work(run, job, write)
