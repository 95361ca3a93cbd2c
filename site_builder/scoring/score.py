"""`score`: samples in, results and pass@k out."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from contextlib import closing
from pathlib import Path

from site_builder import ids
from site_builder.archive import Archive
from site_builder.load.text import shown
from site_builder.options import Options, Scores
from site_builder.problems import Problem, UsageError
from site_builder.scoring.grade_cache import GradeCache
from site_builder.scoring.grading import Grade, grade_batch
from site_builder.scoring.report import summarise
from site_builder.scoring.samples import Sample, read_samples
from site_builder.scoring.tasks import Exam, prepare
from site_builder.work.spread import spread

LARGEST_BATCH = 25
FEWEST_BATCHES = 100  # so that a few slow samples still share the cores, and are kept as they end


def _key(sample: Sample) -> tuple[str, int] | None:
    task_id = sample.data["task_id"]
    return ids.id_key(task_id) if ids.PATTERN.fullmatch(task_id) else None


def _unknown(path: Path, samples: list[Sample], known: Container[object]) -> list[Problem]:
    remedy = "Use the `task_id` of tasks.jsonl, which is the id of a family's first case."
    return [
        Problem(shown(path), f"unknown task `{each.data['task_id'][:80]}`", remedy, each.line)
        for each in samples
        if _key(each) not in known
    ]


def _grade_all(archive: Archive, work: list[tuple[Exam, str]]) -> list[Grade]:
    """Equal samples run once, and those graded before do not run at all."""
    options = archive.options
    exams = {exam.task_id: exam for exam, _ in work}
    caches = {task_id: GradeCache(options.cache_folder, exam) for task_id, exam in exams.items()}
    new: dict[str, list[str]] = defaultdict(list)
    for task_id, source in dict.fromkeys((exam.task_id, source) for exam, source in work):
        if source not in caches[task_id]:
            new[task_id].append(source)
    total, done = sum(map(len, new.values())), 0
    size = min(total // FEWEST_BATCHES + 1, LARGEST_BATCH)
    batches = [
        (exams[task_id], sources[start : start + size])
        for task_id, sources in new.items()
        for start in range(0, len(sources), size)
    ]
    with closing(spread(grade_batch, batches, options, lambda batch: batch[0].held)) as graded:
        for index, grades in graded:
            exam, sources = batches[index]
            caches[exam.task_id].add(sources, grades)
            done += len(grades)
            if options.progress:
                options.progress(done, total)
    archive.report.runs, archive.report.reused = total, len(work) - total
    return [caches[exam.task_id][source] for exam, source in work]


def score(path: Path, options: Options, k: Sequence[int]) -> Scores:
    if any(each < 1 for each in k):
        raise UsageError("Each k must be 1 or more.")
    given, problems = read_samples(path)
    archive = Archive(options)
    report = archive.report
    firsts = [ids.id_key(source.first_id) for source in archive.sources]
    if report.ok:  # or a task may be unknown only because its family could not be read
        listed = {key for key, source in zip(firsts, archive.sources, strict=True) if source.listed}
        problems += _unknown(path, given, listed)
    report.problems += sorted(problems, key=lambda problem: problem.line)
    if not report.ok:
        return Scores(archive.finish())

    asked = set(map(_key, given))
    prepared = prepare(archive, [key in asked for key in firsts])
    exams = {key: each.exam for key, each in zip(firsts, prepared, strict=True) if each.exam}
    if report.ok:  # only running a record shows that it is no task
        report.problems += _unknown(path, given, exams)
    if not report.ok:
        return Scores(archive.finish())

    own = [exams[ids.id_key(each.data["task_id"])] for each in given]
    grades = _grade_all(
        archive, [(exam, each.source(exam.prompt)) for exam, each in zip(own, given, strict=True)]
    )
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for exam, grade in zip(own, grades, strict=True):
        counts[exam.task_id][grade.result] += 1
    scored = [(exam, counts[exam.task_id]) for exam in exams.values()]
    summary = summarise(scored, [each.task for each in prepared if each.task], k)
    results = [
        {**each.data, "passed": grade.result == "passed", **grade._asdict()}
        for each, grade in zip(given, grades, strict=True)
    ]
    return Scores(archive.finish(), summary, results)
