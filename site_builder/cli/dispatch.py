"""Run the command that the arguments name, and turn its failures into an exit status."""

import atexit
import gc
import importlib
import os
import sys
from collections.abc import Sequence

from site_builder.cli import terminal
from site_builder.cli.arguments import parser
from site_builder.problems import ContentError, MachineError, UsageError

CONTENT_PROBLEM, WRONG_USAGE, MACHINE_FAULT = 1, 2, 3
KEEPING_RUNS = ("build", "check", "export", "score", "serve")  # the commands that fill the cache


def run(argv: Sequence[str] | None) -> int:
    gc.set_threshold(50_000)  # a command makes many objects and few cycles
    atexit.register(gc.freeze)  # or Python would walk them all once more before it exits
    terminal.prepare()
    arguments = parser().parse_args(argv)
    module, _, function = arguments.handler.partition(":")
    try:
        # Each command imports only what it needs, which keeps the small ones quick.
        command = getattr(importlib.import_module(f"site_builder.cli.{module}"), function)
        status: int = command(arguments)
        sys.stdout.flush()
        return status
    except ContentError as error:
        terminal.problems(error.problems)
        return CONTENT_PROBLEM
    except UsageError as error:
        terminal.tell(f"error: {error}")
        return WRONG_USAGE
    except KeyboardInterrupt as interrupt:
        if getattr(arguments, "scheduler", None):  # a family's runs come back all together
            interrupt.add_note("Finished families are kept for the next time.")
        elif function in KEEPING_RUNS:
            interrupt.add_note("Finished runs are kept for the next time.")
        raise
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return MACHINE_FAULT
    except (MachineError, OSError) as error:
        terminal.tell(f"error: {error}")
        return MACHINE_FAULT
    except Exception as error:
        if os.environ.get("SITE_BUILDER_DEBUG"):
            raise
        terminal.tell(f"error: the builder failed with {type(error).__name__}: {str(error)[:200]}")
        terminal.tell("Set SITE_BUILDER_DEBUG=1 for a traceback, and please report it.")
        return MACHINE_FAULT
