"""The suite for each `kind` of case."""

from site_builder.model import Suite
from site_builder.suites.calls import Calls
from site_builder.suites.command import Command
from site_builder.suites.pytest_tests import PytestTests
from site_builder.suites.stored import StoredScript

SUITES: dict[str, type[Suite]] = {
    "function": Calls,
    "project": Calls,
    "tests": PytestTests,
    "command": Command,
    "script": StoredScript,
}
