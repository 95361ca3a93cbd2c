"""TOML and JSON into typed values, with problems that name the key and the line."""

import json
import re
import tomllib
from collections.abc import Collection
from typing import Any, TypeVar

import msgspec

from site_builder.model import File
from site_builder.problems import ContentError, Problem, refuse, suggest

T = TypeVar("T")
TOO_DEEP = "it is nested too deeply"


def line_of(file: File, key: str) -> int:
    found = re.search(rf'^[ \t]*[\["]?{re.escape(key)}["\]]?[ \t]*(?:[=:]|$)', file.text, re.M)
    return file.line + (file.text.count("\n", 0, found.start()) if found else 0)


def parse_toml(file: File) -> dict[str, Any]:
    try:
        return tomllib.loads(file.text)
    except RecursionError:
        raise refuse(file.path, TOO_DEEP, "Flatten it.", file.line) from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        lines = file.text.rstrip("\n").split("\n")
        found = re.match(r"line (\d+)", place)
        number = min(int(found[1]), len(lines)) if found else len(lines)
        remedy = 'Write `key = "text"`, with the quotes.'
        if cause.startswith(("Cannot overwrite", "Cannot declare")):
            cause = f"the key `{lines[number - 1].partition('=')[0].strip()}` is given twice"
            remedy = "Keep one."
        raise refuse(file.path, f"invalid TOML: {cause}", remedy, file.line + number - 1) from None


def parse_json(file: File) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries = dict(pairs)
        if len(entries) < len(pairs):
            seen: set[str] = set()
            for key, _ in pairs:
                if key in seen:
                    cause = f"the key `{key}` is given twice"
                    raise refuse(file.path, cause, "Keep one.", line_of(file, key))
                seen.add(key)
        return entries

    if not file.text.strip():
        raise refuse(file.path, "the file is empty", "Restore or remove it.", file.line)
    try:
        return json.loads(file.text, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(file.text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the JSON is cut off" if cut_off else f"invalid JSON: {error.msg}"
        line = file.line + error.lineno - 1
        raise refuse(file.path, cause, "Mend it, or fetch it again.", line) from None
    except (RecursionError, ValueError):
        cause = f"{TOO_DEEP}, or a number has too many digits"
        raise refuse(file.path, cause, "Simplify it.", file.line) from None


def check_format(data: Any, file: File, newest: int = 1) -> None:
    version = data.get("format", 1) if isinstance(data, dict) else 1
    if type(version) is not int or not 1 <= version <= newest:
        cause = f"it has format {version!r}, and this release reads format {newest}"
        raise refuse(file.path, cause, "Upgrade the builder.", line_of(file, "format"))


def unknown_keys(data: Collection[str], known: Collection[str], file: File) -> list[Problem]:
    return [
        Problem(file.path, f"unknown key `{key}`", suggest(key, known), line_of(file, key))
        for key in data
        if key not in known
    ]


def convert(data: Any, kind: type[T], file: File) -> T:
    """Data as a Struct. Every unknown key is reported, and then the first wrong value."""
    if not isinstance(data, dict):
        raise refuse(
            file.path, "it is not an object with keys", "See docs/reference.md.", file.line
        )
    fields: tuple[str, ...] = kind.__struct_fields__  # type: ignore[attr-defined]
    problems = unknown_keys(data, fields, file)
    try:
        value = msgspec.convert({key: data[key] for key in data if key in fields}, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        cause, _, place = str(error).partition(" - at `$.")
        key = place.rstrip("`")
        cause = cause.replace("Object missing required field", "missing key")
        cause = f"`{key}`: {cause}" if key else cause
        line = line_of(file, re.split(r"[.\[]", key)[0]) if key else file.line
        raise ContentError(
            *problems, Problem(file.path, cause, "See docs/reference.md.", line)
        ) from None
    if problems:
        raise ContentError(*problems)
    return value
