"""The figures of a scoring run: pooled, for each system, and between systems."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any

from site_builder.commands.answer_keys import TaskFacts
from site_builder.commands.score.grade import RESULTS, Grade
from site_builder.commands.score.statistics import clustered_error, errors_in_interval, pass_at_k

Graded = dict[str, list[Grade]]  # by task id, for the tasks that have samples


def _rate(grades: Sequence[Grade], k: int = 1) -> float:
    return pass_at_k(len(grades), sum(each.passed for each in grades), k) if grades else 0.0


def _results(graded: Graded, tasks: list[TaskFacts]) -> dict[str, int]:
    counts = Counter(each.result for task in tasks for each in graded.get(task.task_id, ()))
    return {name: counts[name] for name in RESULTS}


@dataclass(frozen=True)
class Scope:
    """The tasks that a run is about."""

    tasks: list[TaskFacts]
    with_held_out: set[str]
    held: set[str]  # those with samples whose repair is for members
    k_values: Sequence[int]
    all_tasks: bool  # whether a task with no sample counts, as failed

    def counted(self, *systems: Graded) -> list[TaskFacts]:
        return [t for t in self.tasks if self.all_tasks or all(t.task_id in s for s in systems)]

    def figures(self, graded: Graded) -> dict[str, Any]:
        tasks, fewest = self.counted(graded), min(map(len, graded.values()))

        def rates(own: list[TaskFacts], k: int) -> list[float]:
            return [_rate(graded.get(task.task_id, ()), k) for task in own]

        by_k = {f"pass@{k}": rates(tasks, k) for k in sorted({1, *self.k_values}) if k <= fewest}
        groups, counts = [task.group for task in tasks], _results(graded, tasks)
        categories: dict[str, list[TaskFacts]] = {}
        for task in sorted(tasks, key=lambda task: task.category):
            categories.setdefault(task.category, []).append(task)
        return {
            **{name: fmean(values) for name, values in by_k.items()},
            "standard_error": {name: clustered_error(own, groups) for name, own in by_k.items()},
            "k_left_out": sorted({k for k in self.k_values if k > fewest}),
            "fewest_samples": fewest,
            "samples": sum(counts.values()),
            "results": counts,
            "shares": {name: count / sum(counts.values()) for name, count in counts.items()},
            "categories": {
                name: {
                    "tasks": len(own),
                    "pass@1": fmean(rates(own, 1)),
                    "results": _results(graded, own),
                }
                for name, own in categories.items()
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
        mean = error = interval = None
        if tasks:
            mean, error = fmean(gaps.values()), clustered_error(list(gaps.values()), groups)
        if mean is not None and error is not None:
            reach = errors_in_interval(len(set(groups))) * error
            interval = [max(mean - reach, -1.0), min(mean + reach, 1.0)]
        return {
            "systems": [first, second],
            "tasks": len(tasks),
            "difference": mean,
            "standard_error": error,
            "interval": interval,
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
                "held": task.task_id in self.held,
                "grades": {name: own.get(task.task_id, []) for name, own in systems.items()},
            }
            for task in self.tasks
        ]
