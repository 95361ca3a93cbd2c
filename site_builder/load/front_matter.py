"""A Markdown file's TOML front matter."""

import json
import re
from typing import Any

from site_builder.load.secrets import is_public_address
from site_builder.load.structured import parse_toml
from site_builder.model import File
from site_builder.problems import refuse

ADDRESS = re.compile(r"""\w+://[^\s"',\]]+""")


def split(file: File) -> tuple[dict[str, Any], File, File]:
    """The keys, the front matter that they came from, and the body."""
    lines = file.text.split("\n")
    start = next((n for n, line in enumerate(lines) if line.strip()), 0)
    fence = lines[start].strip()
    if fence not in ("+++", "---"):
        return {}, File(file.path, ""), file
    end = next((n for n in range(start + 1, len(lines)) if lines[n].strip() == fence), None)
    if fence == "---":
        toml = "\n".join(["+++", *as_toml(lines[start + 1 : end]), "+++"])
        raise refuse(file.path, "the front matter is YAML", f"Write it as TOML:\n{toml}", start + 1)
    if end is None:
        cause = "the front matter is not closed, or the file is cut off"
        raise refuse(file.path, cause, "End it with a line of +++.", start + 1)
    head = File(file.path, "\n".join(lines[start + 1 : end]), start + 2)
    return parse_toml(head), head, File(file.path, "\n".join(lines[end + 1 :]), end + 2)


def as_toml(yaml_lines: list[str]) -> list[str]:
    """The usual flat YAML keys as TOML, for a message."""

    def scalar(text: str) -> str:
        if re.fullmatch(r"true|false|-?(0|[1-9]\d*)(\.\d+)?(e-?\d+)?|\d{4}-\d\d-\d\d", text):
            return text
        quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
        return json.dumps(text[1:-1] if quoted else text, ensure_ascii=False)

    def if_public(address: re.Match[str]) -> str:
        """Any other may hold a token, and a message may end up in a public log."""
        return address[0] if is_public_address(address[0]) else "..."

    entries: dict[str, str | list[str]] = {}
    items: list[str] = []
    for line in yaml_lines[:40]:
        line = re.sub(r"""\s#[^"']*$""", "", line[:1000])
        line = ADDRESS.sub(if_public, line)
        key, colon, value = (part.strip() for part in line.partition(":"))
        if line.lstrip().startswith("- "):
            items.append(line.strip()[2:])
        elif colon and not key.startswith("#"):
            items = value[1:-1].split(",") if value.startswith("[") else []
            entries[key] = items if value[:1] in ("", "[") else scalar(value)
    return [
        f"{key} = {value}"
        if isinstance(value, str)
        else f"{key} = [{', '.join(scalar(item.strip()) for item in value if item.strip())}]"
        for key, value in entries.items()
    ]
