import tomllib

import pytest
from driver import foreign_record, tree

from site_builder.common import index
from site_builder.content import scan

SOURCE = "git+https://example.org/you/builder@0123abc"
WORKFLOW = ".github/workflows/pages.yml"


def test_init_in_a_repository_gives_a_strong_family(archive, cli):
    (archive.folder / ".gitignore").write_text("mine\n")
    assert "Your .gitignore is unchanged" in cli("init", ".", "--source", SOURCE).stdout
    assert (archive.folder / ".gitignore").read_text() == "mine\n"
    assert f'pip install "{SOURCE}"' in (archive.folder / WORKFLOW).read_text()
    assert not (archive.folder / ".builder").exists()
    printed = cli("check", "--strength")
    assert "25 killed, 0 alive" in printed.stdout
    assert "content/" not in printed.stderr


@pytest.mark.parametrize("name", ["content/a.md", "content", ".builder/a", WORKFLOW, ".github"])
def test_init_overwrites_nothing(archive, cli, name):
    mine = archive.folder / "new" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    assert "it is there already" in cli("init", "new", status=1).stderr
    assert tree(archive.folder / "new") == {name: b"mine"}


@pytest.mark.parametrize("source", ["failure-casebook", "git+file:///tmp/x", f'{SOURCE}"; id "'])
def test_init_takes_only_a_source_that_a_workflow_can_reach(archive, cli, source):
    assert "--source is like" in cli("init", "new", "--source", source, status=2).stderr
    assert not (archive.folder / "new").exists()


@pytest.mark.parametrize(
    ("title", "name"),
    [("Café's total: off by 1!", "cafes-total-off-by-1"), ('../"Up" \\ +++', "up")],
)
def test_new_takes_the_next_ids_and_check_says_what_is_missing(archive, cli, title, name):
    archive.write("site.toml", 'id_prefix = "T-"\n')
    archive.family()
    archive.add_record(foreign_record("T-003", variants=3))
    assert "with ids from T-006" in cli("new", title).stdout
    folder = archive.content / "cases" / name
    keys = tomllib.loads((folder / "case.md").read_text("utf-8").split("+++\n")[1])
    assert (keys["id"], keys["family"], keys["title"]) == ("T-006", name, title)
    *missing, count = cli("check", "T-006", status=1).stderr.splitlines()[-13:]
    assert count == "12 problems."
    assert {line.split(":")[0] for line in missing} == {
        f"content/cases/{name}/{file}" for file in tree(folder)
    }
    before = tree(archive.content)
    assert "already" in cli("new", title, status=1).stderr
    assert tree(archive.content) == before
    assert "with ids from T-011" in cli("new", "数え間違い").stdout


def test_new_reads_only_what_has_changed_since_the_last_build(archive, monkeypatch):
    monkeypatch.setattr(index, "SETTLED_NS", 0)
    monkeypatch.setattr(index, "COARSE_NS", 2**62)
    archive.write("site.toml", 'id_prefix = "T-"\n')
    archive.family(variants=1)
    archive.run("build")
    later = archive.family("later", "T-011", variants=1)
    read, read_bytes = set(), scan.read_bytes
    monkeypatch.setattr(scan, "read_bytes", lambda path: read.add(path) or read_bytes(path))
    assert "with ids from T-012" in archive.run("new", "One").stdout
    assert read == set(map(str, later.iterdir()))
