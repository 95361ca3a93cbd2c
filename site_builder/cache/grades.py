"""Grades kept between runs of `score`."""

import contextlib
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from site_builder.cache.cache_folder import HASHED, SCORES
from site_builder.cache.keys import fingerprint, result_key
from site_builder.common.files import read_if_present

CHECKSUM_LENGTH = 16
GRADING_CODE = (
    "commands/score/grad*.py",
    "commands/answer_keys.py",
    "render/prompts.py",
    "render/task_files.py",
)


def _checksum(entry: bytes) -> bytes:
    return hashlib.sha256(entry).hexdigest()[:CHECKSUM_LENGTH].encode()


def _name(answer: object) -> str:
    return hashlib.sha256(json.dumps(answer).encode()).hexdigest()[:32]


class GradeCache:
    """One task's grades, appended as they come. It holds no code and nothing that is held.

    A line that is damaged, or that could not be written, only means that its sample runs again.
    """

    def __init__(self, cache: Path, task_id: str, answer_key: object) -> None:
        folder = cache / SCORES / task_id
        key = result_key(answer_key, fingerprint(*GRADING_CODE))
        self.path = folder / key.hex()
        with contextlib.suppress(OSError):
            for outdated in set(folder.iterdir()) - {self.path}:
                if HASHED.fullmatch(outdated.name):
                    outdated.unlink()
        self.grades: dict[str, Sequence[Any]] = {}
        for line in read_if_present(self.path).split(b"\n"):
            if line[:CHECKSUM_LENGTH] == _checksum(line[CHECKSUM_LENGTH:]):
                name, *grade = json.loads(line[CHECKSUM_LENGTH:])
                self.grades[name] = grade

    def __contains__(self, answer: object) -> bool:
        return _name(answer) in self.grades

    def __getitem__(self, answer: object) -> Sequence[Any]:
        return self.grades[_name(answer)]

    def add(self, answers: Sequence[object], grades: Sequence[Any]) -> None:
        """A grade that a denial decided is no verdict, so it lasts only for this run."""
        new = dict(zip(map(_name, answers), grades, strict=True))
        self.grades |= new
        kept = [[name, *grade] for name, grade in new.items() if not grade.is_denied]
        entries = (json.dumps(entry).encode() for entry in kept)
        with contextlib.suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(b"".join(b"\n" + _checksum(entry) + entry for entry in entries))
