"""requirements.lock: the exact version of every package that a family's pins bring with them."""

from site_builder.content.keys import Keys, is_well_formed
from site_builder.model import Environment, File
from site_builder.problems import refuse

LOCKED_FOR = "# Locked for: "
HASH_OPTION = "--hash="


def wanted(keys: Keys, has_tests: bool) -> Environment:
    """What the lock is made for. The builder's pytest suits only its own Python and its pluggy."""
    pinned = Environment(keys.python, keys.requires)
    needs_pytest = bool(keys.python or {"pluggy", "iniconfig"} & pinned.names)
    if (has_tests or keys.tests) and needs_pytest and "pytest" not in pinned.names:
        return Environment(keys.python, (*keys.requires, "pytest"))
    return pinned


def _heading(pinned: Environment) -> str:
    heading = LOCKED_FOR + " ".join(sorted(pinned.requires))
    return f"{heading} on Python {pinned.python}" if pinned.python else heading


def parse(text: str, python: str) -> Environment:
    """The packages of a requirements file, as uv writes one. Nothing is checked here."""
    requires, hashes = [], {}
    for line in text.replace("\\\n", " ").split("\n"):
        pin, *digests = (part.strip() for part in line.split(HASH_OPTION))
        if pin and not pin.startswith("#"):
            requires.append(pin)
            if digests:
                hashes[pin] = tuple(digests)
    return Environment(python, tuple(requires), hashes)


def requirements(environment: Environment) -> str:
    """A requirements file, for uv or pip."""
    text = ""
    for pin in environment.requires:
        options = [HASH_OPTION + digest for digest in environment.hashes.get(pin, ())]
        text += " \\\n    ".join([pin, *options]) + "\n"
    return text


def lock_text(pinned: Environment, locked: Environment) -> str:
    return f"{_heading(pinned)}\n{requirements(locked)}"


def read_lock(pinned: Environment, text: str) -> Environment | None:
    """None if the lock was not made for these pins."""
    lines = [line.strip() for line in text.split("\n")]
    return parse(text, pinned.python) if _heading(pinned) in lines else None


def refuse_hand_written(lock: File, pinned: Environment) -> None:
    """For a lock that does not fit. One with just our heading and pins may be made again."""
    heading, _, rest = lock.text.partition("\n")
    if not heading.startswith(LOCKED_FOR) or "#" in rest or not is_well_formed(parse(rest, "")):
        cause = "it was written by hand, and does not say that it is for the pins in `requires`"
        remedy = f"Start it with the line `{_heading(pinned)}`, or delete it to get a new one."
        raise refuse(lock.path, cause, remedy)
