"""The script as a host: it starts a process for the case code, and another after a hang."""

import contextlib
import hashlib
import json
import os
import pathlib
import re
import site
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import types
from typing import Any

from site_builder.runner.calling import accepts, call, enter_project, expectation, load
from site_builder.runner.child import SETTINGS, STOPPED_BY, work
from site_builder.runner.comparing import Raised, outcome_of


def text_above() -> str:
    return pathlib.Path(__file__).read_text("utf-8").rpartition("\n\n# Fixtures and runner\n")[0]


def solver_above() -> Any:
    """The top of this script, without the two lines that are not its author's."""
    lines = re.sub('if __name__ == "__main__": exec.*\n', "", text_above(), count=1)
    return {"solver.py": lines.partition("\n")[2].encode()}


def call_in_a_debugger(rules: Any, fixtures: Any) -> None:
    """Under a debugger, first call the solver here, where a breakpoint in this file stops."""
    if "bdb" in sys.modules:
        solver = sys.modules["solver"] = types.ModuleType("solver")
        exec(compile(text_above(), __file__, "exec"), vars(solver))
        for _, arguments, _ in fixtures:
            call(rules, arguments, set())


def bundled(listed: Any) -> Any:
    """A stage's files, from the unpacked bundle around this script."""
    for top in pathlib.Path(__file__).resolve().parents:
        if all((top / place).is_file() for place, _ in listed.values()):
            break
    else:
        sys.exit("Run this script in its unpacked bundle, which has the files that it lists.")
    files = {path: (top / place).read_bytes() for path, (place, _) in listed.items()}
    for path, (place, digest) in listed.items():
        if hashlib.sha256(files[path]).hexdigest() != digest and "--edited" not in sys.argv:
            sys.exit(f"{place} is not the published file. To run it all the same, add --edited.")
    return files


def accepting(code: str, arguments: Any) -> Any:
    """The family's `accept`, as a test of one result."""

    def accept(result: Any) -> bool:
        with contextlib.suppress(Exception):
            return accepts(code, arguments, result)
        return False

    return accept


def observation(rules: Any, fixture: Any, modules: Any) -> Any:
    label, arguments, expected = fixture
    result = call(rules, list(arguments) if type(arguments) is tuple else arguments, modules)
    accept = rules["accepting"](rules["accept"], arguments) if "accept" in rules else None
    outcome = outcome_of(result, expectation(expected), rules.get("tolerance"), accept)
    row = {"check": label, "outcome": outcome}
    if isinstance(result, Raised):
        result = result.error
        if outcome != "passed":  # as text, since case code may have closed stderr
            lines = traceback.format_exception(type(result), result, result.__traceback__, -3)
            row["trace"] = "".join(lines)
    with contextlib.suppress(Exception):  # Python refuses to print some values
        row.update(expected=repr(expected), actual=repr(result))
    return row


def run_fixtures(job: Any, report: Any) -> None:
    modules = enter_project()
    try:
        load(job["entry"], modules)
    except Exception:
        report({"outcome": traceback.format_exc(limit=-1)})
    report({"names": [label for label, _, _ in job["fixtures"]]})
    for fixture in job["fixtures"][job["first"] :]:
        report(observation(job, fixture, modules))


def be_the_child(run: Any, job: Any) -> None:
    pipe = open(os.dup(1), "wb")  # noqa: SIM115
    del sys.path[0]  # this script's folder
    work(run, {**job, "first": int(sys.argv[2])}, lambda line: (pipe.write(line), pipe.flush()))


def end(child: Any) -> None:
    with contextlib.suppress(AttributeError, OSError):  # Windows has no process groups
        os.killpg(child.pid, 9)
    child.kill()


def next_reply(child: Any, seconds: float) -> Any:
    """A reply, or else why there is none. Code may sleep for twice as long as it may work."""
    deadline = time.monotonic() + 2 * seconds + 1
    timer = threading.Timer(2 * seconds + 1, end, [child])
    timer.start()
    try:
        return json.loads(child.stdout.readline())
    except ValueError:
        is_late = child.wait() in (-9, 1) and time.monotonic() >= deadline  # as `end` ends it
        why = STOPPED_BY.get(child.returncode, "crashed")
        return {"outcome": "timeout" if is_late else why, "is_last": True}
    finally:
        timer.cancel()


@contextlib.contextmanager
def new_process(files: Any, *arguments: str) -> Any:
    with tempfile.TemporaryDirectory() as top, tempfile.TemporaryFile() as output:
        for path, data in {**files, "../pytest.ini": b""}.items():  # pytest looks no further up
            file = pathlib.Path(os.path.normpath(f"{top}/case/{path}"))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
            file.chmod(0o755 if data.startswith(b"#!") else 0o644)
        kept = ("PATH", "PYTHONPATH", "PYTHONTZPATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "USER")
        env = {name: os.environ[name] for name in kept if name in os.environ}
        env.update(SETTINGS, HOME=tempfile.mkdtemp(dir=top), PYTHONUSERBASE=site.getuserbase())
        command = [sys.executable, os.path.abspath(__file__), "--child", *arguments]
        options: Any = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": output}
        options.update(cwd=f"{top}/case", env=env, start_new_session=True)
        with subprocess.Popen(command, **options) as child:
            try:
                yield child
            finally:
                end(child)


def observations(rules: Any, files: Any, *arguments: str) -> Any:
    names = None
    rows: list[Any] = []
    while names is None or len(rows) < len(names):
        with new_process(files, str(len(rows)), *arguments) as child:
            reply = next_reply(child, rules.get("opening_seconds", rules["seconds"]) + 10)
            if "names" not in reply:
                sys.exit(f"The code cannot be run. {reply['outcome']}")
            names = reply["names"]
            while len(rows) < len(names) and not reply.get("is_last"):
                reply = next_reply(child, rules["seconds"])
                check, passed = names[len(rows)], reply["outcome"] == "passed"
                sys.stderr.write(reply.get("printed", "") + reply.get("trace", ""))
                row = {key: reply.get(key) for key in ("actual", "expected", "outcome")}
                rows.append({"check": check, **row, "passed": passed})
    return [row for row in rows if row["outcome"] != "skipped"]


def conclude(rows: Any) -> None:
    passed = bool(rows) and all(row["passed"] for row in rows)
    print(json.dumps({"observations": rows, "passed": passed}))
    sys.exit(0 if passed else 1)
