"""The command line: the only code that prints.

This module imports nothing that takes time, so that Ctrl-C is handled from the first moment.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

INTERRUPTED = 130


def main(argv: "Sequence[str] | None" = None) -> int:
    """Run one command and return its exit status."""
    try:
        if argv is None and sys.getfilesystemencoding() == "ascii":
            _start_again_in_utf_8()
        from site_builder.cli.dispatch import run

        return run(argv)
    except KeyboardInterrupt as interrupt:
        print("Interrupted.", *getattr(interrupt, "__notes__", ()), file=sys.stderr)
        return INTERRUPTED


def _start_again_in_utf_8() -> None:
    """In a locale that knows only ASCII, Python could not even name a file `café`."""
    os.environ["PYTHONUTF8"] = "1"  # for the interpreters that this one starts
    os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
