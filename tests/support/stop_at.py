"""Run as a script: stop a write at its N-th change to the disk, as a kill or a fault would.

python stop_at.py HOW FOLDER        every N, on a small site; each leaves FOLDER/N/out
python stop_at.py HOW N ARGUMENT... one N, in the write step of a real command
"""

import errno
import itertools
import os
import signal
import sys
from pathlib import Path

from site_builder import cli
from site_builder.site.output import Output

CHANGES = {"os.rename", "os.remove", "os.rmdir", "os.mkdir"}
OLD = {"same": b"=", "edited": b"1", "gone/a/b": b"1", "was-file": b"1", "was-folder/x": b"1"}
NEW = {"same": b"=", "edited": b"2", "new/a/b": b"2", "was-file/x": b"2", "was-folder": b"2"}
STOPPED = 9


def publish(out, files):
    output = Output(out, [])
    with output.opened() as staging:
        staging.put(files.items())
        output.publish(set(files))


def arm(how, point):
    count = itertools.count(1)

    def hook(event, arguments):
        writes = event in CHANGES or (event == "open" and arguments[2] & os.O_WRONLY)
        if writes and next(count) == point:
            if how == "full":
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            signal.raise_signal(signal.SIGKILL if how == "kill" else signal.SIGINT)

    sys.addaudithook(hook)
    return count


def every_point(how, folder, first):
    for point in itertools.count(1):
        out = Path(folder, str(point), "out")
        out.mkdir(parents=True)
        (out / "CNAME").write_bytes(b"example.org")
        if first:
            publish(out, first)
        if not os.fork():
            count = arm(how, point)
            try:
                publish(out, NEW)
            finally:
                os._exit(STOPPED if next(count) > point else 0)
        if not os.wait()[1]:
            return


def in_command(how, point, arguments):
    real = Output.publish

    def armed(self, paths):
        arm(how, point)
        real(self, paths)

    Output.publish = armed
    sys.exit(cli.main(arguments))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    how, where, *rest = sys.argv[1:]
    if rest:
        in_command(how, int(where), rest)
    every_point(how, Path(where, "first"), {})
    every_point(how, Path(where, "again"), OLD)
