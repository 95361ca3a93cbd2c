"""The half that loads and calls. It runs in the solver's process, and gets only arguments."""

import builtins
import contextlib
import contextvars
import functools
import importlib.machinery
import os
import random
import sys
import traceback
from typing import Any

from site_builder.runner.encoding import MAX_BYTES, MAX_DEPTH, OverLimit, decode, dumps, encode


def enter_project() -> "set[str]":
    """Let imports start in the working folder and its src/. Gives the names that lead there."""
    roots = [os.getcwd(), os.path.abspath("src")]
    sys.path[:0] = roots
    os.environ["PYTHONPATH"] = os.pathsep.join([*roots, *filter(None, [os.getenv("PYTHONPATH")])])
    names = set()
    for root in filter(os.path.isdir, roots):
        for name in os.listdir(root):
            if name.endswith(".py") or os.path.exists(os.path.join(root, name, "__init__.py")):
                names.add(name.partition(".")[0])
            elif name not in sys.modules:  # a plain folder may be a package, but hides no module
                names.add(name)
    return names - {"__main__"}


def forget(names: "set[str]") -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] in names]:
        del sys.modules[name]


def load(entry: str, own_modules: "set[str]") -> "tuple[Any, dict[str, Any]]":
    """The function that `entry` names, newly loaded, and the names in its module."""
    module_name, _, path = entry.rpartition(":")
    forget(own_modules)
    random.seed(0)
    function = module = importlib.import_module(module_name or "solver")
    for name in path.split("."):
        function = getattr(function, name, None)  # type: ignore[assignment]
    if not callable(function):
        raise NameError(f"the file defines no function `{entry}`")
    return function, vars(module)


def error_name(kind: type) -> str:
    """A home-made class cannot pass for the built-in one of its name."""
    name = kind.__name__
    return name if getattr(builtins, name, kind) is kind else f"solver.{name}"


def raised(error: BaseException) -> "dict[str, Any]":
    """The reply for an exception, with the places in case code that it passed through."""
    top, text, places = sys.path[0], "", []
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename.startswith(top + os.sep):
            places.append(
                [frame.f_code.co_filename[len(top) + 1 :].replace(os.sep, "/"), line or 0]
            )
    with contextlib.suppress(BaseException):
        text = str(error)[:10_000].replace(top + os.sep, "./").replace(repr(top), "'.'")
    bases = [error_name(base) for base in type(error).__mro__]
    text = text.encode(errors="backslashreplace").decode()
    return {"actual": {"$raises": bases[0]}, "bases": bases, "message": text, "places": places[-6:]}


def attempt(action: Any, *arguments: Any) -> "dict[str, Any]":
    """The reply for what an action gives, in a new decimal context and with new streams."""
    stream = open(1, "w", encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
    sys.stdout = sys.stderr = stream
    depth = sys.getrecursionlimit()
    try:
        actual = contextvars.Context().run(action, *arguments)
        if len(dumps(actual)) > MAX_BYTES:
            raise OverLimit("a value is too large")
        return {"actual": actual}
    except (MemoryError, OverLimit) as error:
        return {"actual": {"$stopped": "limit"}, "message": str(error)[:100], "is_last": True}
    except BaseException as error:
        return raised(error)
    finally:
        sys.setrecursionlimit(depth)
        with contextlib.suppress(ValueError, OSError):
            stream.flush()


async def finished(result: Any) -> Any:
    if hasattr(type(result), "__await__"):
        result = await result
    return [item async for item in result] if hasattr(type(result), "__anext__") else result


def call(job: "dict[str, Any]", text: str, own_modules: "set[str]") -> "dict[str, Any]":
    """Call newly loaded code on a new copy of the arguments, which come as JSON."""
    arguments = before = None

    def solve() -> Any:
        nonlocal arguments, before
        function, names = load(job["entry"], own_modules)
        arguments = decode(text, names)
        if job.get("keeps_arguments"):
            before = dumps(encode(arguments, MAX_DEPTH + 1))
        result = function(**arguments) if type(arguments) is dict else function(*arguments)
        if hasattr(type(result), "__await__") or hasattr(type(result), "__anext__"):
            result = importlib.import_module("asyncio").run(finished(result))
        return bool(result) if job.get("as_bool") else encode(result)

    reply = attempt(solve)
    if before is not None and "is_last" not in reply:
        after = attempt(encode, arguments, MAX_DEPTH + 1)
        if "is_last" in after:
            return after
        if dumps(after["actual"]) != before:
            reply["actual"] = {"$changed": [reply["actual"], after["actual"]]}
    return reply


def run_calls(job: "dict[str, Any]", report: Any, answer: Any = call) -> None:
    """Report whether the code loads, and then what each call gives."""
    loader: Any = importlib.machinery.SourceFileLoader  # each call loads the same files again
    loader.source_to_code = functools.lru_cache(None)(loader.source_to_code)
    own_modules = enter_project()
    opening = attempt(lambda: bool(load(job["entry"], own_modules)))
    if opening["actual"] is not True:
        report(opening)
        return
    report({"count": len(job["calls"])})
    for text in job["calls"][job["first"] :]:
        report(answer(job, text, own_modules))


def encode_fixture(label: Any, arguments: Any, expected: Any) -> "list[Any]":
    """An exception's class is expected by its name, and an instance by a part of its text too."""
    if isinstance(expected, type) and issubclass(expected, BaseException):
        expected = {"$raises": error_name(expected)}
    elif isinstance(expected, BaseException) and not expected.args:
        expected = {"$raises": error_name(type(expected))}
    elif isinstance(expected, BaseException):
        expected = {"$error": [error_name(type(expected)), encode(expected.args[0])]}
    else:
        expected = encode(expected)
    given = dict(arguments) if isinstance(arguments, dict) else list(arguments)
    return [encode(label), encode(given, MAX_DEPTH + 1), expected]
