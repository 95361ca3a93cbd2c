"""A script as the host: it starts a process for the case code, and another after a hang."""

import contextlib
import hashlib
import json
import os
import pathlib
import signal
import site
import subprocess
import sys
import tempfile
import threading
import types
from typing import Any

from site_builder.runner.child import SETTINGS, STOPPED_BY, work
from site_builder.runner.comparing import observe, question_for_accept


def text_above() -> str:
    return pathlib.Path(__file__).read_text("utf-8").rpartition("\n\n# Fixtures and runner\n")[0]


def solver_above() -> "dict[str, bytes]":
    """The top of this script, without the two lines that are not its author's."""
    lines = text_above().split("\n")[1:]
    lines.remove(next(line for line in lines if line.startswith('if __name__ == "__main__": exec')))
    return {"solver.py": "\n".join(lines).encode()}


def call_in_a_debugger(job: "dict[str, Any]", fixtures: "list[Any]") -> None:
    """Under a debugger, first call the solver here, where a breakpoint in this file stops."""
    for _, arguments, _ in fixtures if "bdb" in sys.modules else ():
        solver = sys.modules["solver"] = types.ModuleType("solver")
        exec(compile(text_above(), __file__, "exec"), vars(solver))
        function = eval(job["entry"].rpartition(":")[2], vars(solver))
        with contextlib.suppress(Exception):
            function(**arguments) if isinstance(arguments, dict) else function(*arguments)


def bundled(listed: "dict[str, tuple[str, str]]") -> "dict[str, bytes]":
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


def end(child: Any) -> None:
    with contextlib.suppress(AttributeError, OSError):  # Windows has no process groups
        os.killpg(child.pid, signal.SIGKILL)
    child.kill()


def next_reply(child: Any, seconds: float) -> Any:
    """A process's next reply, or else why there is none. It may sleep twice as long as it works."""
    is_late = threading.Event()
    timer = threading.Timer(2 * seconds + 1, lambda: (is_late.set(), end(child)))
    timer.start()
    try:
        return json.loads(child.stdout.readline())
    except ValueError:
        why = STOPPED_BY.get(child.wait(), "timeout" if is_late.is_set() else "crashed")
        return {"actual": {"$stopped": why}, "is_last": True}
    finally:
        timer.cancel()


@contextlib.contextmanager
def new_process(job: "dict[str, Any]", files: "dict[str, bytes]") -> Any:
    with tempfile.TemporaryDirectory() as top, tempfile.TemporaryFile() as output:
        folder, home = pathlib.Path(top, "case"), tempfile.mkdtemp(dir=top)
        pathlib.Path(top, "pytest.ini").touch()  # so that pytest takes no settings from above
        for path, data in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
            (folder / path).chmod(0o755 if data.startswith(b"#!") else 0o644)
        kept = ("PATH", "PYTHONPATH", "PYTHONTZPATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "USER")
        env = {name: os.environ[name] for name in kept if name in os.environ}
        env.update(SETTINGS, HOME=home, USERPROFILE=home, PYTHONUSERBASE=site.getuserbase())
        command = [sys.executable, os.path.abspath(__file__), "--child"]
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": output}
        child: Any = subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **pipes)
        with child:
            try:
                with child.stdin:
                    child.stdin.write(json.dumps(job).encode())
                yield child
            finally:
                end(child)


def all_replies(job: "dict[str, Any]", files: "dict[str, bytes]") -> "list[dict[str, Any]]":
    """The opening reply, and then as many as that announces."""
    replies: list[dict[str, Any]] = []
    while not replies or len(replies) <= replies[0].get("count", 0):
        with new_process({**job, "first": max(len(replies) - 1, 0)}, files) as child:
            opening = next_reply(
                child, job.get("opening_seconds", job["seconds"]) + 10
            )  # Python has to start
            replies = replies or [opening]
            while len(replies) <= replies[0].get("count", 0):
                replies.append(next_reply(child, job["seconds"]))
                if replies[-1].get("is_last"):
                    break
    return replies


def observations(job: "dict[str, Any]", files: "dict[str, bytes]", fixtures: Any) -> "list[Any]":
    """Without `fixtures`, they are the tests that pytest finds."""
    calls = [json.dumps(arguments) for _, arguments, _ in fixtures]
    opening, *replies = all_replies({**job, "calls": calls}, files)
    if "count" not in opening:
        said = [opening.get("printed"), opening["actual"], opening.get("message")]
        print("The code cannot be run:", *filter(None, said), file=sys.stderr)
    fixtures = fixtures or [(name, None, "passed") for name in opening.get("names", ())]
    rows = []
    for fixture, reply in zip(fixtures, replies):
        if fixture[1] is None and reply["actual"] == "skipped":
            continue
        question, accepted = question_for_accept(fixture, reply, job), None
        if question:
            answer = all_replies(question, {"solver.py": job["accept"].encode()})[-1]
            accepted = answer.get("actual") is True
        rows.append(observe(fixture, reply, job, accepted))
        sys.stderr.write(reply.get("printed", "") if fixture[1] is not None else "")
        if not rows[-1]["passed"] and "message" in reply:
            where = "".join(
                f" ({path}, line {line})" for path, line in reply.get("places", [])[-1:]
            )
            error = reply.get("bases", [rows[-1]["outcome"]])[0]
            print(f"{fixture[0]}: {error}: {reply['message']}{where}", file=sys.stderr)
    return rows


def be_the_child(run: Any) -> None:
    job, replies = json.load(sys.stdin), open(os.dup(1), "wb")  # noqa: SIM115
    del sys.path[0]  # this script's folder
    work(run, job, lambda line: (replies.write(line), replies.flush()))


def conclude(rows: "list[Any]") -> None:
    passed = bool(rows) and all(row["passed"] for row in rows)
    print(json.dumps({"observations": rows, "passed": passed}))
    sys.exit(0 if passed else 1)
