"""The front matter of case.md."""

import contextlib
import datetime
from typing import Annotated, Any

import msgspec

from site_builder.common import ids, limits
from site_builder.load import front_matter, structured
from site_builder.load.file_names import name_in_family
from site_builder.load.text import portable
from site_builder.model import (
    DEFAULT_ENTRY,
    About,
    File,
    Megabytes,
    Repair,
    Seconds,
    Site,
    Tolerance,
)
from site_builder.problems import refuse


class OwnLimits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A family's `limits`. For any that it leaves out, the site's applies."""

    seconds: Seconds | None = None
    memory_mb: Megabytes | None = None


class Keys(msgspec.Struct, frozen=True):
    """Every key that it may have. docs/reference.md describes them."""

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
    limits: OwnLimits | None = None
    tests: tuple[str, ...] = ()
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
    data, head, body = front_matter.split(case)
    if not data:
        cause = "it has no front matter" if case.text.strip() else "the file is empty"
        raise refuse(case.path, cause, "Start it with id, title and category between +++ lines.")
    structured.check_format(data, head)
    if "date" in data:
        data["date"] = _day_of(data["date"])
    if site:
        data.setdefault("format", site.format)
    if has_tests or data.get("tests"):
        data.setdefault("variants", 1)
    if site and site.variants:
        data.setdefault("variants", site.variants)
    keys = structured.convert(data, Keys, head)
    for key, text in [("id", keys.id), *(("more_ids", extra) for extra in keys.more_ids)]:
        if not ids.PATTERN.fullmatch(text):
            cause = f"the id {text[:80]!r} is not a plain name"
            raise refuse(case.path, cause, ids.HINT, structured.line_of(head, key))
    if len(keys.more_ids) >= keys.variants:
        cause = "`more_ids` names the last variants, and there are too few"
        raise refuse(case.path, cause, "Raise `variants`.", structured.line_of(head, "more_ids"))
    if keys.more_ids and len(set(map(ids.id_key, keys.ids))) < keys.variants:
        cause = "`more_ids` repeats an id of this family"
        raise refuse(case.path, cause, "Use free ids.", structured.line_of(head, "more_ids"))
    name = keys.family or portable(folder_name)
    group = keys.evaluation_group or name
    extra = structured.extra_of(keys.extra, Keys.__struct_fields__, head)
    include = tuple(map(name_in_family, keys.include))
    return msgspec.structs.replace(
        keys, family=name, evaluation_group=group, extra=extra, include=include
    ), body
