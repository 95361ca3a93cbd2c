"""Follow docs/guide.md: run its commands, write its files, and find the output that it quotes."""

import copy
import hashlib
import json
import re
import shlex

from driver import Archive
from manual import blocks, example, text_of
from previewing import serving


def test_the_guide(tmp_path):
    installing, *steps = blocks("docs/guide.md")
    assert installing.heading == "Install"  # test_installing.py runs it
    family = re.search(r"`(content/cases/[\w-]+/)`", text_of("docs/guide.md"))[1]
    reader, printed, commands = Archive(tmp_path), "", set()
    for _, paragraph, language, text in steps:
        if language == "text":
            assert [line for line in text.splitlines() if line not in printed] == [], printed
        elif language != "sh":
            file = reader.folder / family / re.match(r"`(.+?)`", paragraph)[1]
            assert file.is_file()
            file.write_text(text, encoding="utf-8")
        for line in text.splitlines() if language == "sh" else ():
            match shlex.split(line, comments=True):
                case ["cd", folder]:
                    reader.folder /= folder
                case ["python", "-m", "site_builder", "serve"]:
                    with serving(reader.command("serve"), reader.folder) as server:
                        assert b"drops the last page" in server.get("/cases/CASE-00006/").body
                case ["python", "-m", "site_builder", command, *rest]:
                    printed = reader.run(command, *rest, status=int("# exits 1" in line)).stdout
                    commands.add(command)
                    assert command != "build" or "Built 10 cases" in printed
                case _:
                    raise AssertionError(f"this test cannot run: {line}")
    assert commands == {"init", "new", "check", "build", "verify"}

    record = Archive(reader.folder).record("CASE-00008")
    assert record["format"] == 3
    names = {"copy": copy, "hashlib": hashlib, "json": json}
    exec(example("docs/formats.md", "The case digest", "python"), names)
    assert names["case_digest"](record) == record["sha256"]
