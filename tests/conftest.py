import shutil

import pytest
from driver import EPOCH, ROOT, SECRET, Archive
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path / "archive")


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
            built.run("build")
            code.write_text(invitation.splitlines()[-1])
    built.code = code.read_text()
    return built
