# The harness, format 1: how values are written down, how a solver is called, how it is judged.
# This text ends every script, so a change to it would move every digest.

import collections
import contextlib
import contextvars
import datetime
import decimal
import fractions
import io
import json
import math
import os
import signal
import sys
import types
from collections.abc import Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_DEPTH = 100
MAX_BYTES = 1 << 20  # for one value, and for what one call prints
SEQUENCES = {"$tuple": tuple, "$set": set, "$frozenset": frozenset}


class OverLimit(BaseException):
    """A value or an output is larger than a fixture may have."""


def encode(value: object) -> "Any":
    """Strict JSON for a value. What JSON lacks becomes an object with one "$tag" key."""
    room = MAX_BYTES
    enclosing: set[int] = set()

    def walk(item: "Any") -> "Any":
        nonlocal room
        kind = type(item)
        room -= len(item) + 2 if kind is str or kind is bytes else 2
        if room < 0 or len(enclosing) > MAX_DEPTH:
            raise OverLimit("the value is too large or too deeply nested")
        if item is None or kind is bool or (kind is int and abs(item) < 2**53):
            return item
        if kind is str:
            if item.isascii() or not any("\ud800" <= char <= "\udfff" for char in item):
                return item
            return {"$str": item.encode("unicode_escape").decode()}
        if kind is float:
            return item if math.isfinite(item) else {"$float": repr(item)}
        if kind is int:
            room -= item.bit_length() // 4
            return {"$int": str(item) if item.bit_length() <= 2048 else hex(item)}
        if not any(
            kind is known for known in (list, dict, tuple, set, frozenset, collections.deque)
        ):
            return encode_scalar(item)
        if id(item) in enclosing:
            return {"$object": f"cyclic {kind.__name__}"}
        enclosing.add(id(item))
        result: Any
        if kind is dict:
            pairs = [[walk(key), walk(entry)] for key, entry in item.items()]
            plain = all(type(key) is str and key[:1] != "$" for key, _ in pairs)
            result = dict(pairs) if plain else {"$dict": pairs}
        else:
            result = [walk(entry) for entry in item]
            if kind is set or kind is frozenset:
                result.sort(key=json.dumps)
            if kind is collections.deque:
                result = [result, item.maxlen]
            if kind is not list:
                result = {f"${kind.__name__}": result}
        enclosing.remove(id(item))
        return result

    return walk(value)


def encode_scalar(item: "Any") -> "Any":
    kind = type(item)
    if kind is bytes:
        return {"$bytes": item.hex()}
    if kind is decimal.Decimal:
        return {"$decimal": str(item)}
    if kind is fractions.Fraction:
        return {"$fraction": encode([item.numerator, item.denominator])}
    if kind is datetime.timedelta:
        return {"$timedelta": [item.days, item.seconds, item.microseconds]}
    if kind is datetime.date:
        return {"$date": item.isoformat()}
    if kind is datetime.datetime or kind is datetime.time:
        zone = item.tzinfo.key if type(item.tzinfo).__name__ == "ZoneInfo" else None
        return {f"${kind.__name__}": [item.isoformat(), zone, item.fold]}
    return {"$object": kind.__name__}


def split_tag(data: "Any") -> "tuple[str, Any]":
    """The tag and payload of an encoded value; the tag of plain JSON is empty."""
    if type(data) is dict and len(data) == 1:
        for key, payload in data.items():
            if key[:1] == "$":
                return key, payload
    return "", data


def decode(data: "Any") -> "Any":
    if type(data) is list:
        return [decode(entry) for entry in data]
    if type(data) is not dict:
        return data
    tag, payload = split_tag(data)
    if not tag:
        return {key: decode(entry) for key, entry in data.items()}
    if tag in SEQUENCES:
        return SEQUENCES[tag](decode(payload))
    if tag in ("$datetime", "$time"):
        text, zone, fold = payload
        moment = getattr(datetime, tag[1:]).fromisoformat(text).replace(fold=fold)
        return moment.replace(tzinfo=__import__("zoneinfo").ZoneInfo(zone)) if zone else moment
    return DECODERS[tag](payload)


DECODERS: "dict[str, Callable[[Any], object]]" = {
    "$bytes": bytes.fromhex,
    "$date": datetime.date.fromisoformat,
    "$decimal": decimal.Decimal,
    "$deque": lambda payload: collections.deque(*decode(payload)),
    "$dict": lambda pairs: dict(decode(pairs)),
    "$float": float,
    "$fraction": lambda payload: fractions.Fraction(*decode(payload)),
    "$int": lambda text: int(text, 0),
    "$str": lambda text: text.encode().decode("unicode_escape"),
    "$timedelta": lambda payload: datetime.timedelta(*payload),
}


def matches(actual: "Any", expected: "Any", rules: "dict[str, Any]") -> bool:
    """Whether two encoded values are equal, with the same types at every depth."""
    kind = type(actual)
    if kind is not type(expected):
        numbers = {kind, type(expected)} == {int, float}
        return bool(numbers and rules.get("json_numbers") and actual == expected)
    if kind is float:
        tolerance = rules.get("tolerance") or 0.0
        return math.isclose(actual, expected, rel_tol=tolerance, abs_tol=tolerance)
    if kind is list:
        return len(actual) == len(expected) and all(
            matches(ours, theirs, rules) for ours, theirs in zip(actual, expected, strict=True)
        )
    if kind is not dict:
        return bool(actual == expected)
    (tag, ours), (expected_tag, theirs) = split_tag(actual), split_tag(expected)
    if tag != expected_tag or tag == "$object":
        return False
    if not tag:
        return ours.keys() == theirs.keys() and all(
            matches(ours[k], theirs[k], rules) for k in ours
        )
    if tag == "$decimal":
        return bool(
            ours == theirs or ("NaN" not in ours + theirs and decode(actual) == decode(expected))
        )
    if tag in ("$datetime", "$time", "$deque"):  # not the zone's name, the fold or maxlen
        return matches(ours[0], theirs[0], rules)
    if tag in ("$dict", "$set", "$frozenset"):
        return matches_in_any_order(ours, theirs, rules)
    return matches(ours, theirs, rules)


def matches_in_any_order(ours: "Any", theirs: "Any", rules: "dict[str, Any]") -> bool:
    """Sorting is not enough: values that match, such as 0.0 and -0.0, may sort apart."""
    if len(ours) != len(theirs):
        return False
    unpaired = collections.deque(sorted(theirs, key=json.dumps))
    for entry in sorted(ours, key=json.dumps):
        for _ in range(len(unpaired)):
            if matches(entry, unpaired[0], rules):
                unpaired.popleft()
                break
            unpaired.rotate(-1)
        else:
            return False
    return True


def raised(error: BaseException) -> "dict[str, Any]":
    lines, trace = [], error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == "solver.py":
            lines.append(max(trace.tb_lineno or 0, 0))
        trace = trace.tb_next
    message = ""
    with contextlib.suppress(BaseException):
        message = ascii(str(error)[:300])[1:-1].partition(" at 0x")[0]
    return {
        "actual": {"$raises": type(error).__name__},
        "bases": [base.__name__ for base in type(error).__mro__],
        "message": message,
        "lines": lines[-6:],
    }


def call(load: "Callable[[], Any]", arguments: "Any", rules: "dict[str, Any]") -> "dict[str, Any]":
    """Call the solver that load() gives on fresh arguments. It never sees the expected value."""
    try:
        fresh = decode(arguments)
        try:
            reply = {"actual": encode(load()(*fresh))}
        except (MemoryError, OverLimit):
            raise
        except BaseException as error:
            reply = raised(error)
        if rules.get("keeps_arguments"):
            after = encode(fresh)
            if json.dumps(after) != json.dumps(arguments):
                reply["actual"] = {"$changed": [reply["actual"], after]}
        if len(json.dumps(reply["actual"])) > MAX_BYTES:
            raise OverLimit("the value is too large")
        return reply
    except (MemoryError, OverLimit):
        return {"actual": {"$stopped": "limit"}}
    except Exception as error:  # such as an argument in a time zone that this machine lacks
        return raised(error)


def outcome(reply: "dict[str, Any]", expected: "Any", rules: "dict[str, Any]") -> str:
    tag, payload = split_tag(reply["actual"])
    if tag == "$stopped":
        return str(payload)
    if tag == "$raises":
        return "passed" if any(expected == {tag: base} for base in reply["bases"]) else "raised"
    return "passed" if matches(reply["actual"], expected, rules) else "wrong"


# Running a solver from its source.

ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "LC_ALL": "C", "TZ": "UTC0"}
ENVIRONMENT["MALLOC_ARENA_MAX"] = "1"  # or each thread would take 64 MB of the memory limit
FLAGS = ["-S", "-s", "-B", "-P"]
OUT_OF_MEMORY = 98  # the exit code of a process with too little left to say so


class Printed(io.BytesIO):
    def write(self, data: "Any") -> int:
        if self.tell() + len(data) > MAX_BYTES:
            raise OverLimit("too much output")
        return super().write(data)


def load_module(code: types.CodeType) -> types.ModuleType:
    module = sys.modules["solver"] = types.ModuleType("solver")
    module.__dict__.update(exit=sys.exit, quit=sys.exit)  # built-ins that -S leaves out
    exec(code, module.__dict__)
    return module


def load_solver(code: types.CodeType) -> "Any":
    return load_module(code).solve


def isolated(action: "Callable[[], dict[str, Any]]") -> "dict[str, Any]":
    """Do the action with a fresh decimal context, 1,000 frames of stack and its output caught."""
    streams, printed, limit = (sys.stdout, sys.stderr), Printed(), sys.getrecursionlimit()
    depth, frame = 0, sys._getframe().f_back
    while frame:
        depth, frame = depth + 1, frame.f_back
    sys.stdout = sys.stderr = text = io.TextIOWrapper(printed, "utf-8", "backslashreplace")
    sys.setrecursionlimit(depth + 1000)
    try:
        reply = contextvars.Context().run(action)
        with contextlib.suppress(ValueError, OverLimit):
            text.flush()
            if printed.tell():
                reply["printed"] = printed.getvalue()[-2000:].decode(errors="replace")
        return reply
    finally:
        sys.stdout, sys.stderr = streams
        sys.setrecursionlimit(limit)


def run_solver(code: types.CodeType, arguments: "Any", rules: "dict[str, Any]") -> "dict[str, Any]":
    return isolated(lambda: call(lambda: load_solver(code), arguments, rules))


def clear_environment() -> None:
    os.environ.clear()
    os.putenv("TZ", ENVIRONMENT["TZ"])  # the C library reads it again later


def limit_resources(memory_mb: int) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):  # not on every system
        import resource

        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_BYTES, MAX_BYTES))
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
        resource.setrlimit(resource.RLIMIT_AS, (memory_mb << 20, memory_mb << 20))


def limit_cpu(seconds: float) -> None:
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)  # ends the process, inside C code too


def wall_seconds(cpu_seconds: float) -> float:
    return 2 * cpu_seconds + 1


def seconds_kept_waiting(pid: int) -> float:
    """How long Linux has left a process without a core. That time is not held against it."""
    longest = 0
    with contextlib.suppress(OSError, IndexError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with open(f"/proc/{pid}/task/{thread}/schedstat", "rb") as statistics:
                longest = max(longest, int(statistics.read().split()[1]))
    return longest / 1e9


def stopped(exit_code: "int | None") -> "dict[str, Any]":
    """The reply of a process that gave none. None stands for the wall-clock limit."""
    # -27 and -25 are deaths by SIGPROF and SIGXFSZ.
    reasons = {None: "timeout", -27: "timeout", -25: "limit", OUT_OF_MEMORY: "limit"}
    return {"actual": {"$stopped": reasons.get(exit_code, "crashed")}}


def report(fixtures: "Any", replies: "Any", rules: "dict[str, Any]") -> "tuple[Any, str]":
    """What a script prints: the observations, and a line on stderr for each exception."""
    rows, errors = [], ""
    for (label, arguments, expected), reply in zip(fixtures, replies, strict=True):
        result = outcome(reply, expected, rules)
        row = {"check": label, "input": arguments, "actual": reply["actual"], "expected": expected}
        rows.append({**row, "outcome": result, "passed": result == "passed"})
        if result == "raised":
            errors += f"{label}: {reply['actual']['$raises']}: {reply['message']}\n"
    return {"observations": rows, "passed": all(row["passed"] for row in rows)}, errors


def run_in_child(program: types.CodeType, job: "Any") -> "Any":
    """Run one fixture in a new interpreter, which is handed this very program."""
    import marshal
    import subprocess
    import tempfile

    start = "import marshal, sys; code, JOB = marshal.loads(sys.stdin.buffer.read()); exec(code)"
    inherited = {name: value for name, value in os.environ.items() if name[:6] != "PYTHON"}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        tempfile.TemporaryFile() as source,
    ):
        source.write(marshal.dumps((program, job)))
        source.seek(0)
        command, env = [sys.executable, *FLAGS, "-c", start], {**inherited, **ENVIRONMENT}
        with subprocess.Popen(
            command, stdin=source, stdout=subprocess.PIPE, cwd=scratch, env=env
        ) as child:
            try:
                seconds, excused = wall_seconds(job[2]["seconds"]), 0.0
                while seconds > 0.05:
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        return json.loads(child.communicate(timeout=seconds)[0])
                    seconds = seconds_kept_waiting(child.pid) - excused
                    excused += seconds
                return stopped(None)
            except ValueError:  # it ended without a reply
                return stopped(child.returncode)
            finally:
                child.kill()


def answer_parent(solver: str, arguments: "Any", rules: "dict[str, Any]") -> None:
    import tempfile

    with tempfile.TemporaryFile() as output, os.fdopen(os.dup(1), "w") as parent:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
        code = compile(solver, "solver.py", "exec")
        clear_environment()
        limit_resources(rules["memory_mb"])
        limit_cpu(rules["seconds"])
        try:
            print(json.dumps(run_solver(code, arguments, rules)), file=parent, flush=True)
        except MemoryError:
            os._exit(OUT_OF_MEMORY)
        os._exit(0)


def main(solver: str, fixtures_json: str, rules_json: str) -> int:
    if "JOB" in globals():
        answer_parent(*globals()["JOB"])
    program = sys._getframe(1).f_code
    fixtures, rules = json.loads(fixtures_json), json.loads(rules_json)
    replies = [run_in_child(program, (solver, arguments, rules)) for _, arguments, _ in fixtures]
    result, errors = report(fixtures, replies, rules)
    sys.stderr.buffer.write(errors.encode())
    print(json.dumps(result))
    return 0 if result["passed"] else 1
