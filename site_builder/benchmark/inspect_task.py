"""The archive as a task for Inspect, which finds this module through its entry point."""

import dataclasses
import logging
from pathlib import Path
from typing import Any

import anyio.to_thread
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessageUser
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import registry_info

from site_builder.benchmark.grader import Grader
from site_builder.benchmark.grading import Grade
from site_builder.benchmark.tasks import SPLITS
from site_builder.options import Options
from site_builder.problems import UsageError, suggest

NAME = "site_builder/repair"
PROMPTS = {"repair": "repair_prompt", "symptom": "symptom_prompt", "retry": "retry_prompts"}
METADATA = ("task_id", "kind", "category", "evaluation_group", "split", "forgeable")


def _samples(rows: list[dict[str, Any]], column: str) -> list[Sample]:
    samples = []
    for row in rows:
        texts = row[column] if isinstance(row[column], list) else [row[column]]
        for number, text in enumerate(texts, 1):
            name = row["task_id"] if number == 1 else f"{row['task_id']}/{number}"
            samples.append(Sample(text, id=name, metadata={key: row[key] for key in METADATA}))
    return samples


@task
def repair(
    content: str = "content",
    split: str | None = None,
    prompt: str = "repair",
    tries: int = 1,
    private: str | None = None,
    cache: str | None = None,
    require_sandbox: bool | None = None,
    without_held_files: bool = False,
) -> Task:
    """Repair an archive's failures. With `tries` above 1, a wrong answer gets feedback."""
    for value, known in ((prompt, PROMPTS), (split or "test", dict(SPLITS))):
        if value not in known:
            raise UsageError(f"There is no `{value}` to choose. {suggest(value, known)}")
    if tries < 1:
        raise UsageError("`tries` must be 1 or more.")
    options = Options(
        content=content, private=private, cache=cache, without_held_files=without_held_files
    )
    if require_sandbox is not None:
        options = dataclasses.replace(options, require_sandbox=require_sandbox)
    # Inspect may run a task again, so the grader stays open. Its sandboxes end with the process.
    grader = Grader(options)
    for notice in grader.report.notices:
        logging.getLogger(__name__).warning(notice)

    async def graded(state: TaskState) -> Grade:
        task_id, reply = state.metadata["task_id"], state.output.completion
        return await anyio.to_thread.run_sync(grader.grade, task_id, reply)

    @solver
    def answer_with_feedback() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            state = await generate(state)
            for _ in range(tries - 1):
                if state.completed:
                    break
                grade = await graded(state)
                if grade.passed:
                    break
                again = "\nTry again. Any edits start from the original code."
                state.messages.append(ChatMessageUser(content=grade.feedback + again))
                state = await generate(state)
            return state

        return solve

    @scorer(metrics=[accuracy()])
    def repaired() -> Scorer:
        async def score(state: TaskState, target: Target) -> Score:
            grade = await graded(state)
            told = ("result", "fraction", "first_failure", "read_as")
            return Score(
                value=CORRECT if grade.passed else INCORRECT,
                answer=grade.code,
                explanation=grade.feedback or None,
                metadata={key: getattr(grade, key) for key in told},
            )

        return score

    rows = [row for row in grader.tasks if split in (None, row["split"])]
    samples = _samples(rows, PROMPTS[prompt])
    if not samples:
        raise UsageError(f"{content} has no task with that prompt in that split.")
    return Task(
        dataset=MemoryDataset(samples, name=Path(content).resolve().parent.name),
        solver=answer_with_feedback(),
        scorer=repaired(),
        metrics=[accuracy(), stderr(cluster="evaluation_group")],
    )


# Inspect puts the package's name first only in an installed copy, and not in a checkout.
if registry_info(repair).name != NAME:
    task(name=NAME)(repair.__wrapped__)  # type: ignore[attr-defined]
