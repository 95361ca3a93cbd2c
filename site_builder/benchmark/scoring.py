"""`score`: samples in, results and pass@k out."""

import gzip
import io
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from site_builder.archive import Archive
from site_builder.benchmark.answer_keys import AnswerKey, prepare
from site_builder.benchmark.checkouts import answer_in
from site_builder.benchmark.grading import Grade, GradeCache, described, grade_batch, invalid
from site_builder.benchmark.report import Graded, Scope
from site_builder.benchmark.responses import Answer, find_answer
from site_builder.benchmark.tasks import SPLITS, tasks_digest
from site_builder.common import ids, limits
from site_builder.common.files import shown
from site_builder.content.record_files import split_bytes
from site_builder.content.structured import parse_json
from site_builder.content.text import decode, read_bytes
from site_builder.model import File
from site_builder.options import Options, Scores
from site_builder.problems import (
    GET_NAMESPACES,
    Problem,
    UsageError,
    collecting,
    refuse,
    suggest,
)
from site_builder.version import PYTHON
from site_builder.work.families import spread

SHAPE = (
    'Each line is like {"task_id": "FC-00001", "solution": "def solve..."}, '
    'or has "completion", "patch" or "folder".'
)
# In each list the first that a sample has counts. The last ones are SWE-bench's.
ID_KEYS = ("task_id", "instance_id")
RESPONSE_KEYS = ("solution", "completion", "patch", "model_patch")
SYSTEM_KEYS = ("model", "model_name_or_path")

LARGEST_BATCH = 25
FEWEST_BATCHES = 100  # so that a few slow samples still share the cores, and are kept as they end


class Sample(NamedTuple):
    path: str
    line: int
    data: dict[str, Any]
    system: str = ""

    def _key(self, keys: Iterable[str]) -> str:
        """The first of these keys that has text."""
        texts = (key for key in keys if isinstance(self.data.get(key), str))
        return next((key for key in texts if self.data[key].strip()), "")

    @property
    def task_id(self) -> str:
        return str(self.data.get(self._key(ID_KEYS), ""))

    @property
    def task(self) -> Any:
        """Its task's id in the form in which ids are compared."""
        return ids.key_if_id(self.task_id)

    @property
    def response(self) -> str:
        return str(self.data.get(self._key(RESPONSE_KEYS), ""))

    @property
    def folder(self) -> str:
        """An edited checkout, in place of a response. Its path starts at the file of samples."""
        if self._key(["folder"]) and not self.response:
            return os.path.join(os.path.dirname(self.path), self.data["folder"])
        return ""

    @property
    def is_completion(self) -> bool:
        return self._key(RESPONSE_KEYS) == "completion"

    @property
    def model(self) -> str:
        names = (self.data.get(key) for key in SYSTEM_KEYS)
        return next((str(name) for name in names if name not in (None, "")), "")


def _unzipped(path: Path) -> bytes:
    data = read_bytes(path, limits.SAMPLES_BYTES)
    if data[:2] == b"\x1f\x8b":
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.SAMPLES_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            cause = "the gzip data is damaged or cut off"
            raise refuse(shown(path), cause, "Write it again.") from None
    if len(data) > limits.SAMPLES_BYTES:
        cause = f"it expands past the limit of {limits.SAMPLES_BYTES // limits.MIB} MiB"
        raise refuse(shown(path), cause, "Split it.")
    return data


def _sample(line: File) -> Sample:
    data = parse_json(line)
    if not isinstance(data, dict):
        raise refuse(line.path, "the line is not a JSON object", SHAPE, line.line)
    sample = Sample(line.path, line.line, data)
    if not sample.task_id:
        raise refuse(line.path, "the sample has no `task_id` text", SHAPE, line.line)
    if sample.folder:
        if not os.path.isdir(sample.folder):
            remedy = "Give the path of the checkout, in full or from this file's folder."
            raise refuse(line.path, f"there is no folder {sample.folder[:200]}", remedy, line.line)
    elif not any(key in data and isinstance(data[key], str | None) for key in RESPONSE_KEYS):
        cause = "the sample has no `solution`, `completion` or `patch` text, and no `folder`"
        raise refuse(line.path, cause, SHAPE, line.line)
    return sample


def _entries(data: bytes, name: str) -> Iterable[tuple[int, str]]:
    """One on each line, or the items of a JSON array."""
    text = decode(data, name)
    if re.match(r"\s*\[\s*\{", text):
        return ((line, entry.decode()) for line, entry in split_bytes(data, name))
    return enumerate(text.split("\n"), 1)


def read_samples(path: Path) -> tuple[list[Sample], list[Problem]]:
    """The sound lines, and a problem for each of the others."""
    name = shown(path)
    samples: list[Sample] = []
    problems: list[Problem] = []
    for number, text in _entries(_unzipped(path), name):
        with collecting(problems):
            if text.strip():
                samples.append(_sample(File(name, text, number)))
    if not samples and not problems:
        problems.append(Problem(name, "the file has no samples", SHAPE))
    return samples, problems


def _unknown(samples: list[Sample], known: Container[object]) -> list[Problem]:
    remedy = (
        "Use the `task_id` of tasks.jsonl, which is the id of a family's first case. "
        "A draft needs --drafts."
    )
    return [
        Problem(sample.path, f"unknown task `{sample.task_id[:80]}`", remedy, sample.line)
        for sample in samples
        if sample.task not in known
    ]


def _run_new(archive: Archive, work: list[tuple[AnswerKey, Answer]]) -> dict[str, GradeCache]:
    """Equal answers run once, and those graded before do not run at all."""
    options = archive.options
    keys = {key.task_id: key for key, _ in work}
    caches = {name: GradeCache(options.cache_folder, name, key) for name, key in keys.items()}
    new: dict[str, list[Answer]] = defaultdict(list)
    for task_id, changes in dict.fromkeys((key.task_id, answer.changes) for key, answer in work):
        if changes not in caches[task_id]:
            new[task_id].append(Answer(changes))
    total, done = sum(map(len, new.values())), 0
    size = min(total // FEWEST_BATCHES + 1, LARGEST_BATCH)
    batches = [
        (keys[task_id], answers[start : start + size])
        for task_id, answers in new.items()
        for start in range(0, len(answers), size)
    ]

    def must_stay(batch: tuple[AnswerKey, list[Answer]]) -> bool:
        key = batch[0]
        return key.published[0].suite.needs_this_machine or (key.held and not options.send_held)

    with closing(spread(grade_batch, batches, options, must_stay)) as graded:
        for index, grades in graded:
            key, answers = batches[index]
            caches[key.task_id].add([answer.changes for answer in answers], grades)
            done += len(grades)
            if options.progress:
                options.progress(done, total)
    archive.report.runs, archive.report.reused = total, len(work) - total
    return caches


def _grade_all(archive: Archive, keys: dict[Any, AnswerKey], samples: list[Sample]) -> list[Grade]:
    @cache
    def read(
        task: Any, response: str, is_completion: bool, folder: str
    ) -> tuple[AnswerKey, Answer]:
        if folder:
            return keys[task], answer_in(keys[task].workspace, Path(folder))
        return keys[task], find_answer(keys[task].workspace, response, is_completion)

    work = [
        read(sample.task, sample.response, sample.is_completion, sample.folder)
        for sample in samples
    ]
    caches = _run_new(archive, [(key, answer) for key, answer in work if not answer.refusal])
    grades = []
    for key, answer in work:
        if answer.refusal:
            grade = invalid(answer.refusal)
        else:
            grade = Grade(*caches[key.task_id][answer.changes])
        grades.append(described(grade, key, answer))
    return grades


def _with_systems(paths: list[Path], samples: list[Sample]) -> list[Sample]:
    """A system is a `model`, or else a file: by the name alone, if that tells the files apart."""
    stems = {shown(path): Path(path.name.removesuffix(".gz")).stem for path in paths}
    taken = [*stems.values(), *{sample.model for sample in samples}]
    by_file = {path: stem if taken.count(stem) == 1 else path for path, stem in stems.items()}
    names = [sample.model or by_file[sample.path] for sample in samples]
    if len(set(names)) > limits.SYSTEMS:
        raise UsageError(
            f"The samples name {len(set(names)):,} systems by file or `model`, "
            f"over the limit of {limits.SYSTEMS}. Score fewer at once."
        )
    return [sample._replace(system=name) for sample, name in zip(samples, names, strict=True)]


def _row(sample: Sample, grade: Grade, has_rivals: bool) -> dict[str, Any]:
    """A sample with its grade. Of the sample's own keys, only those of the verdict are replaced."""
    keys = ("code", "read_as", "reason", "actual", "expected", "forgeable")
    told = {key: getattr(grade, key) for key in keys}
    if has_rivals:
        told["system"] = sample.system
    verdict = {"passed": grade.passed, "result": grade.result, "first_failure": grade.first_failure}
    return sample.data | verdict | {k: v for k, v in told.items() if k not in sample.data}


def _check_usage(paths: list[Path], k: Sequence[int], split: str | None) -> None:
    if any(value < 1 for value in k):
        raise UsageError("Each k must be 1 or more.")
    if split is not None and split not in dict(SPLITS):
        raise UsageError(f"There is no split `{split}`. {suggest(split, dict(SPLITS))}")
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise UsageError("Name one or more files of samples, each of them once.")


def score(
    paths: list[Path], options: Options, k: Sequence[int], split: str | None, all_tasks: bool
) -> Scores:
    _check_usage(paths, k, split)
    files = list(map(read_samples, paths))
    given = _with_systems(paths, [sample for samples, _ in files for sample in samples])
    archive = Archive(options)
    report = archive.report
    firsts = [ids.id_key(source.first_id) for source in archive.sources]
    listed = {key for key, source in zip(firsts, archive.sources, strict=True) if source.listed}
    readable = report.ok  # if not, a task may be unknown only because its family could not be read
    for samples, problems in files:
        unknown = _unknown(samples, listed) if readable else []
        report.problems += sorted(problems + unknown, key=lambda problem: problem.line)
    if not report.ok:
        return Scores(archive.finish())

    asked = {sample.task for sample in given}
    prepared = prepare(archive, [key in asked for key in firsts])
    keys = {
        key: family.answer_key
        for key, family in zip(firsts, prepared, strict=True)
        if family.answer_key
    }
    if report.ok:  # only running a record shows that it is no task
        report.problems += _unknown(given, keys)
    tasks = [
        family.facts for family in prepared if family.facts and split in (None, family.facts.split)
    ]
    wanted = {ids.id_key(task.task_id) for task in tasks}
    samples = [sample for sample in given if sample.task in wanted]
    if report.ok and not samples:
        cause = f"no sample is for a task of the {split} split"
        report.problems.append(Problem(shown(paths[0]), cause, "Choose another --split."))
    if not report.ok:
        return Scores(archive.finish())
    left_out = len(given) - len(samples)
    if left_out:
        report.notices.append(f"Samples left out, as they are for other splits: {left_out:,}.")

    grades = _grade_all(archive, keys, samples)
    if denied := sum(grade.is_denied for grade in grades):
        report.notices.append(
            f"warning: samples that failed for want of namespaces: {denied:,}. They count as "
            f"`raised`, and may pass elsewhere. {GET_NAMESPACES}"
        )
    systems: dict[str, Graded] = {}
    for sample, grade in zip(samples, grades, strict=True):
        task_id = keys[sample.task].task_id
        systems.setdefault(sample.system, {}).setdefault(task_id, []).append(grade)
    with_held_out = {key.task_id for key in keys.values() if key.held_out}
    scope = Scope(tasks, with_held_out, k, all_tasks)
    summary = {
        "format": 1,
        **scope.summary(systems),
        "split": split,
        "all_tasks": all_tasks,
        "task_digest": tasks_digest([family.task for family in prepared if family.task]),
        "python": PYTHON,
    }
    rows = [_row(*pair, len(systems) > 1) for pair in zip(samples, grades, strict=True)]
    return Scores(archive.finish(), summary, rows, scope.rows(systems))
