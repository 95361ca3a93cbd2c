import gc
import json
import os
import shutil
import signal

import pytest
from driver import EPOCH, NO_SAMPLE_RECORDS, ROOT, SECRET, Archive, shared_records
from hypothesis import HealthCheck, settings
from loading_samples import PAGE_TEXT
from sandboxes import layer  # noqa: F401 (a fixture)

from benchmarks import synthetic
from site_builder.sandbox import python_jobs

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

LONGEST_FILES = ("test_casebook.py", "test_try_a_fix.py", "test_page_quality.py")
# One shipped family of each kind: a function, a hang, a driver with asyncio, pytest with sqlite3.
SAMPLE = ("FC-00001", "FC-00261", "FC-00307", "FC-00313")

# A shell starts a background job with SIGINT ignored, and the commands under test would inherit it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def warm_sandboxes(request, monkeypatch):
    """Starting sandboxes is half of a small build, so the builds of the tests share them."""
    if request.path.parent.name == "sandbox":
        python_jobs.close_sandboxes()
    else:
        monkeypatch.setattr(python_jobs, "close_sandboxes", lambda: None)


def pytest_collection_modifyitems(items):
    """The longest files start first, so that the test processes finish together."""
    items.sort(key=lambda item: item.path.name not in LONGEST_FILES)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skip is a failure, except for want of the records that no checkout has."""
    report = yield
    is_skipped = report.skipped and not hasattr(report, "wasxfail")
    if is_skipped and os.environ.get("CI") and NO_SAMPLE_RECORDS not in report.longrepr[2]:
        report.outcome, report.longrepr = "failed", f"No test may skip in CI. {report.longrepr[2]}"
    return report


def pytest_collection_finish():
    gc.freeze()  # or every collection of garbage would walk through all the test modules
    gc.set_threshold(50_000)


def pytest_sessionfinish():
    python_jobs.close_sandboxes()


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path / "archive")


@pytest.fixture
def cli(archive, monkeypatch):
    """Runs a command, for a test that itself works in the archive's folder."""
    monkeypatch.chdir(archive.folder)
    return archive.run


@pytest.fixture(params=["own", "Failure Map"])
def sample_records(request, tmp_path):
    """Files to import: records of a realistic size, and copied page text, in both script shapes."""
    if request.param != "own":
        return shared_records()
    files = {f"WH-{family}.json": json.dumps(synthetic.records(family)[0]) for family in (1, 2, 3)}
    for name, text in {**files, "page.txt": PAGE_TEXT}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return [tmp_path / name for name in (*files, "page.txt")]


@pytest.fixture(scope="session")
def shipped(tmp_path_factory):
    """Failure Casebook, built once for all test processes, with one member. Do not change it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if base.name.startswith("popen-") else base
    fcntl = pytest.importorskip("fcntl")
    with (shared / "shipped.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        built = Archive(shared / "shipped", SITE_BUILDER_SECRET=SECRET, SOURCE_DATE_EPOCH=EPOCH)
        code = built.folder / "code"
        if not code.exists():
            shutil.rmtree(built.content)
            shutil.copytree(ROOT / "content", built.content)
            invitation = built.run("members", "invite", "reader").stdout
            built.spawn("build", "--strict")
            code.write_text(invitation.splitlines()[-1])
    built.code = code.read_text()
    return built


@pytest.fixture(params=["sample", pytest.param("all", marks=pytest.mark.slow)])
def chosen(request, shipped):
    """The first ids of shipped families, for a check that takes minutes on all of them."""
    families = json.loads((shipped.public / "archive.json").read_bytes())["families"]
    return list(SAMPLE) if request.param == "sample" else [ids[0] for ids in families]
