"""`init`, `new`, `upgrade`, `import` and `members`."""

import argparse
import os
import shlex
from pathlib import Path

from site_builder.authoring.from_git.drafting import Draft, Tried, drafts_from
from site_builder.authoring.from_git.needed_files import Form
from site_builder.authoring.from_git.repository import is_range
from site_builder.authoring.from_git.toolchain import Request
from site_builder.cli import terminal
from site_builder.cli.terminal import counted, say, tell
from site_builder.common.files import locked, shown
from site_builder.common.visible import visible
from site_builder.content.site_files import load_site
from site_builder.members.roster import Roster, editing
from site_builder.members.sealing import archive_key
from site_builder.problems import Problem, UsageError, errors
from site_builder.sandbox.confinement import shortfall

REASON_LENGTH = 4000
REMARKS = {Form.WHOLE: "", Form.EMPTY: " (an empty stand-in)", Form.BLANK: " (a blank stand-in)"}


def init(arguments: argparse.Namespace) -> int:
    from site_builder.authoring.init import init

    folder = Path(arguments.folder)
    had_gitignore = os.path.lexists(folder / ".gitignore")
    source = init(folder, arguments.source)
    say(f"Started an archive in {folder}. Its workflow installs the builder from {source}.")
    if had_gitignore:
        say("Your .gitignore is unchanged: add public/, .cache/ and private/ to it.")
    say(f"Next: cd {shlex.quote(str(folder))} && python -m site_builder serve")
    return 0


def new(arguments: argparse.Namespace) -> int:
    request = Request(**{name: getattr(arguments, name) for name in Request._fields})
    if arguments.from_git:
        return _from_git(arguments, request)
    if any(request._replace(category="")):
        raise UsageError("Those options go with --from-git, and not with a title.")
    from site_builder.authoring.new import new_family

    with terminal.options(arguments) as options:
        folder, first = new_family(options, arguments.title, arguments.category)
    say(f"Started {shown(folder)}, with ids from {first}.")
    say(f"Fill it in; `python -m site_builder check {first}` says what is missing.")
    return 0


def _from_git(arguments: argparse.Namespace, request: Request) -> int:
    place, revision = arguments.from_git
    many, made, total = is_range(revision), [], 0
    with terminal.options(arguments) as options:
        for tried in drafts_from(options, place, revision, request):
            number, total = tried.place
            if many:
                say(f"[{number}/{total}] {_sentence(tried)}")
            elif tried.draft:
                say(_sentence(tried))
            else:
                tell(_sentence(tried))
            if tried.draft:
                made.append(tried.draft.id)
                _describe(tried.draft)
    if many:
        say(f"{counted(len(made), 'draft')} from {counted(total, 'commit')}.")
    if made:
        say("Preview with `python -m site_builder serve`.")
        say("To publish a draft, write its case.md, and delete the line `draft = true`.")
    return 0 if made or many else 1


def _sentence(tried: Tried) -> str:
    draft = tried.draft
    if not draft:
        reason = " ".join(tried.reason.split())  # it may quote a test's own message
        cut = reason if len(reason) <= REASON_LENGTH else f"{reason[:REASON_LENGTH]}…"
        return f"{tried.commit} gives no draft: {cut.removesuffix('.')}."
    tests = f"{counted(draft.mended, 'test')} that it made pass"
    controls = counted(draft.controls, "control")
    if draft.held_out:
        controls += f", with {draft.held_out:,} more held out"
    return f"{tried.commit} is {draft.id}, in {shown(draft.folder)}: {tests}, and {controls}."


def _describe(draft: Draft) -> None:
    say("It holds:")
    for path, form in sorted(draft.files.items()):
        if form is not Form.ABSENT:
            say(f"  {path}{REMARKS[form]}")
    if draft.held_folder:
        say(f"The held files are in {shown(draft.held_folder)}.")
    for notice in draft.notices:
        tell(visible(notice))


def upgrade(arguments: argparse.Namespace) -> int:
    from site_builder.authoring.upgrade import upgrade

    with terminal.options(arguments) as options:
        report, lines = upgrade(options, arguments.dry_run)
    for line in lines:
        say(line)
    terminal.problems(report.problems)
    return 0 if report.ok else 1


def import_(arguments: argparse.Namespace) -> int:
    from site_builder.authoring import importing

    content = Path(arguments.content)
    problems: list[Problem] = []
    with terminal.options(arguments) as options:
        if arguments.as_family:
            if notice := shortfall(options.require_sandbox):
                tell(notice)
            incoming = list(importing.read_incoming(arguments.paths, problems))
            for folder in importing.import_families(options, incoming, problems):
                say(f"Wrote {shown(folder)}")
            for data, *_ in incoming:
                twin = content / importing.FOLDER / f"{data['id']}.json"
                if twin.exists() and not problems:
                    tell(f"Remove {shown(twin)}: it claims the same ids as the new folder.")
        else:
            with locked(content):
                for path, is_new in importing.import_records(options, arguments.paths, problems):
                    say(f"{'Imported' if is_new else 'Unchanged:'} {shown(path)}")
    terminal.problems(problems)
    return 1 if errors(problems) else 0


def invite_member(arguments: argparse.Namespace) -> int:
    name = arguments.name.strip()
    with editing(Path(arguments.content)) as roster:
        code = roster.invite(name, archive_key())
    say(f"Invited {name}. Commit {shown(roster.path)} and build again. The code is shown only now:")
    say(code)
    return 0


def revoke_member(arguments: argparse.Namespace) -> int:
    name = arguments.name.strip()
    with editing(Path(arguments.content)) as roster:
        roster.revoke(name)
    say(
        f"Revoked {name}. Their code opens nothing in the next build; what they fetched, they keep."
    )
    return 0


def record_member(arguments: argparse.Namespace) -> int:
    with editing(Path(arguments.content), needs_cases=True) as roster:
        path = roster.path
    count = len(roster.holding.families)
    say(f"{shown(path)} records {count} held {'family' if count == 1 else 'families'}. Commit it.")
    return 0


def list_member(arguments: argparse.Namespace) -> int:
    load_site(Path(arguments.content))
    names = sorted(Roster(Path(arguments.content)).stored.members)
    for name in names:
        say(name)
    if not names:
        tell("There are no members yet.")
    return 0
