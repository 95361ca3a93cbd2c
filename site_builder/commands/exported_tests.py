"""Run a task's exported test on its own repair, as human-eval would."""

import msgspec

from site_builder.cache.results import ResultCache
from site_builder.common import limits
from site_builder.formats.calls.caller import Caller
from site_builder.model import HELD, Case, Rules, Task
from site_builder.problems import Problem
from site_builder.render.tasks import task_line
from site_builder.sandbox.python_jobs import sandbox
from site_builder.values.showing import show

RUNNER = "def solve(program):\n    exec(program, {})\n"


def own_test_warnings(case: Case, task: Task, results: ResultCache) -> list[Problem]:
    if case.is_project or not case.repair:
        return []
    row = msgspec.json.decode(task_line(task))
    program = f"{row['prompt']}{row['canonical_solution']}\n{row['test']}\n"
    program += f"check({row['entry_point']})\n"
    fixtures = len(row["FAIL_TO_PASS"]) + len(row["PASS_TO_PASS"])
    seconds = min(case.rules.seconds * fixtures, limits.SECONDS)
    rules = Rules(
        float(seconds), case.rules.memory_mb, rich=case.rules.rich, requires=case.rules.requires
    )

    def failure() -> str:
        reply = sandbox(Caller).call("solve", RUNNER, [program], rules)
        return "" if reply.returned else f"{show(reply.actual)} {reply.message}".strip()

    if not (found := results.get(f"{HELD}exported-test", (program, rules), str, failure)[0]):
        return []
    cause = f"the `canonical_solution` of {case.about.id} fails its own exported `test` ({found})"
    remedy = (
        "human-eval loads a solver once for all fixtures, so let no call depend on an earlier one. "
        "`score` is not affected."
    )
    return [Problem(case.repair.stage.solver.path, cause, remedy, warning=True)]
