"""`upgrade` migrates what today's rules refuse, and refreshes what `init` wrote."""

import pytest
from driver import FIXTURES, ROOT, tree

from site_builder.authoring import init

SETTINGS = '# About this site.\r\n\r\nname = "Café"  # its name\r\n\r\n[limits]\r\nseconds = 3\r\n'
OLD_WORKFLOW = (ROOT / "tests/data/pages-1.1.yml").read_text()
COUNTER = "import collections\ndef solve(text): return collections.Counter(text)\n"


def test_it_keeps_comments_and_changes_no_sound_family(archive):
    archive.write("site.toml", SETTINGS.encode("utf-8-sig"))
    archive.family(variants=1)
    before = tree(archive.content)
    preview = archive.run("upgrade", "--dry-run").stdout
    assert tree(archive.content) == before
    assert archive.run("upgrade").stdout == preview.replace("Would set", "Set").replace(
        "Would add", "Added"
    )
    added = 'format = 2\r\nfeed_id = "Café"\r\nname ='
    assert tree(archive.content) == {
        **before,
        ".gitattributes": init.ATTRIBUTES_TEXT,
        "site.toml": SETTINGS.replace("name =", added).encode("utf-8-sig"),
    }


@pytest.mark.parametrize(
    ("files", "edited"),
    [
        ({"broken": "def solve(total, size): return [object()]"}, "broken.py"),
        ({"fixtures": f"{FIXTURES}\ndef accept(n): return n\nN = accept(1)\n"}, "fixtures.py"),
        (
            {
                "broken": COUNTER,
                "fixed": "def solve(text): return {c: text.count(c) for c in text}",
                "fixtures": 'def fixtures(_): return [("two", ("aa",), {"a": 2})]',
            },
            "broken.py",
        ),
    ],
    ids=["cannot be compared", "another accept", "now passes"],
)
def test_a_refused_family_of_format_1_is_listed_and_migrated(archive, files, edited):
    folder = archive.family(variants=1, attempt=None, generate=None, **files)
    archive.run("build", status=1)
    before = tree(folder)
    assert f"Would edit content/cases/pages/{edited}" in archive.run("upgrade", "--dry-run").stdout
    assert tree(folder) == before
    archive.run("upgrade")
    assert [name for name, data in tree(folder).items() if data != before[name]] == [edited]
    archive.run("build")
    assert "wrong" in archive.outcomes("broken")


def test_what_it_cannot_migrate_is_listed_and_left(archive):
    folder = archive.family(variants=1, fixed="def solve(total, size): return 0")
    archive.write("cases/pages/shared/notes.txt", "mine")
    before, said = tree(folder), archive.run("upgrade").stdout
    assert "cases/pages: today's rules refuse it" in said
    assert "cases/pages: shared is now part of the family" in said
    assert tree(folder) == before


@pytest.mark.parametrize("command", [["upgrade"], ["export", "--out", "tasks"]])
def test_hidden_files_are_asked_about_while_the_old_builder_tells_of_them(archive, command):
    archive.family(variants=1)
    archive.write("cases/pages/shared/.notes", "mine")
    archive.write(f"../{init.COPY}/site_builder/load/text.py", "")
    before = tree(archive.content)
    assert "an earlier release left this hidden file out" in archive.run(*command, status=1).stderr
    assert tree(archive.content) == before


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
    assert archive.run("upgrade").stdout == "No family has to change.\n"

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


def test_a_key_that_cannot_be_edited_stops_it_before_any_change(archive):
    archive.write("site.toml", '"\\u0066ormat" = 1\n')
    archive.family(variants=1, attempt=None, broken="def solve(total, size): return [object()]")
    before = tree(archive.content)
    assert "`format` cannot be edited" in archive.run("upgrade", status=1).stderr
    assert tree(archive.content) == before
