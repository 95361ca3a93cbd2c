"""The keys of case.md's front matter, and the rules for their values and for site.toml's.

To add a key, give `Keys` a field and describe it in docs/reference.md. If `About` has a field of
the same name, the value reaches every case and its record. A rule for it goes in `check_about`.
"""

import contextlib
import datetime
import re
from collections.abc import Iterable
from typing import Annotated, Any

import msgspec

from site_builder.common import ids, limits
from site_builder.content import structured
from site_builder.content.file_names import name_in_family
from site_builder.content.structured import line_of
from site_builder.content.text import portable
from site_builder.model import (
    DEFAULT_ENTRY,
    REPORTS,
    About,
    Environment,
    File,
    Megabytes,
    Repair,
    Seconds,
    Site,
    Tolerance,
)
from site_builder.problems import Problem, refuse

WEB_ADDRESS = re.compile(r"https?://\S+")
LANGUAGE = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*")
DOTTED = r"[^\W\d]\w*(\.[^\W\d]\w*)*"
ENTRY = re.compile(f"({DOTTED}:)?{DOTTED}")
ENTRY_HINT = 'Write "name", or "package.module:name".'
PIN = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?==[0-9][0-9A-Za-z.!+_-]*")
# A pin with any marker. Nothing in it can end a string of TOML, or start an option or a comment.
LOCKED_PIN = re.compile(rf"{PIN.pattern}( ?; ?([\w .'<>=!~()*]|\b-\b)+)?", re.ASCII)
HASH = re.compile(r"(sha256|sha384|sha512|md5|blake2b):[0-9a-f]+")
PYTHON_VERSION = re.compile(r"3\.([89]|[1-9][0-9])")
PYTHON_HINT = 'Write its first two numbers, such as "3.9".'
PIN_HINT = 'Give a name and an exact version, such as "numpy==2.3.4", and no address.'
TOOL = re.compile(r"\w[\w.+-]{,99}", re.ASCII)
REPORT_HINT = f"Name the format that it writes to $REPORT: {', '.join(REPORTS)}."
LANGUAGE_HINT = 'Write one such as "de", "ar" or "pt-BR".'


class FamilyLimits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A family's `limits`. For any that it leaves out, the site's applies."""

    seconds: Seconds | None = None
    memory_mb: Megabytes | None = None


class Keys(msgspec.Struct, frozen=True):
    """Every key that the front matter may have."""

    id: str
    title: str
    category: str
    format: int = 1  # only `upgrade` reads it
    variants: Annotated[int, msgspec.Meta(ge=1, le=limits.VARIANTS)] = 5
    family: str = ""
    evaluation_group: str = ""
    more_ids: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    language: str = ""
    date: datetime.date | None = None
    license: str = ""
    created_by: str = ""
    source: str | tuple[str, ...] | None = None
    tolerance: Tolerance | None = None
    keeps_arguments: bool = False
    repair: Repair | None = None
    withdrawn: str | None = None
    replaced_by: str | None = None
    draft: bool = False
    entry: str = DEFAULT_ENTRY
    limits: FamilyLimits | None = None
    tests: tuple[str, ...] = ()
    command: str = ""
    report: str = ""
    tools: tuple[str, ...] = ()
    python: str = ""
    requires: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    extra: dict[str, Any] = {}

    @property
    def ids(self) -> list[str]:
        running = range(self.variants - len(self.more_ids))
        return [*(ids.shifted(self.id, step) for step in running), *self.more_ids]

    def is_held(self, site: Site) -> bool:
        return (self.repair or site.repair) == "members"


# A key of the front matter that About has too is passed on as it is.
SHARED_KEYS = [key for key in Keys.__struct_fields__ if key in About.__struct_fields__]
SHARED_KEYS.remove("limits")  # it is laid over the site's first


def _day_of(value: object) -> object:
    """The day of a timestamp, quoted or not. Any other value is left for the usual checks."""
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            value = datetime.datetime.fromisoformat(value.strip())
    return value.date() if isinstance(value, datetime.datetime) else value


def read_keys(
    case: File, folder_name: str, site: Site | None = None, has_tests: bool = False
) -> tuple[Keys, File]:
    """The front matter, with its defaults filled in, and the body."""
    data, head, body = structured.split(case)
    if not data:
        cause = "it has no front matter" if case.text.strip() else "the file is empty"
        raise refuse(case.path, cause, "Start it with id, title and category between +++ lines.")
    structured.check_format(data, head)
    if "date" in data:
        data["date"] = _day_of(data["date"])
    if site:
        data.setdefault("format", site.format)
    if has_tests or data.get("tests") or data.get("command"):
        data.setdefault("variants", 1)
    if site and site.variants:
        data.setdefault("variants", site.variants)
    keys = structured.convert(data, Keys, head)
    for key, text in [("id", keys.id), *(("more_ids", extra) for extra in keys.more_ids)]:
        if not ids.PATTERN.fullmatch(text):
            cause = f"the id {text[:80]!r} is not a plain name"
            raise refuse(case.path, cause, ids.HINT, line_of(head, key))
    if len(keys.more_ids) >= keys.variants:
        cause = "`more_ids` names the last variants, and there are too few"
        raise refuse(case.path, cause, "Raise `variants`.", line_of(head, "more_ids"))
    if keys.more_ids and len(set(map(ids.id_key, keys.ids))) < keys.variants:
        cause = "`more_ids` repeats an id of this family"
        raise refuse(case.path, cause, "Use free ids.", line_of(head, "more_ids"))
    family = keys.family or portable(folder_name)
    keys = msgspec.structs.replace(
        keys,
        family=family,
        evaluation_group=keys.evaluation_group or family,
        extra=structured.extra_of(keys.extra, Keys.__struct_fields__, head),
        include=tuple(map(name_in_family, keys.include)),
    )
    return keys, body


def _is_date(text: str) -> bool:
    try:
        return datetime.date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def is_well_formed(environment: Environment) -> bool:
    """Whether it has only pins and hashes, and so can give uv no address, path or option."""
    digests = [digest for listed in environment.hashes.values() for digest in listed]
    pins_hold = all(map(LOCKED_PIN.fullmatch, environment.requires))
    return pins_hold and all(map(HASH.fullmatch, digests))


def check_about(about: About, file: File) -> list[Problem]:
    link = all(map(WEB_ADDRESS.fullmatch, about.sources))
    language = not about.language or LANGUAGE.fullmatch(about.language)
    successor = about.replaced_by is None or ids.PATTERN.fullmatch(about.replaced_by)
    explained = about.replaced_by is None or about.withdrawn is not None
    python = not about.python or PYTHON_VERSION.fullmatch(about.python)
    pins = is_well_formed(about.environment)
    command, tools = about.command, all(map(TOOL.fullmatch, about.tools))
    is_plain = not command or (about.environment.is_bare and "\0" not in command)
    rules = [
        ("title", about.title.strip(), "is empty", "Name the failure."),
        ("category", about.category.strip(), "is empty", "Name one."),
        ("tags", all(tag.strip() for tag in about.tags), "has an empty tag", "Remove it."),
        ("source", link, "is not an http or https address", "Link the report."),
        ("date", about.date is None or _is_date(about.date), "is no date", "Write 2026-01-31."),
        ("withdrawn", about.withdrawn != "", "is empty", "Say why the case was withdrawn."),
        ("entry", ENTRY.fullmatch(about.entry), "is no function's name", ENTRY_HINT),
        ("python", python, "is no version from 3.8 on", PYTHON_HINT),
        ("requires", pins, "has more than pins", PIN_HINT),
        ("command", not command or about.report in REPORTS, "needs `report`", REPORT_HINT),
        ("command", is_plain, "goes with no `python`, `requires` or NUL", "Remove that."),
        ("command", len(command) <= limits.COMMAND, "is too long", "Move it into a script."),
        ("report", command or not about.report, "needs `command`", "Add it."),
        ("tools", command or not about.tools, "needs `command`", "Add it."),
        ("tools", tools, "has more than names", 'Name programs of the PATH, such as "node".'),
        ("language", language, "is no language tag", LANGUAGE_HINT),
        ("replaced_by", successor, "is no case id", ids.HINT),
        ("replaced_by", explained, "needs `withdrawn`", "Say there why it was replaced."),
    ]
    return _violations(rules, file)


def check_site(site: Site, file: File) -> list[Problem]:
    repository = not site.repository or WEB_ADDRESS.fullmatch(site.repository)
    rules = [
        ("id_prefix", re.fullmatch(ids.PREFIX, site.id_prefix), "is not a plain name", ids.HINT),
        ("language", LANGUAGE.fullmatch(site.language), "is no language tag", LANGUAGE_HINT),
        ("repository", repository, "is not an http or https address", "Link its web page."),
    ]
    return _violations(rules, file)


def _violations(rules: Iterable[tuple[str, object, str, str]], file: File) -> list[Problem]:
    return [
        Problem(file.path, f"`{key}` {cause}", remedy, line_of(file, key))
        for key, holds, cause, remedy in rules
        if not holds
    ]
