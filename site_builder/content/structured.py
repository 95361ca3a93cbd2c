"""TOML, front matter and JSON as typed values, with problems that name the key and the line."""

import contextlib
import datetime
import json
import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec

from site_builder.common import limits
from site_builder.model import File
from site_builder.problems import ContentError, Kind, Problem, nearest, refuse, suggest

T = TypeVar("T")
TOO_DEEP = f"it is nested too deeply (the limit is {limits.NESTING} levels)"
SEE_REFERENCE = "See docs/reference.md."
MOST_UNKNOWN_KEYS = 20
# A table inside [extra] may well have a `title`, but to overlook one of these publishes too much.
WITHHOLDING_KEYS = ("repair", "draft", "withdrawn", "export")
CUT_OFF = re.compile(r'\s*+\Z|"(?:[^"\\]|\\.)*+\\?\Z', re.S)  # the end, or a string left open
# tomllib needs quadratic memory for the parts of one dotted key.
LONG_DOTTED_KEY = re.compile(rf"""^[ \t\[]*+(?:[\w"' \t-]++\.){{{limits.NESTING}}}""", re.M)
# TOML 1.1 allows it, and tomllib does not yet.
TIME_WITHOUT_SECONDS = re.compile(
    r"^[ \t]*date[ \t]*=[ \t]*\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d(?![:\d])", re.M
)


def line_of(file: File, key: str) -> int:
    match = re.search(rf'^[ \t]*[\["]?{re.escape(key)}["\]]?[ \t]*(?:[=:]|$)', file.text, re.M)
    if not match:
        return file.line
    return file.line + file.text.count("\n", 0, match.start())


def too_deep(value: Any, room: int = limits.NESTING) -> bool:
    if not isinstance(value, dict | list):
        return False
    entries = value.values() if isinstance(value, dict) else value
    return not room or any(too_deep(e, room - 1) for e in entries if isinstance(e, dict | list))


def _keys_inside(value: Any) -> Iterator[str]:
    """The keys of a value's tables, at any depth."""
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for entry in value:
            yield from _keys_inside(entry)


def _misplaced_keys(
    table: dict[str, Any], reserved: Collection[str], file: File
) -> Iterator[Problem]:
    """In TOML, a key that is added at the end of a file lands in the last table."""
    start = max(file.text.find("[extra"), 0)
    rest = File(file.path, file.text[start:], file.line + file.text.count("\n", 0, start))
    for key in dict.fromkeys(_keys_inside(table)):
        if key in reserved and (key in table or key in WITHHOLDING_KEYS):
            cause = f"the builder's key `{key}` is below [extra], where it has no effect"
            remedy = "Move it above the first table, or give a key of your own another name."
            yield Problem(file.path, cause, remedy, line_of(rest, key))


def extra_of(table: dict[str, Any], reserved: Collection[str], file: File) -> dict[str, Any]:
    """[extra] as a record can hold it, with its dates and times as text, and no reserved key."""
    if not table:
        return table
    if too_deep([table]):
        raise refuse(file.path, f"`extra`: {TOO_DEEP}", "Flatten it.", line_of(file, "extra"))
    if misplaced := list(_misplaced_keys(table, reserved, file)):
        raise ContentError(*misplaced)
    try:
        text = json.dumps(table, allow_nan=False, default=lambda moment: moment.isoformat())
        plain = json.loads(text)
        msgspec.msgpack.encode(plain)  # as workers and caches will
    except (ValueError, OverflowError):
        cause = "`extra` holds a number that is too large, or no number"
        raise refuse(file.path, cause, "Put it in quotes.", line_of(file, "extra")) from None
    return dict(plain)


def _repeated_key(lines: list[str]) -> str:
    """The key of the last line, if that line is sound by itself and an earlier one has its key."""
    *earlier, key = (line.partition("=")[0].strip() for line in lines)
    try:
        return key if tomllib.loads(lines[-1]) and key in earlier else ""
    except (ValueError, RecursionError):
        return ""


def parse_toml(file: File) -> dict[str, Any]:
    if LONG_DOTTED_KEY.search(file.text):
        raise refuse(file.path, TOO_DEEP, "Flatten it.", file.line)
    try:
        return tomllib.loads(TIME_WITHOUT_SECONDS.sub(r"\g<0>:00", file.text))
    except RecursionError:
        raise refuse(file.path, TOO_DEEP, "Flatten it.", file.line) from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        lines = file.text.rstrip("\n").split("\n")
        match = re.match(r"line (\d+)", place)
        number = min(int(match[1]), len(lines)) if match else len(lines)
        remedy = 'Write `key = "text"`, with the quotes.'
        if pasted := re.search("[\xa0\u2018\u2019\u201c\u201d]", lines[number - 1]):
            remedy += f" If the {unicodedata.name(pasted[0]).lower()} was pasted, type it again."
        if key := _repeated_key(lines[:number]):
            cause, remedy = f"the key `{key}` is given twice", "Keep one."
        raise refuse(file.path, f"invalid TOML: {cause}", remedy, file.line + number - 1) from None


def parse_json(file: File) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries = dict(pairs)
        if len(entries) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            cause = f"the key `{key}` is given twice"
            raise refuse(file.path, cause, "Keep one.", line_of(file, key))
        return entries

    if not file.text.strip():
        raise refuse(file.path, "the file is empty", "Restore or remove it.", file.line)
    try:
        return json.loads(file.text, object_pairs_hook=unique)
    except (ValueError, RecursionError) as error:
        raise json_refusal(file, error) from None


def json_refusal(file: File, error: Exception) -> ContentError:
    if not isinstance(error, json.JSONDecodeError):
        cause = TOO_DEEP if isinstance(error, RecursionError) else "a number has too many digits"
        return refuse(file.path, cause, "Simplify it.", file.line)
    cut_off = CUT_OFF.match(file.text, error.pos)
    cause = "the JSON is cut off" if cut_off else f"invalid JSON: {error.msg.removesuffix(' at')}"
    return refuse(file.path, cause, "Mend it, or fetch it again.", file.line + error.lineno - 1)


def check_format(data: Any, file: File, newest: int = 3) -> None:
    version = data.get("format", 1) if isinstance(data, dict) else 1
    if type(version) is not int or version < 1:
        cause = "`format` is not a version number"
        raise refuse(file.path, cause, f"Write {newest}, without quotes.", line_of(file, "format"))
    if version > newest:
        cause = f"it has format {version}, and this release reads up to format {newest}"
        line = line_of(file, "format")
        raise ContentError(
            Problem(file.path, cause, "Upgrade the builder.", line, kind=Kind.NEWER_FORMAT)
        )


def _unknown(data: Collection[str], known: Collection[str]) -> list[str]:
    return [key[:80] for key in data if key not in known][:MOST_UNKNOWN_KEYS]


def unknown_keys(data: Collection[str], known: Collection[str], file: File) -> list[Problem]:
    problems = []
    for key in _unknown(data, known):
        remedy = suggest(key, known)
        if "extra" in known and not nearest(key, known):
            remedy += " Keys of your own go under [extra]."
        cause, line = f"unknown key `{key}`", line_of(file, key)
        problems.append(Problem(file.path, cause, remedy, line, kind=Kind.NEWER_FORMAT))
    return problems


def _wrong_values(data: dict[str, Any], kind: Any, file: File) -> Iterator[Problem]:
    known = kind.__struct_fields__
    misspelt = {nearest(key, known) for key in _unknown(data, known)}
    for field in msgspec.structs.fields(kind):
        key = field.name
        if key in data:
            try:
                msgspec.convert(data[key], field.type)
            except (msgspec.ValidationError, UnicodeError) as error:
                cause, _, place = str(error).partition(" - at `$")
                cause = f"`{key}{place.rstrip('`')}`: {cause[:200]}"
                yield Problem(file.path, cause, _remedy(field.type), line_of(file, key))
        elif field.required and key not in misspelt:
            yield Problem(file.path, f"missing key `{key}`", "Add it.", file.line)


def _remedy(wanted: Any) -> str:
    if wanted == tuple[str, ...]:
        return 'Write a list: ["one", "two"].'
    if datetime.date in get_args(wanted):
        return "Write 2026-01-31."
    choices = [
        json.dumps(choice)
        for option in (wanted, *get_args(wanted))
        if get_origin(option) is Literal
        for choice in get_args(option)
    ]
    return f"Write {' or '.join(choices)}." if choices else SEE_REFERENCE


def convert(data: Any, kind: type[T], file: File) -> T:
    """Data as a Struct. Every unknown key, missing key and wrong value is reported."""
    if not isinstance(data, dict):
        raise refuse(file.path, "it is not an object with keys", SEE_REFERENCE, file.line)
    fields: tuple[str, ...] = kind.__struct_fields__  # type: ignore[attr-defined]
    unknown = unknown_keys(data, fields, file)
    if not unknown:
        with contextlib.suppress(msgspec.ValidationError, UnicodeError):
            return msgspec.convert(data, kind)
    raise ContentError(*unknown, *_wrong_values(data, kind, file))


def split(file: File) -> tuple[dict[str, Any], File, File]:
    """The keys, the front matter that they came from, and the body."""
    lines = file.text.split("\n")
    start = next((n for n, line in enumerate(lines) if line.strip()), 0)
    fence = lines[start].strip()
    if fence not in ("+++", "---"):
        return {}, File(file.path, ""), file
    if fence == "---":
        remedy = 'Put it between +++ lines, and write each key as TOML: title = "Text".'
        raise refuse(file.path, "the front matter is YAML", remedy, start + 1)
    end = next((n for n in range(start + 1, len(lines)) if lines[n].strip() == fence), None)
    if end is None:
        cause = "the front matter is not closed, or the file is cut off"
        raise refuse(file.path, cause, "End it with a line of +++.", start + 1)
    head = File(file.path, "\n".join(lines[start + 1 : end]), start + 2)
    return parse_toml(head), head, File(file.path, "\n".join(lines[end + 1 :]), end + 2)
