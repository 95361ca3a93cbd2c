"""What the page can ask for. Each request is a conversation: it yields jobs, and ends in a report.

No case code runs here. Calls and replies cross the page as text, since JavaScript would turn 1.0
into 1.
"""

import json
from typing import Any

from site_builder.browser import counterexamples
from site_builder.browser.fixture_run import run_fixtures
from site_builder.browser.published import Asking, Files, Published, returned
from site_builder.browser.rows import call_text, cut, result_of
from site_builder.common.visible import visible

Report = dict[str, Any]
TYPED_INPUT = "site_builder.browser.typed_input"

_conversation: list[Asking[Report]] = []


def _syntax_error(files: Files) -> Report | None:
    for path, text in files.items():
        try:
            if path.endswith(".py"):
                compile(text, path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            message, line = getattr(error, "msg", str(error)), getattr(error, "lineno", 0) or 0
            found = {"message": visible(message), "path": path, "line": line}
            return {"verdict": "syntax", "error": found}
    return None


def fix(family: Published, files: Files, stage: str = "", search: bool = True) -> Asking[Report]:
    """Judge the broken stage, or another one, with a reader's files in place of its own."""
    if mistake := _syntax_error(files):
        return mistake
    code = family.code(stage or family.failure, files)
    report = yield from run_fixtures(family, code)
    if search and report["verdict"] == "passed" and family.generator and family.repair:
        report |= yield from counterexamples.search(family, code)
    return report


def own_input(family: Published, files: Files, text: str, stages: list[str]) -> Asking[Report]:
    """Run stages on what a reader typed: arguments or, where the fixtures are tests, statements.

    The empty name stands for the reader's code.
    """
    if "" in stages and (mistake := _syntax_error(files)):
        return mistake
    call: Any = text
    job: dict[str, Any] = {"program": TYPED_INPUT, "task": "statements"}
    shown = visible(text)
    takes_arguments = "entry" in family.rules
    if takes_arguments:
        job |= {"task": "arguments", "signature": family.signature}
        [read] = yield from family.call(family.code(family.failure), [text], "Reading", **job)
        if not returned(read):
            return {"verdict": "unreadable", "error": result_of(read)}
        if '"$object"' in json.dumps(read["actual"]):
            return {"verdict": "unreadable", "error": {"message": "it is not plain data"}}
        job, call, shown = {}, read["actual"], call_text(family, read["actual"])
    results = []
    for name in stages:
        code = family.code(name) if name else family.code(family.failure, files)
        [reply] = yield from family.call(code, [call], "Running", **job)
        result = {"stage": name, **result_of(reply)}
        if not takes_arguments and type(reply["actual"]) is str:
            result["actual"] = cut(visible(reply["actual"], keep="\n"))
        results.append(result)
    return {"input": shown, "results": results}


REQUESTS: dict[str, Any] = {"fix": fix, "own input": own_input}


def _advance(replies: Any) -> str:
    try:
        return json.dumps(_conversation[0].send(replies))
    except StopIteration as end:
        return json.dumps({"report": end.value})


def begin(request: str) -> str:
    given = json.loads(request)
    _conversation[:] = [REQUESTS[given.pop("request")](Published(), **given)]
    return _advance(None)


def resume(answers: str) -> str:
    """Each answer is a reply as text, and the start of what its call printed."""
    return _advance([json.loads(text) | {"printed": start} for text, start in json.loads(answers)])
