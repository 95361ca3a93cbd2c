"""`new --from-git`."""

import argparse

from site_builder.cli import terminal
from site_builder.cli.terminal import counted, say
from site_builder.commands.from_git.drafting import Draft, Tried, drafts_from
from site_builder.commands.from_git.needed_files import Form
from site_builder.commands.from_git.repository import is_range
from site_builder.common.files import shown
from site_builder.common.visible import visible

REASON_LENGTH = 400
REMARKS = {Form.WHOLE: "", Form.EMPTY: " (an empty stand-in)", Form.BLANK: " (a blank stand-in)"}


def _sentence(tried: Tried) -> str:
    if not (draft := tried.draft):
        reason = " ".join(tried.reason.split())  # it may quote a test's own message
        cut = reason if len(reason) <= REASON_LENGTH else f"{reason[:REASON_LENGTH]}…"
        return f"{tried.commit} gives no draft: {cut.removesuffix('.')}."
    tests = f"{counted(draft.mended, 'test')} that it made pass"
    controls = counted(draft.controls, "control")
    return f"{tried.commit} is {draft.id}, in {shown(draft.folder)}: {tests}, and {controls}."


def _describe(draft: Draft) -> None:
    say("It holds:")
    for path, form in sorted(draft.files.items()):
        if form is not Form.ABSENT:
            say(f"  {path}{REMARKS[form]}")
    if draft.held_folder:
        say(f"The held files are in {shown(draft.held_folder)}.")
    for notice in draft.notices:
        terminal.tell(visible(notice))


def from_git(arguments: argparse.Namespace) -> int:
    place, revision = arguments.from_git
    many, made, total = is_range(revision), [], 0
    with terminal.options(arguments) as options:
        results = drafts_from(
            options, place, revision, arguments.attempt, arguments.category, arguments.include
        )
        for tried in results:
            number, total = tried.place
            if many:
                say(f"[{number}/{total}] {_sentence(tried)}")
            elif tried.draft:
                say(_sentence(tried))
            else:
                terminal.tell(_sentence(tried))
            if tried.draft:
                made.append(tried.draft.id)
                _describe(tried.draft)
    if many:
        say(f"{counted(len(made), 'draft')} from {counted(total, 'commit')}.")
    if made:
        say("Preview with `python -m site_builder serve`.")
        say("To publish a draft, write its case.md, and delete the line `draft = true`.")
    return 0 if made or many else 1
