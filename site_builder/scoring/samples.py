"""Read a file of samples, and get the code out of each."""

import gzip
import re
import textwrap
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from site_builder import limits, syntax
from site_builder.load.collection import split_bytes
from site_builder.load.structured import parse_json
from site_builder.load.text import read_bytes, shown
from site_builder.model import File
from site_builder.problems import ContentError, Problem, refuse

FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})[^`\n]*\n(.*?)(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.M | re.S)
SHAPE = (
    'Each line is like {"task_id": "FC-00001", "solution": "def solve..."}, or has "completion".'
)


class Sample(NamedTuple):
    line: int
    data: dict[str, Any]

    def source(self, prompt: str) -> str:
        whole = isinstance(self.data.get("solution"), str)
        text: str = self.data["solution" if whole else "completion"]
        text = text.removeprefix("\ufeff").replace("\r\n", "\n")
        return _unfenced(text) if whole else prompt + text


def _unfenced(text: str) -> str:
    if "```" not in text and "~~~" not in text:
        return text
    try:
        syntax.parse(File("", text))  # the fence lies inside a string
    except ContentError:
        blocks = [textwrap.dedent(found[2]) for found in FENCE.finditer(text)]
        solvers = [block for block in blocks if re.search(r"^(def +)?solve *[(=]", block, re.M)]
        return (solvers or blocks or [text])[-1]
    return text


def _unzipped(path: Path) -> bytes:
    data = read_bytes(path, limits.SAMPLES_BYTES)
    if data[:2] == b"\x1f\x8b":
        try:
            with gzip.open(path) as file:
                data = file.read(limits.SAMPLES_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise refuse(
                shown(path), "the gzip data is damaged or cut off", "Write it again."
            ) from None
    if len(data) > limits.SAMPLES_BYTES:
        cause = f"it expands past the limit of {limits.SAMPLES_BYTES // limits.MIB} MiB"
        raise refuse(shown(path), cause, "Split it.")
    return data


def read_samples(path: Path) -> tuple[list[Sample], list[Problem]]:
    name = shown(path)
    samples: list[Sample] = []
    problems: list[Problem] = []
    for line, text in split_bytes(_unzipped(path), name):
        try:
            match data := parse_json(File(name, text.decode(), line)):
                case {"task_id": str(), "solution": str()} | {
                    "task_id": str(),
                    "completion": str(),
                }:
                    samples.append(Sample(line, data))
                case {"task_id": str()}:
                    raise refuse(
                        name, "the sample has no `solution` or `completion` text", SHAPE, line
                    )
                case _:
                    raise refuse(name, "the sample has no `task_id` text", SHAPE, line)
        except ContentError as error:
            problems += error.problems
    return samples, problems
