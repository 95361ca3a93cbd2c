"""The manual leaves no command unrun, and names no option, key or heading that is gone."""

import argparse
import ast
import re
import tomllib

from driver import ROOT
from manual import PAGES, blocks, text_of

from site_builder.cli.arguments import parser
from site_builder.content.keys import Keys
from site_builder.model import Site

SHOWN_ONLY = {"text", "toml", "json", "jinja", "markdown", ""}
FOLLOWED_WHOLE = "docs/guide.md"  # test_guide.py fails on any block that it cannot run
OF_OTHER_PROGRAMS = {"--edited", "--link", "--model", "--problem_file"}
OF_OTHER_PROGRAMS |= {"--test", "--test-reporter", "--test-reporter-destination"}


def taken_by_tests():
    """The page, heading and language of each example that a test asks manual.py for."""
    for path in ROOT.glob("tests/**/test_*.py"):
        source = path.read_text(encoding="utf-8")
        for node in ast.walk(ast.parse(source)) if "from manual import" in source else ():
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                match node.func.id, [getattr(argument, "value", None) for argument in node.args]:
                    case "example", [page, heading, language]:
                        yield page, heading, language
                    case "commands", [page, heading]:
                        yield page, heading, "sh"
                    case "examples", [page, heading]:
                        yield page, heading, "python"


def test_a_test_takes_every_block_of_commands_or_code():
    to_run = {
        (page, block.heading, block.language)
        for page in PAGES
        if page != FOLLOWED_WHOLE
        for block in blocks(page)
        if block.language not in SHOWN_ONLY
        or re.search(r"(?m)^(\$ |python(?! =)|pip |site-builder |scripts/)", block.text)
    }
    assert ("docs/members.md", "Inviting a member", "sh") in to_run
    assert to_run - set(taken_by_tests()) == set()


def options_of(command):
    for action in command._actions:
        yield from action.option_strings
        if isinstance(action, argparse._SubParsersAction):
            for each in action.choices.values():
                yield from options_of(each)


def test_the_manual_names_every_option_and_no_other():
    pages = [page for page in PAGES if page not in ("docs/benchmarks.md", "ARCHITECTURE.md")]
    named = set(re.findall(r"(?<![\w-])--[a-z][\w-]+", "\n".join(map(text_of, pages))))
    options = {option for option in options_of(parser()) if option.startswith("--")}
    assert named - OF_OTHER_PROGRAMS == options - {"--version"}


def test_the_reference_lists_the_keys_that_are_read():
    def keys_under(header):
        table = text_of("docs/reference.md").partition(f"\n| {header} |")[2].partition("\n\n")[0]
        first_column = " ".join(row.split("|")[1] for row in table.splitlines()[1:])
        return set(re.findall(r"`\[?(\w+)", first_column))

    assert keys_under("Key") == {*Site.__struct_fields__, "seconds", "memory_mb"}
    assert keys_under("Front matter") == set(Keys.__struct_fields__)


def test_the_extras_that_it_says_to_install_exist():
    extras = tomllib.loads(text_of("pyproject.toml"))["project"]["optional-dependencies"]
    named = re.findall(r'pip install "[^"]*\[(\w+)\]"', "\n".join(map(text_of, PAGES)))
    assert named and set(named) <= set(extras)


def test_every_link_leads_to_a_file_and_a_heading():
    links = [
        ((ROOT / page).parent / file if file else ROOT / page, anchor)
        for page in PAGES
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page))
    ]
    assert len(links) > 15
    assert [file for file, _ in links if not file.exists()] == []

    def anchors(file):
        headings = re.findall(r"(?m)^#+ (.*)", text_of(file))
        return [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]

    assert [
        (file, anchor) for file, anchor in links if anchor and anchor not in anchors(file)
    ] == []
