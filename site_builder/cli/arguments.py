"""Commands and options."""

import argparse
import re
from typing import Any, NoReturn

from site_builder.common.visible import visible
from site_builder.model import REPORTS
from site_builder.options import EXPORT_FORMATS
from site_builder.version import __version__

STATUSES = (
    "Exit status: 0 fine, 1 problems in the content, 2 wrong usage, "
    "3 the builder or its machine failed."
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(visible(message))  # it may quote a file name that the shell expanded

    def flag(self, name: str, help: str) -> None:
        self.add_argument(name, action="store_true", help=help)

    def value(self, name: str, metavar: str, help: str, **more: Any) -> None:
        self.add_argument(name, metavar=metavar, help=help, **more)


def positive(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def positives(text: str) -> list[int]:
    return [positive(number) for number in text.split(",")]


def port(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,5}", text) or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


def _shared() -> tuple[Parser, ...]:
    content, running, archive, cluster = (Parser(add_help=False) for _ in range(4))
    content.value("--content", "DIR", "the content folder (default: content)", default="content")
    running.value("--jobs", "N", "processes at once (default: one per core)", type=positive)
    purpose = "stop where case code cannot be kept from files and the network (default: stop)"
    running.add_argument("--require-sandbox", action=argparse.BooleanOptionalAction, help=purpose)
    running.flag("--install", "install the packages that a record, a bundle or a commit needs")
    archive.value("--cache", "DIR", "kept results (default: .cache beside the content)")
    purpose = "members-only files kept outside the content, in a folder for each family"
    archive.value("--private", "DIR", purpose)
    cluster.value("--scheduler", "ADDRESS", "send the work to this Dask cluster", default="")
    cluster.flag("--send-held", "send members-only repairs to the cluster too")
    return content, running, archive, cluster


def parser() -> argparse.ArgumentParser:
    content, running, archive, cluster = _shared()
    top = Parser(
        prog="site-builder",
        description="Build a static archive of software failures, with every result observed.",
        epilog=STATUSES,
    )
    top.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    usual = (content, archive, running)

    def command(
        name: str,
        handler: str,
        summary: str,
        *parents: Parser,
        among: "argparse._SubParsersAction[Parser]" = commands,
    ) -> Parser:
        sentence = f"{summary[0].upper()}{summary[1:]}."
        added = among.add_parser(
            name, help=summary, description=sentence, epilog=STATUSES, parents=list(parents)
        )
        added.set_defaults(handler=handler)
        return added

    init = command("init", "authoring:init", "start an archive that builds at once")
    init.value("folder", "DIR", "where to start it")
    init.value("--source", "URL", "a git+https address of the builder, for the workflow")

    new = command("new", "authoring:new", "add a bug, as blank files or from a fix in git", *usual)
    either = new.add_mutually_exclusive_group(required=True)
    either.add_argument("title", metavar="TITLE", nargs="?", help="what goes wrong, in a few words")
    purpose = "a repository's path or address, and the commit of a fix or a range A..B"
    either.add_argument("--from-git", metavar=("REPO", "REV"), nargs=2, help=purpose)
    for option, name, value, purpose in (
        ("--attempt", "attempts", "REV", "an earlier fix that did not work"),
        ("--include", "included", "PATH", "publish this file although it looks like a secret"),
        ("--tests", "tests", "PATH", "look for the fix's tests in this file or folder"),
        ("--with", "requirements", "REQUIREMENT", "install and pin this package"),
        ("--tool", "tools", "NAME", "a further program that --command needs"),
    ):
        purpose = f"with --from-git: {purpose}; may be repeated"
        new.value(option, value, purpose, dest=name, action="append", default=[])
    for option, name, value, purpose in (
        ("--python", "python", "VERSION", "run the tests on this Python, such as 3.9"),
        ("--add-test", "added_test", "FILE", "a test of your own, for a fix that came with none"),
        ("--command", "command", "COMMAND", "it runs the tests, and writes the file $REPORT"),
    ):
        new.value(option, value, f"with --from-git: {purpose}", dest=name, default="")
    purpose = "with --command: the format of its report"
    new.add_argument("--report", choices=REPORTS, default="", help=purpose)
    new.value("--category", "NAME", "the category to list it under", default="")

    summary = "bring an archive and its workflows up to this release"
    upgrade = command("upgrade", "authoring:upgrade", summary, *usual)
    upgrade.flag("--dry-run", "only say what would change")

    summary = "take in records, bundles and copied page text"
    import_ = command("import", "authoring:import_", summary, *usual)
    import_.value("paths", "PATH", "files, or folders of them", nargs="+")
    import_.flag("--as-family", "write editable family folders; this runs code")

    summary = "find problems in the cases, and write no site"
    check = command("check", "checking:check", summary, *usual)
    check.value("targets", "ID|PATH", "only these, with each fixture's outcome", nargs="*")
    check.flag("--json", "print one JSON object")
    check.flag("--strength", "look for wrong code that the fixtures let pass")
    check.flag("--show-held", "show details of members-only repairs; not for public logs")
    check.value("--against", "REF", "say what changed since a git revision or a built site")
    check.flag("--strict", "count warnings as problems")
    purpose = "split the archive into N parts, and check only the I-th"
    check.value("--shard", "I/N", purpose, type=shard, default=(1, 1))

    serve = command("serve", "building:serve", "preview with live reload", *usual)
    purpose = "on 127.0.0.1; 0 picks a free one (default: 8000)"
    serve.value("--port", "N", purpose, type=port, default=8000)

    summary = "run and judge every case, and write the site"
    build = command("build", "building:build", summary, *usual, cluster)
    build.value("--out", "DIR", "the site (default: public)", default="public")
    build.value("--base-url", "URL", "where it will be served; overrides site.toml")
    build.flag("--strict", "count warnings as problems")
    build.flag("--drafts", "publish the drafts too")
    build.flag("--keep-going", "publish the sound cases despite problems")
    purpose = "also reuse the results in these caches, such as those of check --shard"
    build.value("--merge-cache", "DIR", purpose, nargs="+", action="extend", default=[])

    summary = "run a built site or a bundle again, and check its digests"
    verify = command("verify", "building:verify", summary, running)
    verify.value("target", "DIR|ZIP", "a built site, a case's folder (for its family), or a bundle")
    verify.value("--cache", "DIR", "where packages are installed (default: .cache)")
    purpose = "a member's code, to check the encrypted parts; or set SITE_BUILDER_CODE"
    verify.value("--code", "CODE", purpose)

    members = command("members", "", "invite, revoke and list members")
    actions = members.add_subparsers(title="actions", metavar="ACTION", required=True)
    for name, summary in (
        ("invite", "print a new member's code, once; needs SITE_BUILDER_SECRET"),
        ("revoke", "change the keys, so that a code opens nothing in the next build"),
        ("record", "note in members.json which repairs are for members only"),
        ("list", "print the members' names"),
    ):
        action = command(name, f"authoring:{name}_member", summary, content, among=actions)
        if name in ("invite", "revoke"):
            action.value("name", "NAME", "the member")

    export = command("export", "research:export", "write the archive as a repair benchmark", *usual)
    export.value("--out", "DIR", "where to write it", required=True)
    export.add_argument(
        "--format",
        choices=EXPORT_FORMATS,
        default="jsonl",
        help="tasks.jsonl with a dataset card, or a folder for each task that an agent can work "
        "in, with its answers (default: jsonl)",
    )
    purpose = "with --format harbor: use this container image, and build none"
    export.value("--image", "NAME", purpose, default="")
    export.flag("--drafts", "export the drafts too")
    export.flag("--include-held", "add members-only repairs; do not publish the result")

    summary = "judge samples of repairs, and report pass@k"
    score = command("score", "research:score", summary, *usual, cluster)
    score.value("samples", "SAMPLES", "JSON Lines, gzipped or not", nargs="+")
    score.value("--split", "NAME", "count only the train, validation or test split")
    score.flag("--drafts", "count the drafts as tasks too")
    score.flag("--all-tasks", "count a task with no sample as failed")
    purpose = "judge a task whose held files are absent on its published fixtures alone"
    score.flag("--without-held-files", purpose)
    score.value("--results", "FILE", "write each sample back with its result")
    score.value("--html", "FILE", "write the report as one page with every task")
    score.flag("--json", "print the report as one JSON object")
    purpose = "the values of k (default: 1,10,100)"
    score.value("-k", "K,K", purpose, type=positives, default=[1, 10, 100])
    return top
