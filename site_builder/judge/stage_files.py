"""The files of a stage as text, and which of them another stage changes."""

import re

from site_builder.model import Case, Stage

TEST_HELPER = re.compile(r"^tests/|(^|/)conftest\.py$")


def text_at(stage: Stage, path: str) -> str | None:
    """A file of the working folder. It is empty if it is missing, and None if it is not text."""
    try:
        text = stage.tree.get(path, b"").decode("utf-8-sig")
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def lines_of(text: str) -> list[str]:
    """Lines as Python numbers them."""
    return re.sub(r"\r\n?", "\n", text).removesuffix("\n").split("\n") if text else []


def code_under_test(case: Case) -> dict[str, bytes]:
    """The broken stage's Python files, without its tests."""
    tests = {detail.path for detail in case.failure.result.tests.values()}
    return {
        path: data
        for path, data in case.failure.stage.tree.items()
        if path.endswith(".py") and path not in tests and not TEST_HELPER.search(path)
    }


def changed_paths(before: Stage, after: Stage) -> list[str]:
    """Code comes first, so that a long data file does not crowd it out of a page."""
    old, new = before.tree, after.tree
    paths = [path for path in old.keys() | new.keys() if old.get(path) != new.get(path)]
    return sorted(paths, key=lambda path: (not path.endswith(".py"), path))
