"""The command line without the cost of starting Python."""

import os

import pytest

from site_builder.cli import main


@pytest.fixture
def cli(archive, capsys, monkeypatch):
    """Import this into a test module. It runs in the folder of `archive`."""
    monkeypatch.chdir(archive.folder)
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "SITE_BUILDER_"))]:
        monkeypatch.delenv(name)

    def run(*arguments, status=0):
        try:
            ended = main([str(each) for each in arguments])
        except SystemExit as error:
            ended = error.code
        printed = capsys.readouterr()
        assert ended == status, printed.out + printed.err
        return printed

    return run
