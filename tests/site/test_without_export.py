"""`export = false` in site.toml."""

from driver import tree


def test_the_export_goes_with_every_link_to_it_and_comes_back(archive):
    archive.family(variants=1)
    archive.run("build")
    whole = set(tree(archive.public))
    assert {"export/index.html", "export/tasks.jsonl"} <= whole

    settings = archive.write("site.toml", 'export = false\nbase_url = "https://example.org/"')
    archive.run("build")
    assert not (archive.public / "export").exists()
    assert [path for path, data in tree(archive.public).items() if b"export/" in data] == []
    archive.run("verify", "public")
    archive.run("export", "--out", "tasks")
    assert (archive.folder / "tasks/tasks.jsonl").exists()

    settings.unlink()
    archive.run("build")
    assert set(tree(archive.public)) == whole


def test_a_link_to_the_missing_export_is_reported(archive):
    archive.family(variants=1)
    archive.write("pages/about.md", "# About\n\n[a](/export/index.html) [b](/export/tasks.jsonl)\n")
    assert "export/" not in archive.run("check").stderr
    archive.write("site.toml", "export = false")
    said = archive.run("check", "--strict", status=1).stderr
    assert "export/index.html" in said and "export/tasks.jsonl" in said
