"""What a page and a further case cost in bytes."""

import shutil
import subprocess
import sys

import pytest
from driver import ROOT, shared_records, tree


def built_size(archive):
    archive.write("site.toml", 'layout = "compact"\nbase_url = "https://example.org/archive/"\n')
    archive.run("build")
    return sum(map(len, tree(archive.public).values()))


def cost_of_a_case(archive, add, cases):
    """On top of one small family, which has paid for the files that every site has."""
    archive.family()
    before = built_size(archive)
    add()
    cost = (built_size(archive) - before) / cases
    assert len(list((archive.public / "cases").iterdir())) == cases + 2
    print(f"{cost:.0f} bytes for each further case")
    return cost


def test_a_further_sample_case_in_the_compact_layout(archive):
    records = shared_records()
    assert cost_of_a_case(archive, lambda: archive.run("import", *records), 15) < 10_000


def test_a_further_generated_case_in_the_compact_layout(archive):
    tool = ROOT.parent / "shared" / "tools" / "make_archive.py"
    if not tool.is_file():
        pytest.skip("the generator of sample-sized records is not beside the checkout")

    def generate():
        subprocess.run([sys.executable, tool, archive.folder / "made", "8"], check=True)
        shutil.move(archive.folder / "made" / "cases", archive.content / "cases" / "made")

    assert cost_of_a_case(archive, generate, 40) < 10_000


def test_the_sample_page_and_the_assets_are_small(archive):
    archive.run("import", *shared_records())
    archive.run("build")
    assert len(archive.page("FA-90311").encode()) < 30_000
    assets = tree(archive.public / "assets")
    assert sum(len(data) for name, data in assets.items() if name.endswith(("css", "js"))) < 40_000
