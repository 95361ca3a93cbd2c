"""Which part of a reply is its answer. docs/research.md states the rule."""

import re

from site_builder.commands.score.answers import definitions
from site_builder.commands.score.answers.edits import Unusable
from site_builder.commands.score.answers.for_projects import ProjectReading
from site_builder.commands.score.answers.for_solvers import SolverReading
from site_builder.commands.score.answers.reading import Answer, as_solver, is_diff
from site_builder.commands.score.answers.reasoning import without_reasoning
from site_builder.common import limits
from site_builder.model import File
from site_builder.problems import ContentError
from site_builder.render.task_files import Workspace
from site_builder.suites import syntax
from site_builder.suites.syntax import parsed


def _as_written(workspace: Workspace, text: str, is_completion: bool) -> Answer | None:
    """A reply that is a program is never taken apart: its strings may hold fences and tags."""
    if workspace.is_project:
        return None
    tree = parsed(text)
    if tree and workspace.defines in definitions.bound_by(tree.body):
        return as_solver(text, "a whole file")
    whole = parsed(workspace.prompt + text) if is_completion else None
    if whole and not tree:
        return as_solver(workspace.prompt + text, "a completion")
    return None


def _find(workspace: Workspace, reply: str, is_completion: bool) -> Answer:
    if not reply.strip():
        raise Unusable("the reply is empty")
    fits = len(reply) <= limits.SOLVER_BYTES
    if fits and (found := _as_written(workspace, reply, is_completion)):
        return found
    text = (reply if is_diff(reply) else without_reasoning(reply)).replace("\r", "\n")
    if not text.strip():
        raise Unusable("the reply ends in its reasoning, with no answer")
    if len(text) > limits.SOLVER_BYTES:
        raise Unusable(f"the answer is longer than {limits.SOLVER_BYTES // limits.MIB} MiB")
    if workspace.is_project:
        if found := ProjectReading(workspace, text, has_seen_code=True).answer():
            return found
        raise Unusable("the reply has no diff, no SEARCH/REPLACE block and no file of the task")
    if found := SolverReading(workspace, text, has_seen_code=not is_completion).answer():
        return found
    if definitions.is_code(text):  # only running it can show whether it makes the function
        return as_solver(workspace.prompt * is_completion + text, "a whole file")
    raise Unusable(f"the reply has no code that defines `{workspace.entry}`, and no edit")


def _fault_in(path: str, text: str) -> str:
    if len(text) > limits.SOLVER_BYTES:
        return f"{path} is longer than {limits.SOLVER_BYTES // limits.MIB} MiB"
    if re.search("[\ud800-\udfff]", text):
        return f"{path} is not valid Unicode"
    try:
        if path.endswith(".py"):
            syntax.sendable(File(path, text))
    except ContentError as error:
        return f"{path}:{error.problems[0].line}: {error.problems[0].cause}"
    return ""


def find_answer(workspace: Workspace, reply: str | None, is_completion: bool = False) -> Answer:
    text = (reply or "").removeprefix("\ufeff").replace("\r\n", "\n")
    try:
        answer = _find(workspace, text, is_completion)
    except Unusable as error:
        return Answer(refusal=str(error))
    except RecursionError:
        return Answer(refusal="the code is nested too deeply")
    faults = (_fault_in(path, written) for path, written in answer.changes if written)
    return answer._replace(refusal=next(filter(None, faults), ""))
