"""The figures of a scoring run, pooled and for each system, and the page that shows them."""

import base64
import hashlib
import math
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from site_builder.benchmark.answer_keys import TaskFacts
from site_builder.benchmark.grading import RESULTS, Grade
from site_builder.content.site_files import load_site
from site_builder.options import Scores
from site_builder.render.theme import Theme
from site_builder.version import TEMPLATES

SHOWN_CODE = 10_000  # characters

Graded = dict[str, list[Grade]]  # by task id, for the tasks that have samples


def pass_at_k(samples: int, correct: int, k: int) -> float:
    """The chance that k of the samples, drawn without replacement, hold a correct one."""
    return 1 - math.comb(samples - correct, k) / math.comb(samples, k)


def clustered_error(values: Sequence[float], groups: Sequence[str]) -> float | None:
    """The standard error of the mean, where values of one group need not be independent."""
    mean = fmean(values)
    sums: dict[str, float] = defaultdict(float)
    for value, group in zip(values, groups, strict=True):
        sums[group] += value - mean
    count = len(sums)
    if count < 2:
        return None
    return math.sqrt(count / (count - 1) * sum(total**2 for total in sums.values())) / len(values)


def _share_within(t: float, freedom: int) -> float:
    """The share of Student's distribution between -t and t, by its finite series."""
    angle = math.atan(t / math.sqrt(freedom))
    odd = freedom % 2
    total, term = 0.0, math.cos(angle) if odd else 1.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    if odd:
        return 2 / math.pi * (angle + math.sin(angle) * total)
    return math.sin(angle) * total


@cache
def errors_in_interval(groups: int) -> float:
    """How many standard errors a 95% interval reaches to each side. Few groups need over 1.96."""
    low, high = 0.0, 13.0
    for _ in range(40):
        middle = (low + high) / 2
        if _share_within(middle, groups - 1) < 0.95:
            low = middle
        else:
            high = middle
    return high


def interval_of(gaps: Sequence[float], groups: Sequence[str]) -> list[float] | None:
    """The 95% interval of the mean of differences, each of which is between -1 and 1.

    A few groups often agree by chance, and their spread alone would then claim certainty. So two
    groups of average size are added, one at each extreme, as Agresti and Coull do for a share.
    """
    count = len(set(groups))
    if count < 2:
        return None
    size = round(len(gaps) / count)
    padded = [*gaps, *[-1.0] * size, *[1.0] * size]
    error = clustered_error(padded, [*groups, *["\0lost"] * size, *["\0won"] * size])
    assert error is not None
    middle, reach = fmean(padded), errors_in_interval(count) * error
    return [max(middle - reach, -1.0), min(middle + reach, 1.0)]


def _rate(grades: Sequence[Grade], k: int = 1) -> float:
    return pass_at_k(len(grades), sum(grade.passed for grade in grades), k) if grades else 0.0


def _results(graded: Graded, tasks: list[TaskFacts]) -> dict[str, int]:
    counts = Counter(grade.result for task in tasks for grade in graded.get(task.task_id, ()))
    return {name: counts[name] for name in RESULTS}


@dataclass(frozen=True)
class Scope:
    """The tasks that a run is about."""

    tasks: list[TaskFacts]
    with_held_out: set[str]
    k_values: Sequence[int]
    all_tasks: bool  # whether a task with no sample counts, as failed

    def counted(self, *systems: Graded) -> list[TaskFacts]:
        return [t for t in self.tasks if self.all_tasks or all(t.task_id in s for s in systems)]

    def figures(self, graded: Graded) -> dict[str, Any]:
        tasks, fewest = self.counted(graded), min(map(len, graded.values()))

        def rates(subset: list[TaskFacts], k: int) -> list[float]:
            return [_rate(graded.get(task.task_id, ()), k) for task in subset]

        by_k = {f"pass@{k}": rates(tasks, k) for k in sorted({1, *self.k_values}) if k <= fewest}
        groups, counts = [task.group for task in tasks], _results(graded, tasks)
        categories: dict[str, list[TaskFacts]] = {}
        for task in sorted(tasks, key=lambda task: task.category):
            categories.setdefault(task.category, []).append(task)
        return {
            **{name: fmean(values) for name, values in by_k.items()},
            "standard_error": {name: clustered_error(by_k[name], groups) for name in by_k},
            "k_left_out": sorted({k for k in self.k_values if k > fewest}),
            "fewest_samples": fewest,
            "samples": sum(counts.values()),
            "results": counts,
            "shares": {name: count / sum(counts.values()) for name, count in counts.items()},
            "categories": {
                name: {
                    "tasks": len(subset),
                    "pass@1": fmean(rates(subset, 1)),
                    "results": _results(graded, subset),
                }
                for name, subset in categories.items()
            },
            "tasks": len(self.tasks),
            "tasks_scored": len(graded),
            "tasks_without_samples": len(self.tasks) - len(graded),
            "tasks_without_held_out": len(set(graded) - self.with_held_out),
            "tasks_forgeable": sum(task.forgeable and task.task_id in graded for task in tasks),
        }

    def comparison(self, systems: dict[str, Graded], first: str, second: str) -> dict[str, Any]:
        """pass@1 of the first minus that of the second, task by task."""
        ours, theirs = systems[first], systems[second]
        tasks = self.counted(ours, theirs)
        gaps = {
            task.task_id: _rate(ours.get(task.task_id, ())) - _rate(theirs.get(task.task_id, ()))
            for task in tasks
        }
        groups = [task.group for task in tasks]
        mean = error = None
        if tasks:
            mean, error = fmean(gaps.values()), clustered_error(list(gaps.values()), groups)
        return {
            "systems": [first, second],
            "tasks": len(tasks),
            "difference": mean,
            "standard_error": error,
            "interval": interval_of(list(gaps.values()), groups),
            "better_on": {
                first: [task_id for task_id, gap in gaps.items() if gap > 0],
                second: [task_id for task_id, gap in gaps.items() if gap < 0],
            },
        }

    def summary(self, systems: dict[str, Graded]) -> dict[str, Any]:
        pooled: Graded = {}
        for graded in systems.values():
            for task_id, grades in graded.items():
                pooled.setdefault(task_id, []).extend(grades)
        summary = self.figures(pooled)
        if len(systems) > 1:
            summary["systems"] = {name: self.figures(graded) for name, graded in systems.items()}
            pairs = combinations(systems, 2)
            summary["comparisons"] = [self.comparison(systems, *pair) for pair in pairs]
        return summary

    def rows(self, systems: dict[str, Graded]) -> list[dict[str, Any]]:
        """Every task, with each system's grades."""
        return [
            {
                "task_id": task.task_id,
                "title": task.title,
                "forgeable": task.forgeable,
                "held": task.held,
                "grades": {name: graded.get(task.task_id, []) for name, graded in systems.items()},
            }
            for task in self.tasks
        ]


def _examples(grades: list[Grade]) -> list[tuple[Grade, int]]:
    """The first sample with each result, and how many have it. Failures come first."""
    alike: dict[str, list[Grade]] = {}
    for grade in sorted(grades, key=lambda grade: grade.passed):
        alike.setdefault(grade.result, []).append(grade)
    return [(subset[0], len(subset)) for subset in alike.values()]


def is_report_page(data: bytes) -> bool:
    return b"<h1>Repair scores</h1>" in data and b'<p class="digest">Task digest' in data


def report_page(content: Path, scores: Scores, path: Path) -> bytes:
    """Cases are linked at `base_url`, or else in the site beside the content."""
    site = load_site(content)
    beside = os.path.relpath(content.resolve().with_name("public"), path.parent)
    sheets = (TEMPLATES / "assets/site.css", TEMPLATES / "score_report.css")
    style = "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return Theme(site).render(
        "score_report.html",
        "report.html",
        report=scores.summary,
        tasks=scores.tasks,
        examples=_examples,
        meanings=RESULTS,
        shown_code=SHOWN_CODE,
        site_url=site.base_url.rstrip("/") or quote(os.fsencode(Path(beside).as_posix())),
        page_name="" if site.base_url else "index.html",  # from disk, a folder opens as a listing
        style=Markup(style),
        style_hash=f"sha256-{digest}",
    )
