"""The Pagefind index: one small page for each family."""

import html
import json
import math
import os
import re
import subprocess
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from site_builder.common.files import temporary_folder
from site_builder.common.visible import escape_controls
from site_builder.model import Summary
from site_builder.problems import MachineError
from site_builder.render.theme import slug

UNUSED = ("-ui.", "-highlight.")  # Pagefind's own widgets
# Pagefind takes about 70 bytes of memory for each character, so a large site is indexed in parts.
CHARACTERS_IN_A_PART = 4_000_000

# Pagefind finds only what stands between spaces. So each character of a script that has none
# within a phrase becomes a word of its own, and search.js asks for such words in a row. It also
# turns them back into text, and so has a copy of these rules.
UNSPACED = (
    "\u0e00-\u0eff\u0f00-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese, Khmer
    "\u3001-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff"  # Chinese and Japanese
    "\uac00-\ud7af"  # Korean, which joins particles to its words
)
DIGITS = str.maketrans("0123456789", "bcdfghjkmp")  # letters that no stemmer splits off
END_OF_FIELD = "\n"


def _spelled(characters: str) -> str:
    return "".join(f" zq{str(ord(char)).translate(DIGITS)}q " for char in characters)


def _field(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFC", escape_controls(text)).split())
    spelled = re.sub(f" ?[{UNSPACED}]+ ?", lambda match: _spelled(match[0]), plain)
    return spelled + _spelled(END_OF_FIELD)


def indexed_text(family: Summary) -> tuple[str, ...]:
    """All that the index holds of a family."""
    texts = family.title, family.category, family.abstract, family.search_text
    return family.ids[0], family.programming_language, *texts


def document(family: Summary) -> str:
    fields = (family.title, family.category, family.abstract, *family.search_text.split("\n"))
    title, *rest = (html.escape(_field(text)) for text in fields)
    language = slug(family.programming_language)
    return (
        f'<html><meta charset="utf-8"><body><p><b data-pagefind-weight="7">{title}</b>'
        f"{''.join(rest)}</p>"
        f'<p data-pagefind-filter="topic" data-pagefind-ignore>{slug(family.category)}</p>'
        f'<p data-pagefind-filter="language" data-pagefind-ignore>{language}</p>'
        "</body></html>"
    )


def _parts(families: list[Summary]) -> list[list[Summary]]:
    """A family's part goes by its id, so that an edit moves no other family."""
    characters = sum(len(text) for family in families for text in indexed_text(family))
    parts: list[list[Summary]] = [[] for _ in range(math.ceil(characters / CHARACTERS_IN_A_PART))]
    for family in families:
        parts[zlib.crc32(family.ids[0].encode()) % len(parts)].append(family)
    return [part for part in parts if part]


def planned_index(
    families: list[Summary], language: str
) -> Iterator[tuple[object, Callable[[], Iterable[tuple[str, bytes]]]]]:
    """Each part of the index: all that it depends on, and what makes its files.

    The language decides which forms count as one word, such as `page` and `pages`.
    """
    folders = []
    for number, part in enumerate(_parts(families), 1):
        folder = "pagefind/" if number == 1 else f"pagefind/{number}/"
        folders.append(folder)
        inputs = folder, language, list(map(indexed_text, part))
        yield inputs, partial(_index, part, language, folder)
    if folders:
        yield folders, lambda: [("pagefind/parts.json", json.dumps(folders).encode())]


def _index(families: list[Summary], language: str, folder: str) -> Iterator[tuple[str, bytes]]:
    import pagefind_bin

    stemmer = language.lower().partition("-")[0]
    with temporary_folder() as scratch:
        pages, index = Path(scratch, "pages"), Path(scratch, "pagefind")
        pages.mkdir()
        for family in families:
            (pages / f"{family.ids[0]}.html").write_bytes(document(family).encode())
        command = [
            pagefind_bin.get_executable(),
            "--site",
            pages,
            "--output-path",
            index,
            "--force-language",
            "en" if stemmer in ("ja", "th", "zh") else stemmer,  # for their Latin words
            "--silent",
        ]
        # In its own folder and environment, so that no Pagefind settings of the user's apply.
        # Windows starts no program without SYSTEMROOT.
        env = {name: value for name, value in os.environ.items() if name == "SYSTEMROOT"}
        done = subprocess.run(command, cwd=scratch, env=env, capture_output=True, check=False)
        if done.returncode:
            raise MachineError(f"Pagefind failed: {done.stderr.decode(errors='replace')[-300:]}")
        for path in sorted(index.rglob("*")):
            if path.is_file() and not any(part in path.name for part in UNUSED):
                yield folder + path.relative_to(index).as_posix(), path.read_bytes()
