"""Note each line that a call runs, and the variables that it changes."""

from __future__ import annotations

import builtins
import opcode
import os
import random
import signal
import sys
import types
from typing import Any

from site_builder.suites.inside.short_repr import (
    CODE,
    LONGEST,
    LONGEST_RECORDED,
    SCALARS,
    STANDARD_LIBRARY,
    attributes,
    is_case_object,
    short_repr,
    shortened,
)

BUILD_CLASS = builtins.__build_class__
EVENT_LOOPS = "asyncio.base_events"
MOST_STEPS, MOST_CHARACTERS, MOST_VARIABLES = 1500, 150_000, 40
TICK_SECONDS, STUCK_TICKS = 0.1, 4
IS_COROUTINE = 0x280  # the flags of `async def`, without and with `yield`
IS_FUNCTION = 1  # the flag of a code object that is neither a module nor a class
# Built-ins that give something else on each run. A recording that went on could not be checked.
CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime")
UNSTEADY = {*CLOCKS, *(f"{name}_ns" for name in CLOCKS), "now", "utcnow", "today"}
UNSTEADY |= {"urandom", "getrandom", "seed", "getpid", "get_ident", "id"}
# These use such built-ins for their own ends.
SELF_CONTAINED = {*STANDARD_LIBRARY, "_pytest", "pluggy"}
SELF_CONTAINED -= {"random", "uuid", "secrets", "tempfile", "sched", "email"}
EXPLAINERS = ("reprlib", "_pytest._io.saferepr")  # pytest calls `__repr__` through these
ITERATING = ("FOR_ITER", "SEND", "END_SEND", "END_FOR", "YIELD_FROM")  # they catch StopIteration
YIELDING = ("YIELD_VALUE", "RESUME", "YIELD_FROM")

_padding: list[object] = []


def _scatter_addresses() -> None:
    """Make an order that still comes of addresses vary from run to run, so that `verify` sees it.

    Left alone, it would repeat on one machine and differ on the next, as a forged trace does.
    """
    _padding[:] = [
        bytes(16 * size) if size else object()
        for size, draw in enumerate(os.urandom(32))
        for _ in range(draw % 8)
    ]


def _hash_tasks(by_number: Any) -> None:
    """Tasks and futures are written in C, so event loops are given subclasses to make instead."""
    for module, name in (("tasks", "Task"), ("futures", "Future")):
        real = vars(sys.modules[f"asyncio.{module}"])
        numbered = type(name, (real[name],), {"__hash__": by_number, "__module__": "asyncio"})
        stand_in = types.SimpleNamespace(**{**real, name: numbered})
        setattr(sys.modules[EVENT_LOOPS], module, stand_in)


def hash_by_number() -> None:
    """Hash objects by number where Python would use their address, so that sets keep one order.

    This is for the classes that case code defines from now on, and for asyncio's tasks and futures.
    """
    folder = os.getcwd()
    numbers: dict[int, tuple[int, object]] = {}  # it keeps each object, so that no id is used twice

    def by_number(value: object) -> int:
        return numbers.setdefault(id(value), (len(numbers), value))[0]

    def build_class(body: Any, /, *arguments: Any, **keywords: Any) -> Any:
        made, code = BUILD_CLASS(body, *arguments, **keywords), body.__code__
        if code.co_name == "BaseEventLoop" and made.__module__ == EVENT_LOOPS:
            _hash_tasks(by_number)
        file = code.co_filename
        is_case_code = file[:1] != "<" and os.path.join(folder, file).startswith(folder)
        if not is_case_code or not isinstance(made, type):
            return made
        hashes = (vars(base).get("__hash__", by_number) for base in made.__mro__)
        natural = next(method for method in hashes if method is not by_number)
        is_decorated = code.co_firstlineno < sys._getframe(1).f_lineno
        if natural is not object.__hash__:
            inherited: object = made.__hash__
            if inherited is by_number:  # a mixin must not hide the hash of a later base
                type.__setattr__(made, "__hash__", natural)
        elif not is_decorated:  # `dataclass` chooses a hash by whether it finds one
            type.__setattr__(made, "__hash__", by_number)
        return made

    builtins.__build_class__ = build_class
    if EVENT_LOOPS in sys.modules:
        _hash_tasks(by_number)
    _scatter_addresses()


def _instruction(frame: types.FrameType) -> str:
    """The name of the one that the frame is at."""
    code = frame.f_code.co_code
    names = [opcode.opname[number] for number in code[frame.f_lasti : frame.f_lasti + 4 : 2]]
    # Up to Python 3.10, a frame that waits steps back, so as to repeat YIELD_FROM when it resumes.
    return "YIELD_FROM" if "YIELD_FROM" in names else names[0]


class Stop(BaseException):
    """Ends a call that is known never to end by itself."""


class Call:
    """A function that is running."""

    def __init__(self, frame: types.FrameType, path: str, depth: int) -> None:
        self.frame, self.path, self.depth = frame, path, depth
        self.line = frame.f_lineno or frame.f_code.co_firstlineno
        self.seen: dict[str, tuple[object, str]] = {}  # each variable's value, and its text
        self.step: list[Any] = []
        names, known = frame.f_code.co_names, frame.f_globals
        self.globals = [name for name in names if name in known and not callable(known[name])]


class Recorder:
    """Records the functions in `follow`: for each file, the spans of lines in which they start.

    A step is [path, line, depth, changed variables, event, detail].
    """

    def __init__(
        self, follow: dict[str, list[list[int]]], never_ends: bool, aliases: dict[str, str]
    ) -> None:
        self.follow, self.never_ends = follow, never_ends
        self.steps: list[list[Any]] = []
        self.end = ""  # why the recording stops early, if it does
        self.stack: list[Call] = []
        self.paused: dict[int, int] = {}  # the line at which each frame last waited, by its id
        self.paths: dict[str, str] = {}
        self.loading: types.FrameType | None = None
        self.characters = self.idle_ticks = 0
        self.folder = os.getcwd()
        aliases = {self.folder + os.sep: "./", self.folder: ".", **aliases}
        aliases[os.getenv("TMPDIR", "/tmp")] = "/tmp"
        aliases[os.getenv("HOME", "~")] = "/home/case"
        self.aliases = {path: aliases[path] for path in sorted(aliases, key=len, reverse=True)}

    def recording(self) -> dict[str, Any]:
        return {"steps": self.steps, "end": self.end}

    def __enter__(self) -> Recorder:
        random.seed(0)
        if self.never_ends and sys.platform != "win32":
            signal.signal(signal.SIGALRM, self._on_tick)
            signal.setitimer(signal.ITIMER_REAL, TICK_SECONDS, TICK_SECONDS)
        self.listen()
        return self

    def listen(self) -> None:
        if not self.end:
            sys.setprofile(self._on_built_in)
            sys.settrace(self._on_call)

    def pause(self) -> None:
        sys.settrace(None)
        sys.setprofile(None)

    def __exit__(self, kind: object, *_: object) -> bool:
        self.pause()
        if self.never_ends and sys.platform != "win32":
            signal.setitimer(signal.ITIMER_REAL, 0)
        return kind is Stop

    def _path_of(self, code: types.CodeType) -> str:
        name = code.co_filename
        if name not in self.paths:
            tail = f"/{name.replace(os.sep, '/')}"
            known = [path for path in self.follow if tail.endswith(f"/{path}")]
            top = self.folder + os.sep
            if known and not os.path.abspath(os.path.join(top, name)).startswith(top):
                known = []
            self.paths[name] = max(known, key=len, default="")
        return self.paths[name]

    def _stop(self, why: str) -> None:
        self.end = self.end or why
        self.stack.clear()
        if self.never_ends:
            raise Stop
        self.pause()

    def _on_tick(self, *_: object) -> None:
        if self.stack or self.end:
            self.idle_ticks += 1
        if self.idle_ticks >= STUCK_TICKS:
            self._stop("stuck")

    def _is_unsteady(self, frame: types.FrameType, function: Any) -> bool:
        name, is_followed = function.__name__, bool(self._path_of(frame.f_code))
        if name in ("id", "get_ident"):  # much code uses them, and never lets them out
            return bool(self.stack) and self.stack[-1].frame is frame
        if name == "seed" and frame.f_locals.get("a", 0) is not None:
            return False
        if name == "time" and type(function.__self__) is not types.ModuleType:  # a datetime's
            return False
        module = str(frame.f_globals.get("__name__")).partition(".")[0]
        return is_followed or bool(self.stack and not self.loading and module not in SELF_CONTAINED)

    def _on_built_in(self, frame: types.FrameType, event: str, function: Any) -> None:
        if event != "c_call":
            return
        name = function.__name__
        if name in UNSTEADY:
            if self._is_unsteady(frame, function):
                self._stop("unsteady")
        elif name == "exec" and not self.end:
            sys.settrace(self._on_call)  # doctest clears it after each example
        elif name in ("_exit", "abort", "kill", "raise_signal") and self.never_ends:
            self._stop("died")

    def _on_call(self, frame: types.FrameType, *_: object, line: int = 0) -> Any:
        code = frame.f_code
        if self.loading or self.end:
            return None
        if code.co_name == "<module>" and not code.co_filename.startswith("<doctest"):
            self.loading, frame.f_trace_lines = frame, False
            return self._on_loading
        if code.co_name == "_get_candidate_names" and self.stack:  # tempfile draws a name
            self._stop("unsteady")
        path = self._path_of(code)
        if not path or code.co_name[0] == "<":
            return None
        if frame.f_back and frame.f_back.f_globals.get("__name__") in EXPLAINERS:
            return None
        is_followed = any(first <= code.co_firstlineno <= last for first, last in self.follow[path])
        if not code.co_flags & IS_FUNCTION or not is_followed:
            return None
        if self.stack:
            self._note_changes(self.stack[-1])
        call = Call(frame, path, len(self.stack))
        call.line = line or call.line
        self.stack.append(call)
        changes = self._changes(call)
        given = {name: changes[name] for name in changes if name not in call.globals}
        name = getattr(code, "co_qualname", code.co_name)  # the first came with Python 3.11
        self._add(call, given, "call", name.replace("<locals>.", ""))
        return self._on_event

    def _on_loading(self, _: types.FrameType, event: str, __: object) -> Any:
        if event == "return":
            self.loading = None
        return self._on_loading

    def _on_event(self, frame: types.FrameType, event: str, value: Any) -> Any:
        if id(frame) in self.paused and all(call.frame is not frame for call in self.stack):
            # Python 3.11 reports no call if what a frame waited for has caught a cancellation.
            self._on_call(frame, line=self.paused.pop(id(frame)))
        if not self.stack or self.stack[-1].frame is not frame:
            return self._on_event
        call = self.stack[-1]
        if self.end:
            if event != "line":  # of the outermost call of a long run, whose end is worth seeing
                self._on_end(call, event, value)
            return self._on_event
        self._note_changes(call)
        if event != "line":
            self._on_end(call, event, value)
        elif len(self.steps) < MOST_STEPS and self.characters < MOST_CHARACTERS:
            call.line = frame.f_lineno or call.line
            self._add(call, {})
        elif self.never_ends:
            self._stop("long")
        else:
            self.end = "long"
            for running in self.stack:
                running.frame.f_trace_lines = False
            del self.stack[1:]
        return self._on_event

    def _on_end(self, call: Call, event: str, value: Any) -> None:
        frame = call.frame
        doing = _instruction(frame)
        if event == "exception":
            if not self.end and doing not in ITERATING:
                self._mark(call, "raise", value[1])
            return
        self.stack.pop()
        if self.end and doing.startswith("RETURN"):
            self.end, call.line = "skipped", frame.f_lineno or call.line
            self._add(call, self._changes(call))
        if doing.startswith("RETURN"):
            self._mark(call, "return", value)
        elif doing in YIELDING and not self.end and call.step[4] != "raise":
            self.paused[id(frame)] = call.line
            if not frame.f_code.co_flags & IS_COROUTINE:
                self._mark(call, "yield", value)
            elif call.step is self.steps[-1] and call.step[4] == "call":
                self.steps.pop()  # it woke only to wait again, as it may hundreds of times
            else:
                self._mark(call, "wait", "")

    def _mark(self, call: Call, event: str, value: object) -> None:
        if call.step is not self.steps[-1] or call.step[4]:
            self._add(call, {})
        call.step[4:] = event, "" if event == "wait" else self._text(value)

    def _add(self, call: Call, changes: dict[str, str], event: str = "", detail: str = "") -> None:
        call.step = [call.path, call.line, call.depth, changes, event, detail]
        self.steps.append(call.step)
        self.idle_ticks = 0

    def _note_changes(self, call: Call) -> None:
        """They belong to the line that ran last, which gets a further step if it called another."""
        if changes := self._changes(call):
            if call.step is self.steps[-1]:
                call.step[3].update(changes)
            else:
                self._add(call, changes)

    def _text(self, value: object) -> str:
        text = shortened(short_repr(value, self.aliases), LONGEST_RECORDED)
        return text.encode(errors="backslashreplace").decode()

    def _changes(self, call: Call) -> dict[str, str]:
        frame, seen, changes = call.frame, call.seen, {}
        variables = list(frame.f_locals.items())
        if variables and variables[0][0] == "self" and is_case_object(variables[0][1]):
            instance = variables[0][1]
            fields = [(f"self.{name}", value) for name, value in attributes(instance).items()]
            if hasattr(type(instance), "assertEqual"):  # a test's private fields are unittest's
                fields = [field for field in fields if not field[0].startswith("self._")]
            if not isinstance(instance, (dict, list, set, tuple)):  # it has only its fields
                del variables[0]
            variables += fields
        variables += [(name, frame.f_globals.get(name)) for name in call.globals]
        for name, value in variables[:MOST_VARIABLES]:
            before, kind = seen.get(name), type(value)
            if before and before[0] is value and kind in SCALARS:
                continue
            if name[0] in ".@" or issubclass(kind, CODE):  # Python's and pytest's own, and code
                continue
            text = self._text(value)
            seen[name] = value if kind in SCALARS else seen, text  # keep nothing else alive
            if not before or before[1] != text:
                changes[name] = text
                self.characters += min(len(text), LONGEST)
        return changes
