"""What release 1.1 wrote in format 2 still verifies, rebuilds and imports.

Never regenerate tests/frozen/release-1.1: a failure here means that something which users have
stored no longer works. The sites are kept without their copies of Pagefind and pytest.
"""

import json
import shutil

import pytest
from driver import EPOCH, ROOT, SECRET, Archive, tree
from releases import bundles, results, unpacked_release

RELEASE = ROOT / "tests/frozen/release-1.1"
CODE = (RELEASE / "member-code.txt").read_text().strip()
# Rich values, several right answers, a project, tests, held tests, and a pinned package.
FAMILIES = ["T-001", "T-011", "T-021", "T-031", "T-041", "T-051"]
ENVIRONMENT = {
    "SITE_BUILDER_SECRET": SECRET,
    "SOURCE_DATE_EPOCH": EPOCH,
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": str(RELEASE / "wheels"),
}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """An archive with the released content, and the two sites that were made of it."""
    return unpacked_release(RELEASE, tmp_path_factory.mktemp("format-2"), ENVIRONMENT)


@pytest.mark.parametrize("layout", ["full", "compact"])
def test_the_site_verifies_with_its_sealed_parts(released, layout):
    done = released.run("verify", layout, "--code", CODE, "--install")
    assert "Verified 7 cases" in done.stdout
    assert "Another release of the builder wrote T-001, T-002, T-011" in done.stderr
    assert done.stderr.count("T-011") == done.stderr.count("the traces") == 1
    assert "gives others" not in done.stderr


def test_the_site_verifies_without_namespaces(released):
    command = ("verify", "compact", "--code", CODE, "--install")
    assert "Verified 7 cases" in released.spawn(*command, SITE_BUILDER_DISABLE="namespaces").stdout


def test_the_fixtures_in_a_script_must_be_those_of_its_record(released, archive):
    record = json.loads((released.folder / "full/cases/T-001/case.json").read_bytes())
    record["verification"]["broken"]["observations"][0]["expected"] = "another"
    said = archive.run("import", archive.write("../case.json", json.dumps(record)), status=1).stderr
    assert "its fixtures are not those of the observations" in said


def test_the_content_keeps_its_results_and_addresses(released):
    shutil.copytree(released.folder / "full", released.public)  # a user builds over the old site
    released.run("build")
    assert results(released.public, FAMILIES) == results(released.folder / "full", FAMILIES)
    assert set(tree(released.folder / "full")) - set(tree(released.public)) == set()


def test_each_bundle_builds_again_to_its_results(released, tmp_path):
    archive, cache = Archive(tmp_path, **ENVIRONMENT), ("--cache", released.folder / ".cache")
    archive.run("import", *bundles(released.folder / "full", FAMILIES), "--install", *cache)
    archive.run("build", *cache)
    assert results(archive.public, FAMILIES) == results(released.folder / "full", FAMILIES)
