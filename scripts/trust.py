"""Answer, by the exit status, what scripts/build and scripts/test ask before they run case code.

trust.py confined           Can this machine confine case code?
trust.py shipped ARGUMENTS  Would `build ARGUMENTS` run only the shipped archive, unchanged?
trust.py renew              Record content/ as the shipped archive, once you have reviewed it.
"""

import hashlib
import os
import sys
from pathlib import Path

CONTENT, DIGEST = Path("content"), Path("scripts/shipped.sha256")
OTHER_CODE = ("--content", "--private")


def content_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(CONTENT.rglob("*"), key=Path.as_posix):
        if path.is_symlink():
            data = b"link " + os.fsencode(path.readlink())
        elif path.is_file():
            data = b"file " + path.read_bytes()
        else:
            continue
        digest.update(os.fsencode(path.as_posix()) + b"\0" + hashlib.sha256(data).digest())
    return digest.hexdigest()


def is_shipped(arguments: list[str]) -> bool:
    for argument in arguments:
        name = argument.partition("=")[0]  # an option may be abbreviated
        if len(name) > 2 and any(option.startswith(name) for option in OTHER_CODE):
            return False
    return content_digest() == DIGEST.read_text().strip()


def is_confined() -> bool:
    from site_builder.problems import MachineError
    from site_builder.sandbox.confinement import shortfall

    try:
        shortfall(required=True)
    except MachineError:
        return False
    return True


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["confined"]:
            sys.exit(not is_confined())
        case ["shipped", *given]:
            sys.exit(not is_shipped(given))
        case ["renew"]:
            DIGEST.write_text(content_digest() + "\n")
        case _:
            sys.exit(__doc__)
