"""The files that a family folder may have, and which of them are held with the repair."""

import posixpath
import re

from site_builder.content.text import portable
from site_builder.model import ROLES, STAGE_NAMES, Role, role_of

SOLVER_FILES = {role: f"{name}.py" for role, name in STAGE_NAMES.items()}
HELD_FILES = (SOLVER_FILES[Role.REPAIR], "generate.py", "repair.md", "equivalent.toml")
# Those of the plainest family.
FILES = (
    "case.md",
    SOLVER_FILES[Role.FAILURE],
    "fixtures.py",
    SOLVER_FILES[Role.ATTEMPT],
    *HELD_FILES,
)

SHARED, TESTS, HELD_OUT, LOCK_FILE = "shared", "tests", "held-out", "requirements.lock"
CONTROLS = f"{HELD_OUT}/controls"  # a folder of files to lay over a stage
CONTROLS_LIST, CONTROLS_LOCK = f"{CONTROLS}.toml", f"{HELD_OUT}/{LOCK_FILE}"
CONTROLS_NPM_LOCK = f"{CONTROLS}/package-lock.json"
STAGE_NAME = re.compile(rf"(?:{'|'.join(ROLES)})(?:[-_][a-z0-9_-]{{1,60}})?")
TEST_FILE = re.compile(r"test_.*\.py|conftest\.py")

RECORD_ENDINGS = (".json", ".jsonl", ".ndjson")
REPAIR_ENDING = f".{SOLVER_FILES[Role.REPAIR]}"  # after a record's id, for a repair beside it
BUNDLE = "bundle"  # the part with a project's files, for its records


def name_in_family(path: str) -> str:
    """A file's name in its family, from its path there as typed or as the disk spells it."""
    top, slash, below = posixpath.normpath(portable(path).replace("\\", "/")).partition("/")
    if not top.startswith("test_"):
        top = top.lower()
    return top + slash + below


def stage_of(name: str) -> str | None:
    """The stage that a file of a family belongs to, as its code, its data or its note."""
    top, inside, _ = name.partition("/")
    if not inside:
        top, ending = posixpath.splitext(top)
        if ending not in (".py", ".md"):
            return None
    return top if STAGE_NAME.fullmatch(top) else None


def is_family_file(name: str) -> bool:
    """Whether a file of this name is read at the top of a family."""
    return name in (*FILES, LOCK_FILE) or bool(stage_of(name) or TEST_FILE.fullmatch(name))


def is_tree(name: str) -> bool:
    """Whether a folder of this name is taken whole."""
    return name in (SHARED, TESTS, HELD_OUT) or bool(STAGE_NAME.fullmatch(name))


def is_held(name: str) -> bool:
    """Whether a file, by its path in a family, is for members where the repair is."""
    if name in HELD_FILES or name.startswith(f"{HELD_OUT}/"):
        return True
    return role_of(stage_of(name) or "") is Role.REPAIR


def stage_order(name: str) -> tuple[int, str]:
    """By role, and then by name."""
    return list(Role).index(role_of(name) or Role.REPAIR), name
