"""What release 2.0 wrote in format 3 still verifies, rebuilds and imports.

Never regenerate tests/frozen/release-2.0: a failure here means that something which users have
stored no longer works. The sites are kept without their copies of Pagefind and of Python packages.
"""

import shutil

import pytest
from driver import EPOCH, ROOT, SECRET, Archive, need, tree
from releases import bundles, results, unpacked_release

from site_builder.sandbox import confinement

RELEASE = ROOT / "tests/frozen/release-2.0"
CODE = (RELEASE / "member-code.txt").read_text().strip()
# A function, a project, tests, held tests, a pinned package, a command and an imported record.
FAMILIES = ["T-001", "T-021", "T-031", "T-041", "T-051", "T-061", "XR-0101"]
ENVIRONMENT = {
    "SITE_BUILDER_SECRET": SECRET,
    "SOURCE_DATE_EPOCH": EPOCH,
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": str(ROOT / "tests/frozen/release-1.1/wheels"),
}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """An archive with the released content, and the two sites that were made of it."""
    need(confinement.has_namespaces(), "bubblewrap")
    return unpacked_release(RELEASE, tmp_path_factory.mktemp("format-3"), ENVIRONMENT)


@pytest.mark.parametrize("layout", ["full", "compact"])
def test_the_site_verifies_with_its_sealed_parts(released, layout):
    assert "Verified 9 cases" in released.run("verify", layout, "--code", CODE, "--install").stdout


def test_the_content_keeps_its_results_and_addresses(released):
    shutil.copytree(released.folder / "full", released.public)  # a user builds over the old site
    released.run("build")
    assert results(released.public, FAMILIES, oldest_format=3) == results(
        released.folder / "full", FAMILIES, oldest_format=3
    )
    assert set(tree(released.folder / "full")) - set(tree(released.public)) == set()


def test_each_bundle_builds_again_to_its_results(released, tmp_path):
    archive, cache = Archive(tmp_path, **ENVIRONMENT), ("--cache", released.folder / ".cache")
    archive.run("import", *bundles(released.folder / "full", FAMILIES), "--install", *cache)
    archive.run("build", *cache)
    assert results(archive.public, FAMILIES, oldest_format=3) == results(
        released.folder / "full", FAMILIES, oldest_format=3
    )
