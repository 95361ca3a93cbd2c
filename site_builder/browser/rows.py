"""Replies as the text that the page shows."""

from typing import Any

from site_builder.browser.published import Published, Reply
from site_builder.common.visible import visible
from site_builder.values.call_text import named_arguments
from site_builder.values.matching import observed
from site_builder.values.showing import show

LONGEST_VALUE = 2000
PRINTED_LINES = 40


def cut(text: str) -> str:
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}…"


def call_text(family: Published, arguments: Any) -> str:
    return cut(f"{family.entry}({named_arguments(arguments, family.signature)})")


def _printed(text: str) -> str:
    lines = cut(text).rstrip("\n").split("\n")
    kept = lines[:PRINTED_LINES] + ["…"] * (len(lines) > PRINTED_LINES)
    return visible("\n".join(kept), keep="\n\t")


def message_of(reply: Reply) -> str:
    """The sandbox sends an exception's message in ASCII, with Python's escapes."""
    return visible(reply.get("message", "").encode().decode("unicode_escape"))


def result_of(reply: Reply) -> dict[str, Any]:
    return {
        "actual": cut(show(reply["actual"])),
        "message": message_of(reply),
        "line": (reply.get("lines") or [0])[-1],
        "path": reply.get("file", ""),
        "printed": _printed(reply.get("printed", "")),
        "gap": reply.get("gap", ""),
    }


def _test_row(name: str, reply: Reply, outcome: str) -> dict[str, Any]:
    """The statement that failed, and the two sides that it compared."""
    test = {key: visible(str(text), keep="\n") for key, text in reply.get("test", {}).items()}
    row: dict[str, Any] = {
        "label": visible(name),
        "input": test.get("line", ""),
        "outcome": outcome,
    }
    row |= {"isTest": True, **result_of(reply)}
    if operator := test.get("operator"):
        expected = test["right"] if operator == "==" else f"{operator} {test['right']}"
        return row | {"actual": test["left"], "expected": expected, "message": test["message"]}
    plain = reply["actual"] if type(reply["actual"]) is str else row["actual"]
    return row | {"actual": test.get("message") or plain}


def _as_published(reply: Reply, expected: Any) -> dict[str, str]:
    """Where a fixture tests an exception's text, that text is part of the value."""
    actual = observed(reply, expected)
    return {} if actual is reply["actual"] else {"actual": cut(show(actual)), "message": ""}


def row_of(
    family: Published, label: str, arguments: Any, expected: Any, reply: Reply, outcome: str
) -> dict[str, Any]:
    if arguments is None:
        return _test_row(label, reply, outcome)
    return {
        "label": visible(label),
        "input": call_text(family, arguments),
        "expected": cut(show(expected)),
        "outcome": outcome,
        **result_of(reply),
    } | _as_published(reply, expected)
