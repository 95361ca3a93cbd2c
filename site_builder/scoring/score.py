"""`score`: samples in, results and pass@k out."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from site_builder import ids
from site_builder.archive import Archive
from site_builder.files import read_if_present
from site_builder.load.text import shown
from site_builder.options import Options, Scores
from site_builder.problems import Problem
from site_builder.run.cache import result_key
from site_builder.scoring.grading import Grade, grade_batch
from site_builder.scoring.report import summarise
from site_builder.scoring.samples import Sample, read_samples
from site_builder.scoring.tasks import Exam, prepare
from site_builder.version import fingerprint
from site_builder.work.pool import local_map

LARGEST_BATCH = 25
FEWEST_BATCHES = 100  # so that a few slow samples still share the cores, and are kept as they end


class GradeCache:
    """One task's grades, appended as they come. It holds no code and no value."""

    def __init__(self, cache: Path, exam: Exam) -> None:
        folder = cache / "scores" / exam.task_id
        self.path = (
            folder / result_key(exam, fingerprint("scoring/grading.py", "judge/trial.py")).hex()
        )
        for outdated in set(folder.glob("*")) - {self.path}:
            outdated.unlink(missing_ok=True)
        self.grades: dict[str, Grade] = {}
        for line in read_if_present(self.path).split(b"\n"):
            if line[:16] == self._seal(line[16:]):
                name, result, failure = json.loads(line[16:])
                self.grades[name] = Grade(result, failure)

    @staticmethod
    def _seal(entry: bytes) -> bytes:
        return hashlib.sha256(entry).hexdigest()[:16].encode()

    def add(self, grades: dict[str, Grade]) -> None:
        self.grades |= grades
        entries = (json.dumps([name, *grade]).encode() for name, grade in grades.items())
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(b"".join(b"\n" + self._seal(entry) + entry for entry in entries))


def _name(source: str) -> str:
    return hashlib.sha256(source.encode(errors="surrogatepass")).hexdigest()[:32]


def _key(sample: Sample) -> tuple[str, int] | None:
    task_id = sample.data["task_id"]
    return ids.id_key(task_id) if ids.PATTERN.fullmatch(task_id) else None


def _unknown(path: Path, samples: list[Sample]) -> list[Problem]:
    remedy = "Use the `task_id` of tasks.jsonl, which is the id of a family's first case."
    return [
        Problem(shown(path), f"unknown task `{each.data['task_id']}`", remedy, each.line)
        for each in samples
    ]


def _graded(
    options: Options, batches: list[tuple[Exam, list[str]]]
) -> Iterator[tuple[int, list[Grade]]]:
    away = [
        i
        for i, (exam, _) in enumerate(batches)
        if options.scheduler and (options.send_held or not exam.held)
    ]
    here = sorted(set(range(len(batches))) - set(away))
    for position, grades in local_map(grade_batch, [batches[i] for i in here], options.jobs):
        yield here[position], grades
    if away:
        from site_builder.work.cluster import cluster_map

        for position, grades in cluster_map(
            grade_batch, (batches[i] for i in away), options.scheduler
        ):
            yield away[position], grades


def _grade_all(archive: Archive, work: list[tuple[Exam, str]]) -> list[Grade]:
    """Equal samples run once, and those graded before do not run at all."""
    options = archive.options
    exams = {exam.task_id: exam for exam, _ in work}
    caches = {task_id: GradeCache(options.cache_folder, exam) for task_id, exam in exams.items()}
    new: dict[str, dict[str, None]] = {task_id: {} for task_id in exams}
    for exam, source in work:
        if _name(source) not in caches[exam.task_id].grades:
            new[exam.task_id][source] = None
    total, done = sum(map(len, new.values())), 0
    size = min(total // FEWEST_BATCHES + 1, LARGEST_BATCH)
    batches = [
        (exams[task_id], sources[start : start + size])
        for task_id, sources in zip(new, map(list, new.values()), strict=True)
        for start in range(0, len(sources), size)
    ]
    for index, grades in _graded(options, batches):
        exam, sources = batches[index]
        caches[exam.task_id].add(dict(zip(map(_name, sources), grades, strict=True)))
        done += len(grades)
        if options.progress:
            options.progress(done, total)
    archive.report.runs, archive.report.reused = total, len(work) - total
    return [caches[exam.task_id].grades[_name(source)] for exam, source in work]


def score(path: Path, options: Options, k: Sequence[int]) -> Scores:
    given, problems = read_samples(path)
    archive = Archive(options)
    report = archive.report
    firsts = [ids.id_key(source.first_id) for source in archive.sources]
    known = {key for key, source in zip(firsts, archive.sources, strict=True) if source.listed}
    problems += (
        _unknown(path, [each for each in given if _key(each) not in known]) if report.ok else []
    )
    report.problems += sorted(problems, key=lambda problem: problem.line)
    if not report.ok:
        return Scores(archive.finish())
    asked = set(map(_key, given))
    prepared = prepare(archive, [key in asked for key in firsts])
    exams = {key: each.exam for key, each in zip(firsts, prepared, strict=True) if each.exam}
    report.problems += (
        _unknown(path, [each for each in given if _key(each) not in exams]) if report.ok else []
    )
    if not report.ok:
        return Scores(archive.finish())
    own = [exams[ids.id_key(each.data["task_id"])] for each in given]
    grades = _grade_all(
        archive, [(exam, each.source(exam.prompt)) for exam, each in zip(own, given, strict=True)]
    )
    counts: dict[str, Counter[str]] = {exam.task_id: Counter() for exam in exams.values()}
    for exam, grade in zip(own, grades, strict=True):
        counts[exam.task_id][grade.result] += 1
    scored = [(exam, counts[exam.task_id]) for exam in exams.values()]
    summary = summarise(scored, [each.task for each in prepared if each.task], k)
    results = [
        {**each.data, "passed": grade.result == "passed", **grade._asdict()}
        for each, grade in zip(given, grades, strict=True)
    ]
    return Scores(archive.finish(), summary, results)
