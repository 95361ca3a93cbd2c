"""Tell an exception that comes of running in a browser from one that the code has earned."""

import errno
import sys
from types import CodeType
from typing import Any

PACKAGES = "/packages/"
NARROW = "has 32-bit sizes, and a number here is too large for them"
NO_PROCESSES = "cannot start a process or open a socket"
# Python gives these no class of their own, so only their words tell.
BY_MESSAGE = (
    (RuntimeError, "can't start new thread", "cannot start a thread"),
    (NotImplementedError, "multiprocessing", NO_PROCESSES),
    (OverflowError, "C ssize_t", NARROW),
    (OverflowError, "C long", NARROW),
    (OverflowError, "index-sized integer", NARROW),
    (OverflowError, "too many digits in integer", NARROW),
    (OverflowError, "is too long", NARROW),
    (ValueError, "<= sys.maxsize", NARROW),
    (ValueError, "unsupported hash type", "lacks OpenSSL's hashes"),
    (Exception, "'l' format requires", NARROW),
    (Exception, "'L' format requires", NARROW),
)
MISSING_NAMES = {
    "hashlib": ("pbkdf2_hmac", "scrypt"),
    "signal": ("alarm", "setitimer", "pthread_kill"),
}
ON_NO_LINUX = {"msvcrt", "nt", "winreg", "winsound", "_winapi"}


def _missing_name(error: BaseException) -> str | None:
    if isinstance(error, AttributeError):
        module, name = getattr(error.obj, "__name__", ""), error.name
    else:
        module, name = getattr(error, "name", ""), getattr(error, "name_from", "")
    if name in MISSING_NAMES.get(module, ()):
        return f"lacks {module}.{name}"
    return None


def _gap_of(error: BaseException, left_out: list[str]) -> str | None:
    """What Python in the browser lacks, as the end of a sentence about it."""
    if isinstance(error, ModuleNotFoundError):
        is_standard = error.name in sys.stdlib_module_names - ON_NO_LINUX
        return f"lacks the module {error.name}" if is_standard or error.name in left_out else None
    if isinstance(error, AttributeError | ImportError):
        return _missing_name(error)
    if type(error).__name__ == "ZoneInfoNotFoundError":
        return "has no time zone database"
    if isinstance(error, OSError):
        return NO_PROCESSES if error.errno in (errno.ENOSYS, errno.ENOTSUP) else None
    if error.args and type(error.args[0]) is str:
        for kind, words, gap in BY_MESSAGE:
            if isinstance(error, kind) and words in error.args[0]:
                return gap
    return None


def watch(left_out: list[str]) -> dict[str, str]:
    """Note the first gap that code outside the standard library meets, even if it catches it."""
    monitoring: Any = vars(sys)["monitoring"]  # newer than the builder's oldest Python
    standard = ("<frozen", "/lib/", f"{PACKAGES}_pytest/", f"{PACKAGES}pluggy/")
    first: dict[str, str] = {}

    def on_raise(code: CodeType, _: int, error: BaseException) -> None:
        if first or code.co_filename.startswith(standard):
            return
        gap = _gap_of(error, left_out)
        if gap:
            first.update(gap=gap, gap_error=type(error).__name__)

    tool = 4  # one that Python gives to no debugger, profiler or coverage tool
    monitoring.use_tool_id(tool, "gaps")
    monitoring.register_callback(tool, monitoring.events.RAISE, on_raise)
    monitoring.set_events(tool, monitoring.events.RAISE)
    return first
