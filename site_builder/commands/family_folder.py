"""Name and write a family folder."""

import datetime
import json
import os
import re
import tempfile
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from site_builder.common.files import shown
from site_builder.problems import refuse
from site_builder.render.theme import slug


def folder_name(title: str) -> str:
    letters = unicodedata.normalize("NFKD", re.sub(r"['\u2019]", "", title.casefold()))
    words = re.findall(r"[a-z0-9]+", "".join(c for c in letters if not unicodedata.combining(c)))
    return slug("-".join(words)[:60].strip("-") or title)


def front_matter(keys: Mapping[str, object]) -> str:
    def toml(value: object) -> str:
        if isinstance(value, datetime.date):
            return value.isoformat()
        if isinstance(value, dict):
            return (
                f"{{ {', '.join(f'{toml(key)} = {toml(each)}' for key, each in value.items())} }}"
            )
        if isinstance(value, list | tuple):
            line = f"[{', '.join(map(toml, value))}]"
            rows = "".join(f"    {toml(each)},\n" for each in value)
            return f"[\n{rows}]" if len(line) > 100 and value in keys.values() else line
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

    return "".join(
        ["+++\n", *(f"{key} = {toml(value)}\n" for key, value in keys.items() if value), "+++\n"]
    )


def create_folder(folder: Path, files: Mapping[str, bytes | str]) -> None:
    """Write files, by their paths in a new folder. It appears whole or not at all.

    The caller holds the content folder's lock, from before it chose the name and the ids.
    """
    if os.path.lexists(folder):
        raise refuse(shown(folder), "this folder is there already", "Remove or rename it first.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # No build reads a folder of such a name, which matters if a killed command leaves it behind.
    with tempfile.TemporaryDirectory(".tmp", ".new-family-", folder.parent) as scratch:
        draft = Path(scratch, "family")
        draft.mkdir()
        for name, data in files.items():
            path = Path(os.path.normpath(draft / name))
            if Path(os.path.normpath(draft)) not in path.parents:
                raise refuse(shown(folder), f"the path {name!r} leaves this folder", "Rename it.")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data.encode() if isinstance(data, str) else data)
        draft.rename(folder)
