"""`upgrade` moves an archive to format 2."""

import pytest
from driver import BROKEN, ROOT, tree

from site_builder.commands import init

SETTINGS = '# About this site.\r\n\r\nname = "Café"  # its name\r\n\r\n[limits]\r\nseconds = 3\r\n'
OLD_WORKFLOW = (ROOT / "tests/data/pages-1.1.yml").read_text()
COUNTER = "import collections\ndef solve(text): return collections.Counter({})\n"


def test_it_lists_what_changes_keeps_comments_and_moves_no_id(archive):
    archive.write("site.toml", SETTINGS.encode("utf-8-sig"))
    archive.family()
    archive.family(
        "counts",
        "T-010",
        broken=COUNTER.format("set(text)"),
        attempt=None,
        generate=None,
        fixed="def solve(text): return {c: text.count(c) for c in text}",
        fixtures='def fixtures(_): return [("one", ("a",), {"a": 1}), ("two", ("aa",), {"a": 2})]',
    )
    archive.run("build")
    before, digest = tree(archive.content), archive.record()["sha256"]
    preview = archive.run("upgrade", "--dry-run").stdout
    assert tree(archive.content) == before
    assert "T-010, broken, `one`: wrong -> passed" in preview
    assert "T-001" not in preview
    assert "digests change with the format. Ids and addresses do not" in preview

    assert archive.run("upgrade").stdout == preview.replace("Would set", "Set")
    added = 'format = 2\r\nfeed_id = "Café"\r\nname ='
    assert tree(archive.content) == {
        **before,
        ".gitattributes": init.ATTRIBUTES_TEXT,
        "site.toml": SETTINGS.replace("name =", added).encode("utf-8-sig"),
    }
    archive.run("build")
    assert (archive.record()["format"], archive.record()["limits"]["seconds"]) == (2, 3)
    assert archive.record()["sha256"] != digest
    assert "has format 2 already" in archive.run("upgrade").stdout


def test_a_family_that_format_2_would_refuse_keeps_format_1_beside_the_others(archive):
    archive.family()
    archive.family("opaque", "T-010", broken="def solve(total, size): return object()")
    assert "opaque/case.md gets `format = 1`" in archive.run("upgrade").stdout
    archive.run("build")
    assert [archive.record(each)["format"] for each in ("T-001", "T-010")] == [2, 1]
    archive.run("verify", "public")


def test_a_family_that_needs_format_2_builds_afterwards(archive):
    archive.family(**{"attempt-two": BROKEN + "# again\n"})
    archive.run("build", status=1)
    archive.run("upgrade")
    archive.run("build")
    assert "attempt-two" in archive.record()["verification"]


def test_what_init_wrote_is_refreshed_unless_it_was_edited(archive):
    archive.content.rmdir()
    archive.run("init", ".")
    workflow, copy = archive.folder / init.WORKFLOW, archive.folder / init.COPY
    fresh = init.workflow("./.builder", "3.12"), tree(copy)
    theirs = archive.write("../.builder.tmp/notes", "mine")

    # As an earlier release left them.
    workflow.write_text(OLD_WORKFLOW)
    (copy / "site_builder/gone.py").write_text("")
    (copy / "FINGERPRINT").write_text(init.fingerprint(init.files_in(copy, f"{init.COPY}/")))
    assert archive.run("upgrade").stdout.count("Refreshed") == 2
    assert (workflow.read_text(), tree(copy)) == fresh
    assert theirs.read_text() == "mine"
    assert archive.run("upgrade").stdout == "The archive has format 2 already.\n"

    workflow.write_text(fresh[0] + "# mine\n")
    (copy / "site_builder/mine.py").write_text("")
    assert archive.run("upgrade").stdout.count("was edited, and stays") == 2
    assert workflow.read_text().endswith("# mine\n")
    assert (copy / "site_builder/mine.py").exists()


def test_a_hidden_file_in_the_copy_and_one_jobs_python_are_edits(archive):
    archive.write("site.toml", "format = 2")
    archive.write(f"../{init.COPY}/.env", "mine")
    edited = OLD_WORKFLOW.replace('"3.12"', '"3.13"', 1)
    workflow = archive.write(f"../{init.WORKFLOW}", edited)
    assert archive.run("upgrade").stdout.count("was edited, and stays") == 2
    assert (tree(archive.folder / init.COPY), workflow.read_text()) == ({".env": b"mine"}, edited)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('feed_id = "a"\nname = """\nformat = 1\n"""\n', "format = 2\n{}"),
        ("feed_id = 'a'\nname = '''\n[x]\nformat = 1\n'''\nformat = 1 # old", "{}"),
        ('name = "a"\nfeed_id = ""\n', 'format = 2\nname = "a"\nfeed_id = "a"\n'),
    ],
)
def test_only_the_key_itself_is_edited(archive, before, after):
    settings = archive.write("site.toml", before)
    archive.run("upgrade")
    assert settings.read_text() == after.format(before.replace("1 # old", "2 # old"))
