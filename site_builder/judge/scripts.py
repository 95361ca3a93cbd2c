"""Start a published script as a reader would, and compare what it prints with the record."""

import dataclasses

import msgspec

from site_builder.common.limits import MIB
from site_builder.common.visible import visible
from site_builder.model import HELD, Cache, Case, Limits, Role, Run
from site_builder.problems import Problem
from site_builder.sandbox import confinement, machine

NOT_STARTED = "No script was started on its own as a further check, which takes bubblewrap."
TRIES = 2  # a busy machine can make a script late once


class Row(msgspec.Struct):
    check: str
    passed: bool
    outcome: str = ""  # another archive's script prints none


class Printed(msgspec.Struct):
    observations: list[Row]


def _rows(output: str) -> list[Row]:
    """The last observations in a script's output, which has its stderr too."""
    for line in reversed(output.split("\n")):
        start = max(line.find('{"observations"'), 0)  # stderr may have left its line open
        try:
            return msgspec.json.decode(line[start:], type=Printed).observations
        except (msgspec.DecodeError, RecursionError):
            continue
    return []


def _disagreement(case: Case, run: Run) -> str:
    name, of_case, runtime = f"{run.stage.name}.py", case.suite.limits, case.suite.runtime
    runtime = dataclasses.replace(runtime, command=(*runtime.command, name))
    # The script keeps each fixture to the case's limits. These only end one that fails to.
    seconds = 60 + (len(run.result.observations) + 5) * (2 * of_case.seconds + 2)
    allowed = min(map(machine.hard_limit, ("RLIMIT_DATA", "RLIMIT_AS"))) / MIB
    limits = Limits(seconds, int(min(2 * of_case.memory_mb + 512, allowed)))
    done = confinement.run(runtime, {**case.bundled_files, name: run.script.encode()}, limits)
    output = done.output.decode(errors="replace")
    rows, recorded = _rows(output), _rows(run.result.stdout)
    if done.stopped:
        return f"it has to be stopped ({done.stopped})"
    if not rows:
        last_line = output.strip().rpartition("\n")[2]
        return f"it prints no observations: {visible(last_line[:200])}".removesuffix(": ")
    for row, wanted in zip(rows, recorded, strict=False):
        if row != wanted:
            outcome = row.outcome or ("passed" if row.passed else "wrong")
            return f"it gives `{visible(row.check[:200])}` the outcome {visible(outcome[:20])}"
    if len(rows) != len(recorded):
        return f"it makes {len(rows)} observations, not {len(recorded)}"
    if done.exit_code != run.result.exit_code:
        return f"it exits {done.exit_code}"
    return ""


def script_problems(case: Case, run: Run, cache: Cache) -> list[Problem]:
    """Nothing without namespaces, where the caller says NOT_STARTED."""
    if not confinement.has_namespaces():
        return []

    def start() -> str:
        for _ in range(TRIES):
            disagreement = _disagreement(case, run)
            if not disagreement:
                break
        return disagreement

    stage = run.stage
    slot = f"{stage.name}/script"
    if stage.role is Role.REPAIR:
        slot = HELD + slot
    disagreement, _ = cache.get(slot, (case.suite, run.script, run.result.stdout), str, start)
    if not disagreement:
        return []
    cause = f"started alone, the {stage.name} script of {case.about.id} contradicts its record"
    remedy = "Let no result depend on how its process was started."
    return [Problem(stage.solver.path, f"{cause}: {disagreement}", remedy, stage.solver.line)]
