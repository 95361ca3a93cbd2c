"""The one pytest plugin. It picks the tests, and reports what each of them gave."""

import os
import random
import re
import sys
from typing import Any

from site_builder.runner.calling import enter_project, forget

try:
    import pytest
except ImportError:
    sys.exit("These fixtures are tests, which need pytest: pip install pytest")


def is_selected(name: str, selector: str) -> bool:
    return name == selector or name.startswith((f"{selector}::", f"{selector}[", f"{selector}/"))


def cause_of(error: Any) -> Any:
    """A doctest wraps what its example raised."""
    return error.exc_info[1] if type(error).__name__ == "UnexpectedException" else error


class Plugin:
    """A job's `tests` select what runs. Those that are `required` fail by skipping or vanishing."""

    def __init__(self, job: "dict[str, Any]", report: Any) -> None:
        self.job, self.report, self.top = job, report, os.getcwd()
        self.required = dict.fromkeys(job.get("required", ()))
        self.names: dict[Any, str] = {}
        self.errors: list[Any] = []
        self.has_opened = False
        self.reply: dict[str, Any] = {}

    def pick(self, items: "list[Any]") -> "dict[str, Any]":
        """The selected tests by name. A name has no address or temporary path in it."""
        found = {}
        for item in items:
            name = re.sub(" at 0x[0-9a-f]+", "", item.nodeid.replace(self.top, "."))
            while name in found:
                name += "'"
            found[name] = item
        exact = set(self.job["tests"])
        wider = exact - set(found)
        return {
            name: item
            for name, item in found.items()
            if name in exact or any(is_selected(name, selector) for selector in wider)
        }

    def open(self, names: "list[str]") -> None:
        self.has_opened = True
        if self.errors:
            self.report({"outcome": f"pytest cannot collect the tests: {self.errors[0]}"})
        else:
            self.report({"names": names})

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        picked = self.pick(session.items)
        missing = [name for name in self.required if name not in picked]
        self.names = {item: name for name, item in picked.items()}
        self.open([*missing, *picked])
        for _ in missing[self.job["first"] :]:
            self.report({"outcome": "wrong", "actual": "the test was not found"})
        session.items[:] = list(picked.values())[max(self.job["first"] - len(missing), 0) :]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Any:
        random.seed(0)
        self.reply = {"outcome": "passed", "actual": "passed"}
        ending = yield
        if ending.excinfo:  # such as pytest.exit(), which ends the session
            self.reply = {"outcome": "crashed", "is_last": True}
        elif self.reply["outcome"] == "skipped" and self.names[item] in self.required:
            self.reply = {"outcome": "wrong", "actual": "the test was skipped"}
        self.finish(item)

    def finish(self, item: Any) -> None:
        self.report({**self.reply, "expected": "passed"})

    def pytest_runtest_logreport(self, report: Any) -> None:
        is_subtest = hasattr(report, "context")
        is_skipped = hasattr(report, "wasxfail") or (report.skipped and not is_subtest)
        if report.failed and self.reply["outcome"] in ("passed", "skipped"):
            self.reply.update(outcome="wrong", actual="failed")
        elif is_skipped and self.reply["outcome"] == "passed":
            self.reply["outcome"] = "skipped"

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        error = cause_of(call.excinfo.value)
        if not self.has_opened:
            self.errors.append(error)
            return
        name = type(error).__name__
        is_failure = isinstance(error, (AssertionError, pytest.fail.Exception))
        if isinstance(error, MemoryError):
            self.reply.update(outcome="limit", is_last=True)
        elif not is_failure and name != "DocTestFailure":
            self.reply.update(outcome="raised", error=name)
        self.reply["actual"] = call.excinfo.exconly()[:2000]

    @pytest.fixture(scope="session")
    def variant(self) -> Any:
        return self.job["variant"]


def run_tests(job: "dict[str, Any]", report: Any, plugin: Any = None) -> None:
    forget(enter_project())
    if not job["plugins"]:  # those that happen to be installed would change results
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    plugin = plugin or Plugin(job, report)
    paths = dict.fromkeys("./" + selector.partition("::")[0] for selector in job["tests"])
    options = ["--rootdir=.", "--confcutdir=.", "--basetemp=.tmp", "--maxfail=0", "-q", "--tb=no"]
    options += ["-pno:cacheprovider", "-pno:faulthandler", "--continue-on-collection-errors"]
    random.seed(0)
    pytest.main([*options, *job["options"], *paths], [plugin])
    if not plugin.has_opened:  # pytest gave up, over a conftest.py or its settings
        plugin.errors = plugin.errors or ["pytest did not start"]
        plugin.open([])
