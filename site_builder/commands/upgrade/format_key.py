"""Set keys in site.toml or in front matter, and leave every other byte as it is."""

import codecs
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from site_builder.common.files import read_if_present, replace_file, shown
from site_builder.load.text import encoding_of
from site_builder.problems import refuse

NEWLINE = re.compile(r"\r\n?|\n")
COMMENTS = re.compile(r"(?:[ \t]*#[^\r\n]*(?:\r\n?|\n))+[ \t]*(?:\r\n?|\n)")
OPENING = re.compile(r"\s*\+\+\+[ \t]*(?:\r\n?|\n)")


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(NEWLINE.sub("\n", text), parse_float=str)  # nan equals nothing
    except tomllib.TOMLDecodeError:
        return None


def _with_key(text: str, key: str, value: int | str) -> str | None:
    """None if the key is there in a spelling that this does not find."""
    newline = found[0] if (found := NEWLINE.search(text)) else "\n"
    literal = json.dumps(value, ensure_ascii=False)
    settings = _parsed(text) or {}
    if key not in settings:
        heading = OPENING.match(text) or COMMENTS.match(text)  # comments about the whole file
        start = heading.end() if heading else 0
        return f"{text[:start]}{key} = {literal}{newline}{text[start:]}"
    # What looks like the key may lie in a string, a comment or a table, so the parser decides.
    for found in re.finditer(rf"""{key}["']?[ \t]*=[ \t]*([^\s#]+)""", text):
        edited = text[: found.start(1)] + literal + text[found.end(1) :]
        if _parsed(edited) == {**settings, key: value}:
            return edited
    return None


def set_keys(path: Path, keys: dict[str, int | str]) -> None:
    """New keys go to the top. Front matter must not have them yet."""
    data = read_if_present(path)
    encoding = encoding_of(data)
    if encoding == "utf-8-sig" and not data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8"
    text = data.decode(encoding)
    for key, value in reversed(keys.items()):
        edited = _with_key(text, key, value)
        if edited is None:
            raise refuse(shown(path), f"`{key}` cannot be edited", "Delete it, and upgrade again.")
        text = edited
    replace_file(path.resolve(), text.encode(encoding))
