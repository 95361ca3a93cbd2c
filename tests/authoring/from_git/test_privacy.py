"""What `new --from-git` keeps out of a draft, of a site and of the terminal."""

import contextlib
import http.server
import sqlite3
import threading

import pytest
from driver import SECRET, tree
from histories import (
    CODE,
    FIX,
    FIXED,
    NEW_TESTS,
    START,
    TESTS,
    History,
    chosen,
    draft,
    everything_in,
    keys_of,
    refusal,
)

from site_builder.authoring.from_git import needed_files, repository
from site_builder.options import Options

PRIVATE = "not-for-readers"
SUBJECT = "Negate twice to round up"
EXPLANATION = "Floor division lost the remainder."
CONFTEST = "tests/conftest.py"
USUAL = {"case.md", f"broken/{CODE}", f"fixed/{CODE}", "shared/paging/__init__.py"}
USUAL |= {f"shared/{TESTS}", f"shared/{CONFTEST}"}


def fixed_with(tmp_path, files):
    history = History(tmp_path / "project", START | files)
    history.fix = history.commit(FIX, f"{SUBJECT}\n\n{EXPLANATION}")
    return history


def beyond_the_usual(folder):
    return {name: data for name, data in tree(folder).items() if name not in USUAL}


def test_a_file_that_is_only_looked_for_gets_an_empty_stand_in(archive, tmp_path):
    looking = "import os, pathlib\nassert pathlib.Path('plans.txt').is_file()\n"
    looking += "os.path.exists('.env')\n"
    others = ("plans.txt", ".env", "tests/data.txt", "paging/notes.txt", "license_keys.csv")
    history = fixed_with(tmp_path, {CONFTEST: looking} | dict.fromkeys(others, PRIVATE))
    said = archive.run("new", "--from-git", history.folder, "HEAD").stdout
    (folder,) = (archive.content / "cases").iterdir()
    assert beyond_the_usual(folder) == {"shared/plans.txt": b"", "shared/.env": b""}
    assert f"  {CODE}\n  plans.txt (an empty stand-in)\n" in said
    assert "notes.txt" not in said
    archive.run("build", "--drafts")
    assert PRIVATE not in everything_in(archive.folder)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("[os.path.isfile(path) for path in glob.glob('plans/*')]", {}),
        ("assert 'b.txt' in os.listdir('plans')", {"shared/plans/b.txt": b""}),
        ("assert os.path.getsize('plans/a.txt') == 15", {"shared/plans/a.txt": b" " * 15}),
    ],
)
def test_a_file_that_is_listed_or_measured_is_not_taken(archive, tmp_path, code, expected):
    plans = {f"plans/{name}.txt": PRIVATE for name in "abc"}
    listing = f"import glob, os\n{code}\n"
    folder = draft(archive, fixed_with(tmp_path, plans | {CONFTEST: listing}))
    assert beyond_the_usual(folder) == expected


def test_a_file_that_a_c_library_opens_is_taken(archive, tmp_path, monkeypatch):
    with contextlib.closing(sqlite3.connect(tmp_path / "sizes.db")) as database:
        database.execute("create table sizes (size)")
    data = (tmp_path / "sizes.db").read_bytes()
    reading = "import sqlite3\nsqlite3.connect('sizes.db').execute('select * from sizes')\n"
    history = fixed_with(tmp_path, {CONFTEST: reading, "sizes.db": data, "other.db": data})
    with monkeypatch.context() as patch:
        patch.setattr(needed_files, "MOST_TRIALS", 1)
        assert "too many files" in refusal(archive, history)
    assert beyond_the_usual(draft(archive, history)) == {"shared/sizes.db": data}


@pytest.mark.parametrize(
    ("opened", "named"),
    [
        ("certs/test.key", "certs/test.key"),
        ("notes.txt", "./notes.txt"),
        ("tests/settings.ini", ".env"),
        ("tests/settings.ini", "tests/settings.ini"),
        ("tests/linked/config", ".aws/config"),
    ],
)
def test_a_secret_gives_no_draft_until_it_is_included(archive, tmp_path, opened, named):
    secrets = dict.fromkeys(("certs/test.key", ".env", ".aws/config"), PRIVATE)
    secrets["notes.txt"] = f"{PRIVATE} ghp_" + "a" * 36
    history = History(tmp_path / "project", START | secrets)
    (history.folder / "tests/settings.ini").symlink_to("../.env")
    (history.folder / "tests/linked").symlink_to("../.aws")
    history.commit(FIX | {CONFTEST: f"open({opened!r}).close()\n"})
    said = refusal(archive, history, "--include", "another")
    assert "--include" in said
    assert opened in said
    assert PRIVATE not in said
    folder = draft(archive, history, "--include", named)
    assert keys_of(folder)["include"] == list(beyond_the_usual(folder)) == [f"shared/{opened}"]
    archive.run("build", "--drafts")
    assert PRIVATE in everything_in(archive.public)


def test_a_pointer_of_git_lfs_gives_no_draft(archive, tmp_path):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n"
    history = fixed_with(tmp_path, {CONFTEST: "open('a.bin').close()\n", "a.bin": pointer})
    assert "LFS" in refusal(archive, history)


def test_a_hidden_file_is_data_and_litter_stays_out(archive, tmp_path):
    reading = "import glob\nassert open('.size').read() == '10'\n"
    reading += "[open(path).close() for path in glob.glob('.idea/*')]\n"
    history = fixed_with(tmp_path, {CONFTEST: reading, ".size": "10", ".idea/a.xml": PRIVATE})
    assert beyond_the_usual(draft(archive, history)) == {"shared/.size": b"10"}
    archive.run("build", "--drafts")


@pytest.mark.parametrize(
    ("name", "reason"),
    [(".size", "no test goes from failing to passing"), ("size.bak", "a family cannot hold")],
)
def test_no_bug_is_made_by_leaving_a_file_out(archive, tmp_path, name, reason):
    sound = f"open({name!r}).close() or " + "-(-total // size)"
    start = {CODE: f"def pages(total, size):\n    return {sound}\n", name: "10", TESTS: NEW_TESTS}
    history = History(tmp_path / "project", START | start)
    history.commit({CODE: FIXED})
    assert reason in refusal(archive, history)


@pytest.mark.parametrize(
    ("remote", "page"),
    [
        ("git@github.com:lib/paging.git", "https://github.com/lib/paging"),
        (f"https://example.org/paging?private_token={PRIVATE}", "https://example.org/paging"),
        ("git@work:lib/paging.git", None),
        ("git@work.github.com:lib/paging.git", None),
        ("git@10.0.0.5:/home/git/paging.git", None),
        ("ssh://git@example.org/home/git/paging.git", None),
        ("https://git.internal/lib/paging.git", None),
        ("file://example.org/home/git/paging", None),
        ("/home/git/paging", None),
    ],
)
def test_source_is_only_a_public_address(archive, tmp_path, remote, page):
    history = fixed_with(tmp_path, {})
    history.git("remote", "add", "origin", remote)
    folder = draft(archive, history)
    assert keys_of(folder).get("source") == (page and f"{page}/commit/{history.fix}")
    assert str(tmp_path) not in everything_in(folder)


def test_a_test_with_a_path_of_this_machine_in_its_name_is_left_out(archive, tmp_path):
    named = "import os, pytest\n@pytest.mark.parametrize('path', [os.__file__, pytest.__file__])\n"
    named += "def test_path(path):\n    assert pages(11, 10) == 2\n"
    history = History(tmp_path / "project")
    history.commit(FIX | {TESTS: NEW_TESTS + named})
    assert chosen(draft(archive, history)) == ["test_full", "test_partial"]


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The host and port at which a project is served, to those who give an account."""
    history = fixed_with(tmp_path, {})
    history.git("update-server-info")
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=history.folder)

        def do_GET(self):
            if self.headers["Authorization"]:
                return super().do_GET()
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            return self.end_headers()

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{running.server_port}"
        running.shutdown()


def test_a_token_in_an_address_is_used_and_reaches_no_file_or_message(archive, server, tmp_path):
    address = f"http://me:{PRIVATE}@{server}/.git"
    with repository.opened(address, Options()) as copy:
        assert PRIVATE not in everything_in(tmp_path / copy.folder)
    for place, status in [
        (address, 0),
        (f"{address}/absent", 2),
        (f"http://{PRIVATE}@{server}/absent", 2),
        (f"http://me:{PRIVATE}@{server}/absent?private_token={PRIVATE}", 2),
        (f"http://{server}:{PRIVATE}/x@{server}/.git", 2),
        (f"me:{PRIVATE}@{server}/.git", 2),
    ]:
        done = archive.run("new", "--from-git", place, "HEAD", status=status)
        assert PRIVATE not in done.stdout + done.stderr
    assert PRIVATE not in everything_in(archive.folder)


@pytest.fixture
def history(tmp_path):
    history = fixed_with(tmp_path, {})
    history.git("remote", "add", "origin", "https://example.org/lib/paging.git")
    return history


def assert_unnamed(history, *folders):
    text = everything_in(*folders).lower()
    for words in (history.fix[:7], history.root[:7], "lib/paging", "negate twice", "negate-twice"):
        assert words not in text


def test_nothing_public_names_a_fix_that_the_site_holds(archive, history):
    archive.write("site.toml", 'repair = "members"\n')
    folder = draft(archive, history)
    note = (folder / "repair.md").read_text()
    assert SUBJECT not in everything_in(folder)
    assert EXPLANATION in note
    assert EXPLANATION not in (folder / "case.md").read_text()
    assert f"https://example.org/lib/paging/commit/{history.fix}" in note
    archive.run("build", "--drafts", SITE_BUILDER_SECRET=SECRET)
    assert_unnamed(history, archive.public)

    with (folder / "case.md").open("a") as file:
        file.write(f"See {history.fix[:8]}.\n")
    said = archive.run("build", "--drafts", status=1).stderr
    assert "the id of the fix's commit" in said
    assert history.fix[:7] not in said


def test_no_held_repair_is_drafted_into_a_repository_that_is_known_to_be_public(archive, history):
    archive.write("site.toml", 'repair = "members"\n')
    event = archive.write("../event.json", '{"repository": {"private": false}}')
    archive.env |= {"GITHUB_EVENT_PATH": str(event), "GITHUB_WORKSPACE": str(archive.folder)}
    said = archive.run("new", "--from-git", history.folder, "HEAD", status=2).stderr
    assert "needs --private" in said
    assert not list(archive.content.glob("cases/*"))


def test_the_held_files_go_to_the_private_folder(archive, history):
    private = ("--private", "private")
    folder = draft(archive, history, *private)
    assert keys_of(folder)["repair"] == "members"
    held = {f"{folder.name}/{name}" for name in (f"fixed/{CODE}", "repair.md")}
    assert set(tree(archive.folder / "private")) == held
    archive.run("build", "--drafts", "--strict", *private)
    assert_unnamed(history, archive.content, archive.public)
    assert FIXED not in everything_in(archive.content, archive.public)
    again = archive.run("new", "--from-git", history.folder, "HEAD", *private, status=1)
    assert "in the archive already" in again.stderr


def test_a_fix_that_was_drafted_before_it_was_held_is_a_problem_until_it_is_unnamed(
    archive, history
):
    folder = draft(archive, history)
    archive.family("another", keys="format = 2")
    archive.write("site.toml", 'repair = "members"\n')
    archive.run("build", "--drafts", "--keep-going", status=1)
    assert archive.record("T-001")
    assert_unnamed(history, archive.public)

    lines = (folder / "case.md").read_text().split("\n")
    earlier_abstract = f"One test fails, and passes at `{history.fix[:7]}`."
    lines.insert(lines.index("+++", 1) + 1, earlier_abstract)
    for place, start in [("`source`", "source"), ("`extra.commit`", "extra"), ("abstract", "One")]:
        said = archive.run("build", "--drafts", status=1).stderr
        assert place in said
        assert "`title`, its `family` and its folder's name" in said
        lines = [line for line in lines if not line.startswith(start)]
        (folder / "case.md").write_text("\n".join(lines))
    text = "\n".join(lines).replace(SUBJECT, "A page is lost").replace(folder.name, "lost-page")
    (folder / "case.md").write_text(text)
    folder.rename(folder.with_name("lost-page"))
    archive.run("build", "--drafts")
    assert_unnamed(history, archive.public)


def test_new_replaces_no_file_that_it_did_not_write(archive, history):
    (archive.folder / "private/a-bug-in-a-project").mkdir(parents=True)
    archive.write("cases/.new-family.tmp/mine.txt", "mine")
    archive.write("cases/one/.mine", "mine")
    before = tree(archive.folder)
    assert "is there already" in archive.run("new", "One", status=1).stderr
    command = ("new", "--from-git", history.folder, "HEAD", "--private", "private")
    assert "is there already" in archive.run(*command, status=1).stderr
    assert tree(archive.folder) == before
    archive.run("new", "Two")
    assert tree(archive.folder).items() > before.items()
