import json
import pkgutil

import pytest
from driver import FIXED

import site_builder
from site_builder import api

COMMANDS = ["init", "new", "import", "check", "serve", "build", "verify", "export", "score"]
COMMANDS += ["members", "members invite", "members revoke", "members list"]


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help(cli, command):
    text = " ".join(cli(*command.split(), "--help").stdout.split())
    assert text.startswith(f"usage: site-builder {command}")
    assert "Exit status: 0 fine" in text


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("", 2, "required"),
        ("biuld", 2, "invalid choice"),
        ("members", 2, "required"),
        ("build --jobs 0", 2, "above 0"),
        ("build --base-url example.org", 2, "--base-url"),
        ("build --out content", 2, "content"),
        ("check --shard 3/2", 2, "I/N"),
        ("check T-1 --shard 1/2", 2, "--shard"),
        ("serve --port 70000", 2, "not a port"),
        ("init file/archive", 2, "file is not a folder"),
        ("new \x1b", 2, "one line of text"),
        ("score file -k 0", 2, "above 0"),
        *(
            (f"{command} --content absent", 1, "absent:1: there is no content folder")
            for command in ("build", "check", "serve", "new A", "export --out x", "members list")
        ),
    ],
)
def test_exit_status(archive, cli, line, status, said):
    (archive.folder / "file").write_text("")
    assert said in cli(*line.split(), status=status).stderr


@pytest.mark.parametrize(
    ("error", "status"), [(OSError("disk"), 3), (KeyError("bug"), 3), (KeyboardInterrupt(), 130)]
)
def test_a_fault_of_the_builder_is_a_message(cli, monkeypatch, error, status):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(api, "build", fail)
    printed = cli("build", status=status)
    assert printed.stderr.startswith(("error: ", "Interrupted"))
    assert not printed.stdout


def test_a_terminal_without_unicode(archive):
    archive.family(title="Größe ✓", variants=1)
    assert (
        "Gr\\xf6\\xdfe \\u2713" in archive.spawn("check", "T-001", PYTHONIOENCODING="ascii").stdout
    )


def test_the_api_does_all_five_jobs_in_silence(archive, capfd):
    folder = archive.family(variants=1)
    options = site_builder.Options(content=archive.content, jobs=1)
    built = site_builder.build(archive.public, options)
    assert (built.ok, built.cases, built.runs) == (True, 1, 3)
    for targets in ((), "T-001", folder, [folder]):
        assert site_builder.check(targets, options).reused == 3
    assert site_builder.verify(archive.public, options).cases == 1
    assert site_builder.export(archive.folder / "tasks", options).tasks == 1
    samples = archive.folder / "samples.jsonl"
    samples.write_text(json.dumps({"task_id": "T-001", "solution": FIXED}))
    assert site_builder.score(samples, options, k=[1]).summary["pass@1"] == 1

    archive.family(variants=1, broken=FIXED)
    refused = site_builder.build(archive.public, options)
    assert (refused.ok, refused.site_bytes) == (False, None)
    assert refused.problems[0].path.endswith("pages/broken.py")
    with pytest.raises(site_builder.UsageError):
        site_builder.check("not an id", options)
    with pytest.raises(site_builder.ContentError):
        site_builder.check(options=site_builder.Options(content=archive.folder / "absent"))
    assert capfd.readouterr() == ("", "")
    for name in ("build", "check", "export", "score", "verify"):  # no submodule has hidden one
        assert getattr(site_builder, name) is getattr(api, name)


def test_no_module_has_the_name_of_a_public_function():
    """Importing it would put the module in the function's place."""
    modules = {module.name for module in pkgutil.iter_modules(site_builder.__path__)}
    assert modules.isdisjoint(site_builder.__all__)
