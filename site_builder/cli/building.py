"""`build`, `serve` and `verify`."""

import argparse
import os
from typing import TYPE_CHECKING

from site_builder import api
from site_builder.cli import terminal
from site_builder.cli.terminal import say
from site_builder.common.visible import visible
from site_builder.options import Report

if TYPE_CHECKING:
    from site_builder.site.serve import Banner

KEPT = "The last good pages stay. Save again to rebuild."
FAILED = f"The build failed, so this page does not show your last save. {KEPT}"
IN_TERMINAL = "A held file needs attention. The terminal says which, and why."


def build(arguments: argparse.Namespace) -> int:
    with terminal.options(arguments) as options:
        report = api.build(
            arguments.out, options, base_url=arguments.base_url, keep_going=arguments.keep_going
        )
    terminal.complaints(report)
    if report.site_bytes is None:
        terminal.tell(f"Nothing was written to {arguments.out}.")
    else:
        size = report.site_bytes / (1 << 20)
        say(f"Built {terminal.totals(report)}; {size:,.1f} MiB in {arguments.out}")
    return 0 if report.ok else 1


def _show_rebuild(report: Report) -> "Banner | None":
    from site_builder.judge.examined import HeldDetail
    from site_builder.site.serve import Banner

    terminal.complaints(report)
    messages = [  # any program on this machine can fetch a page
        IN_TERMINAL if isinstance(problem, HeldDetail) else terminal.problem_text(problem)
        for problem in sorted(report.problems, key=lambda problem: problem.warning)
    ]
    if report.site_bytes is None:
        terminal.tell(KEPT)
        return Banner(True, FAILED, "\n".join([*map(visible, report.notices), *messages]))
    say(f"Built {terminal.totals(report)}")
    heading = terminal.counted(len(messages), "warning")
    return Banner(False, heading, "\n".join(messages)) if messages else None


def serve(arguments: argparse.Namespace) -> int:
    from site_builder.site.serve import serving

    with terminal.options(arguments) as options, serving(options, arguments.port) as server:
        address = None
        for report in server.builds():
            server.show(_show_rebuild(report))
            if server.address != address:
                address = server.address
                say(f"Serving {address}")
    return 0


def verify(arguments: argparse.Namespace) -> int:
    with terminal.options(arguments) as options:
        report = api.verify(
            arguments.target, options, code=arguments.code or os.environ.get("SITE_BUILDER_CODE")
        )
    terminal.complaints(report)
    if report.ok:
        say(f"Verified {terminal.totals(report)}")
    return 0 if report.ok else 1
