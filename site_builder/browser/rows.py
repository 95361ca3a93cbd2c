"""Replies as the text that the page shows."""

from typing import Any

from site_builder.browser.published import Code, Published, Reply, Row
from site_builder.common.visible import visible
from site_builder.values.call_text import named_arguments
from site_builder.values.showing import show

LONGEST_VALUE = 2000
LONGEST_MESSAGE = 300
PRINTED_LINES = 40


def cut(text: str) -> str:
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}…"


def call_text(family: Published, arguments: Any) -> str:
    return cut(f"{family.entry}({named_arguments(arguments, family.signature)})")


def _printed(text: str) -> str:
    lines = cut(text).rstrip("\n").split("\n")
    if len(lines) > PRINTED_LINES:
        lines[PRINTED_LINES:] = ["…"]
    return visible("\n".join(lines), keep="\n\t")


def result_of(reply: Reply) -> dict[str, Any]:
    path, line = (reply.get("places") or [("", 0)])[-1]
    return {
        "actual": cut(show(reply["actual"])),
        "message": visible(reply.get("message", "")[:LONGEST_MESSAGE]),
        "line": line,
        "path": path,
        "printed": _printed(reply.get("printed", "")),
        "gap": reply.get("gap", ""),
    }


def _failed_statement(code: Code, test: dict[str, Any]) -> str:
    if not test.get("failed_line"):
        return ""
    lines = code.read(test["path"]).get(test["path"], b"").splitlines()
    statement = b"".join(lines[test["failed_line"] - 1 : test["failed_line"]])
    return visible(statement.decode(errors="replace").strip())


def _test_details(code: Code, reply: Reply) -> dict[str, Any]:
    """The statement that failed, and the two sides that it compared."""
    test = {key: visible(str(text), keep="\n") for key, text in reply.get("test", {}).items()}
    shown = {"isTest": True, "input": _failed_statement(code, reply.get("test", {}))}
    if operator := test.get("operator"):
        expected = test["right"] if operator == "==" else f"{operator} {test['right']}"
        return shown | {"actual": test["left"], "expected": expected, "message": test["message"]}
    if test.get("message") or type(reply["actual"]) is str:
        shown["actual"] = test.get("message") or reply["actual"]
    return shown


def row_of(family: Published, code: Code, row: Row, reply: Reply) -> dict[str, Any]:
    shown = {"label": visible(row["check"]), "outcome": row["outcome"], **result_of(reply)}
    if row["input"] is None:
        return shown | _test_details(code, reply)
    if row["actual"] is not reply["actual"]:  # the fixture tests an exception's text, too
        shown |= {"actual": cut(show(row["actual"])), "message": ""}
    return shown | {
        "input": call_text(family, row["input"]),
        "expected": cut(show(row["expected"])),
    }
