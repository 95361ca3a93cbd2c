"""`init`, `new` and `import`."""

import argparse
import os
import shlex
from pathlib import Path

from site_builder.cli import terminal
from site_builder.cli.terminal import say
from site_builder.common.files import shown
from site_builder.problems import Problem, UsageError, errors


def init(arguments: argparse.Namespace) -> int:
    from site_builder.commands.init import init

    folder = Path(arguments.folder)
    had_gitignore = os.path.lexists(folder / ".gitignore")
    source = init(folder, arguments.source)
    say(f"Started an archive in {folder}. Its workflow installs the builder from {source}.")
    if had_gitignore:
        say("Your .gitignore is unchanged: add public/, .cache/ and private/ to it.")
    say(f"Next: cd {shlex.quote(str(folder))} && python -m site_builder serve")
    return 0


def new(arguments: argparse.Namespace) -> int:
    if arguments.from_git:
        from site_builder.cli.real_bugs import from_git

        return from_git(arguments)
    if arguments.attempt or arguments.include:
        raise UsageError("--attempt and --include go with --from-git.")
    from site_builder.commands.new import new_family

    with terminal.options(arguments) as options:
        folder, first = new_family(options, arguments.title, arguments.category)
    say(f"Started {shown(folder)}, with ids from {first}.")
    say(f"Fill it in; `python -m site_builder check {first}` says what is missing.")
    return 0


def upgrade(arguments: argparse.Namespace) -> int:
    from site_builder.commands.upgrade.upgrading import upgrade

    with terminal.options(arguments) as options:
        report, lines = upgrade(options, arguments.dry_run)
    for line in lines:
        say(line)
    terminal.problems(report.problems)
    return 0 if report.ok else 1


def import_(arguments: argparse.Namespace) -> int:
    from site_builder.commands.importing import as_records

    content = Path(arguments.content)
    problems: list[Problem] = []
    if arguments.as_family:
        from site_builder.commands.importing.as_family import import_families
        from site_builder.sandbox.confinement import shortfall

        with terminal.options(arguments) as options:
            notice = shortfall(options.require_sandbox)
        if notice:
            terminal.tell(notice)
        incoming = list(as_records.read_incoming(arguments.paths, problems))
        for folder in import_families(content, incoming, problems):
            say(f"Wrote {shown(folder)}")
        for data, *_ in incoming:
            twin = content / as_records.FOLDER / f"{data['id']}.json"
            if twin.exists() and not problems:
                terminal.tell(f"Remove {shown(twin)}: it claims the same ids as the new folder.")
    else:
        with terminal.options(arguments) as options:
            for path, is_new in as_records.import_records(options, arguments.paths, problems):
                say(f"{'Imported' if is_new else 'Unchanged:'} {shown(path)}")
    terminal.problems(problems)
    return 1 if errors(problems) else 0
