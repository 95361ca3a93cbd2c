"""A pytest plugin that keeps pytest's own progress out of what a test is shown to have printed."""

import io

import pytest


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    config.get_terminal_writer()._file = io.StringIO()
