"""What a case's description must satisfy, whichever format it came in."""

import datetime
import re

from site_builder.load.structured import line_of
from site_builder.model import About, File
from site_builder.problems import Problem


def _is_date(text: str) -> bool:
    try:
        return datetime.date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def check_about(about: About, file: File) -> list[Problem]:
    link = about.source is None or re.fullmatch(r"https?://\S+", about.source)
    rules = [
        ("title", about.title.strip(), "is empty", "Name the failure."),
        ("category", about.category.strip(), "is empty", "Name one."),
        ("tags", all(tag.strip() for tag in about.tags), "has an empty tag", "Remove it."),
        ("source", link, "is not an http or https address", "Link the report."),
        ("date", about.date is None or _is_date(about.date), "is no date", "Write 2026-01-31."),
        ("withdrawn", about.withdrawn != "", "is empty", "Say why the case was withdrawn."),
    ]
    return [
        Problem(file.path, f"`{key}` {cause}", remedy, line_of(file, key))
        for key, holds, cause, remedy in rules
        if not holds
    ]
