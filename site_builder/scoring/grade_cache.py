"""Grades kept between runs of `score`."""

import contextlib
import hashlib
import json
from pathlib import Path

from site_builder.files import read_if_present
from site_builder.run.cache import result_key
from site_builder.scoring.grading import Grade
from site_builder.scoring.tasks import Exam
from site_builder.version import fingerprint
from site_builder.work.store import HASHED, SCORES

SEAL = 16


def _seal(entry: bytes) -> bytes:
    return hashlib.sha256(entry).hexdigest()[:SEAL].encode()


def _name(source: str) -> str:
    return hashlib.sha256(source.encode(errors="surrogatepass")).hexdigest()[:32]


class GradeCache:
    """One task's grades, appended as they come. It holds no code and no value.

    A line that is damaged, or that could not be written, only means that its sample runs again.
    """

    def __init__(self, cache: Path, exam: Exam) -> None:
        folder = cache / SCORES / exam.task_id
        key = result_key(exam, fingerprint("scoring/grading.py", "judge/trial.py", "values.py"))
        self.path = folder / key.hex()
        with contextlib.suppress(OSError):
            for outdated in set(folder.iterdir()) - {self.path}:
                if HASHED.fullmatch(outdated.name):
                    outdated.unlink()
        self.grades: dict[str, Grade] = {}
        for line in read_if_present(self.path).split(b"\n"):
            if line[:SEAL] == _seal(line[SEAL:]):
                name, result, failure = json.loads(line[SEAL:])
                self.grades[name] = Grade(result, failure)

    def __contains__(self, source: str) -> bool:
        return _name(source) in self.grades

    def __getitem__(self, source: str) -> Grade:
        return self.grades[_name(source)]

    def add(self, sources: list[str], grades: list[Grade]) -> None:
        new = dict(zip(map(_name, sources), grades, strict=True))
        self.grades |= new
        entries = (json.dumps([name, *grade]).encode() for name, grade in new.items())
        with contextlib.suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(b"".join(b"\n" + _seal(entry) + entry for entry in entries))
