"""Commands and options."""

import argparse
import re
from typing import NoReturn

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


def positive(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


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
    add = content.add_argument
    add("--content", metavar="DIR", default="content", help="the content folder (default: content)")
    add = running.add_argument
    add("--jobs", metavar="N", type=positive, help="processes at once (default: one per core)")
    add(
        "--require-sandbox",
        action=argparse.BooleanOptionalAction,
        help="stop where case code cannot be kept from files and the network (default: stop)",
    )
    add(
        "--install",
        action="store_true",
        help="install the packages that a record, a bundle or a commit needs",
    )
    add = archive.add_argument
    add("--cache", metavar="DIR", help="kept results (default: .cache beside the content)")
    add(
        "--private",
        metavar="DIR",
        help="members-only files kept outside the content, in a folder for each family",
    )
    add = cluster.add_argument
    add("--scheduler", metavar="ADDRESS", default="", help="send the work to this Dask cluster")
    add("--send-held", action="store_true", help="send members-only repairs to the cluster too")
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

    add = command("init", "authoring:init", "start an archive that builds at once").add_argument
    add("folder", metavar="DIR", help="where to start it")
    add("--source", metavar="URL", help="a git+https address of the builder, for the workflow")

    new = command("new", "authoring:new", "add a bug, as blank files or from a fix in git", *usual)
    add = new.add_mutually_exclusive_group(required=True).add_argument
    add("title", metavar="TITLE", nargs="?", help="what goes wrong, in a few words")
    add(
        "--from-git",
        metavar=("REPO", "REV"),
        nargs=2,
        help="a repository's path or address, and the commit of a fix or a range A..B",
    )
    add = new.add_argument
    for option, name, value, purpose in (
        ("--attempt", "attempts", "REV", "an earlier fix that did not work"),
        ("--include", "included", "PATH", "publish this file although it looks like a secret"),
        ("--tests", "tests", "PATH", "look for the fix's tests in this file or folder"),
        ("--with", "requirements", "REQUIREMENT", "install and pin this package"),
        ("--tool", "tools", "NAME", "a further program that --command needs"),
    ):
        purpose = f"with --from-git: {purpose}; may be repeated"
        add(option, dest=name, metavar=value, action="append", default=[], help=purpose)
    for option, name, value, purpose in (
        ("--python", "python", "VERSION", "run the tests on this Python, such as 3.9"),
        ("--add-test", "added_test", "FILE", "a test of your own, for a fix that came with none"),
        ("--command", "command", "COMMAND", "it runs the tests, and writes the file $REPORT"),
    ):
        add(option, dest=name, metavar=value, default="", help=f"with --from-git: {purpose}")
    add(
        "--report",
        choices=REPORTS,
        default="",
        help="with --command: the format of its report",
    )
    add("--category", metavar="NAME", default="", help="the category to list it under")

    summary = "bring an archive and its workflows up to this release"
    add = command("upgrade", "authoring:upgrade", summary, *usual).add_argument
    add("--dry-run", action="store_true", help="only say what would change")

    summary = "take in records, bundles and copied page text"
    add = command("import", "authoring:import_", summary, *usual).add_argument
    add("paths", metavar="PATH", nargs="+", help="files, or folders of them")
    add("--as-family", action="store_true", help="write editable family folders; this runs code")

    add = command(
        "check", "checking:check", "find problems in the cases, and write no site", *usual
    ).add_argument
    add("targets", metavar="ID|PATH", nargs="*", help="only these, with each fixture's outcome")
    add("--json", action="store_true", help="print one JSON object")
    add("--strength", action="store_true", help="look for wrong code that the fixtures let pass")
    add(
        "--show-held",
        action="store_true",
        help="show details of members-only repairs; not for public logs",
    )
    add("--against", metavar="REF", help="say what changed since a git revision or a built site")
    add("--strict", action="store_true", help="count warnings as problems")
    add(
        "--shard",
        metavar="I/N",
        type=shard,
        default=(1, 1),
        help="split the archive into N parts, and check only the I-th",
    )

    add = command("serve", "building:serve", "preview with live reload", *usual).add_argument
    add(
        "--port",
        metavar="N",
        type=port,
        default=8000,
        help="on 127.0.0.1; 0 picks a free one (default: 8000)",
    )

    summary = "run and judge every case, and write the site"
    add = command("build", "building:build", summary, *usual, cluster).add_argument
    add("--out", metavar="DIR", default="public", help="the site (default: public)")
    add("--base-url", metavar="URL", help="where it will be served; overrides site.toml")
    add("--strict", action="store_true", help="count warnings as problems")
    add("--drafts", action="store_true", help="publish the drafts too")
    add("--keep-going", action="store_true", help="publish the sound cases despite problems")
    add(
        "--merge-cache",
        metavar="DIR",
        nargs="+",
        action="extend",
        default=[],
        help="also reuse the results in these caches, such as those of check --shard",
    )

    summary = "run a built site or a bundle again, and check its digests"
    add = command("verify", "building:verify", summary, running).add_argument
    add(
        "target",
        metavar="DIR|ZIP",
        help="a built site, a case's folder (for its family), or a bundle",
    )
    add("--cache", metavar="DIR", help="where packages are installed (default: .cache)")
    add("--code", help="a member's code, to check the encrypted parts; or set SITE_BUILDER_CODE")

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
            action.add_argument("name", metavar="NAME", help="the member")

    summary = "write the archive as a repair benchmark"
    add = command("export", "research:export", summary, *usual).add_argument
    add("--out", metavar="DIR", required=True, help="where to write it")
    add(
        "--format",
        choices=EXPORT_FORMATS,
        default="jsonl",
        help="tasks.jsonl with a dataset card, or a folder for each task that an agent can work "
        "in, with its answers (default: jsonl)",
    )
    add(
        "--image",
        metavar="NAME",
        default="",
        help="with --format harbor: use this container image, and build none",
    )
    add("--drafts", action="store_true", help="export the drafts too")
    add(
        "--include-held",
        action="store_true",
        help="add members-only repairs; do not publish the result",
    )

    summary = "judge samples of repairs, and report pass@k"
    add = command("score", "research:score", summary, *usual, cluster).add_argument
    add("samples", metavar="SAMPLES", nargs="+", help="JSON Lines, gzipped or not")
    add("--split", metavar="NAME", help="count only the train, validation or test split")
    add("--drafts", action="store_true", help="count the drafts as tasks too")
    add("--all-tasks", action="store_true", help="count a task with no sample as failed")
    add(
        "--without-held-files",
        action="store_true",
        help="judge a task whose held files are absent on its published fixtures alone",
    )
    add("--results", metavar="FILE", help="write each sample back with its result")
    add("--html", metavar="FILE", help="write the report as one page with every task")
    add("--json", action="store_true", help="print the report as one JSON object")
    add(
        "-k",
        metavar="K,K",
        type=lambda text: [positive(k) for k in text.split(",")],
        default=[1, 10, 100],
        help="the values of k (default: 1,10,100)",
    )
    return top
