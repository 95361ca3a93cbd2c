"""Run a task's exported test on its own repair, as human-eval would."""

import msgspec

from site_builder.cache.results import ResultCache
from site_builder.common import limits
from site_builder.model import HELD, Case, Limits, Task
from site_builder.problems import Problem
from site_builder.render.tasks import task_line
from site_builder.suites.exports import failure_of


def own_test_warnings(case: Case, task: Task, results: ResultCache) -> list[Problem]:
    if case.bundled_files or not case.repair:
        return []
    row = msgspec.json.decode(task_line(task))
    program = f"{row['prompt']}{row['canonical_solution']}\n{row['test']}\n"
    program += f"check({row['entry_point']})\n"
    fixtures = len(row["FAIL_TO_PASS"]) + len(row["PASS_TO_PASS"])
    own, requires = case.suite.limits, case.suite.requires
    allowed = Limits(float(min(own.seconds * fixtures, limits.SECONDS)), own.memory_mb)
    inputs = (program, allowed, requires)
    found, _ = results.get(f"{HELD}exported-test", inputs, str, lambda: failure_of(*inputs))
    if not found:
        return []
    cause = f"the `canonical_solution` of {case.about.id} fails its own exported `test` ({found})"
    remedy = (
        "human-eval loads a solver once for all fixtures, so let no call depend on an earlier one. "
        "`score` is not affected."
    )
    return [Problem(case.repair.stage.solver.path, cause, remedy, warning=True)]
