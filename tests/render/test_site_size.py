"""What a page and a further case cost in bytes."""

import json

import pytest
from driver import tree

from benchmarks.synthetic import write_archive

LATE = ("try-", "trace.css")  # fetched only once a reader opens the editor or the player


def built_size(archive):
    archive.write("site.toml", 'layout = "compact"\nbase_url = "https://example.org/archive/"\n')
    archive.run("build")
    return sum(map(len, tree(archive.public).values()))


def cost_of_a_case(archive, add):
    """On top of one small family, which has paid for the files that every site has."""
    archive.family()
    before = built_size(archive)
    add()
    added = built_size(archive) - before
    cases = len(list((archive.public / "cases").iterdir())) - 2
    assert cases >= 15
    cost = added / cases
    print(f"{cost:.0f} bytes for each further case")
    return cost


def test_a_further_sample_case_in_the_compact_layout(archive, sample_records):
    assert cost_of_a_case(archive, lambda: archive.run("import", *sample_records)) < 10_000


@pytest.mark.parametrize(("kind", "most"), [("records", 10_000), ("folders", 23_000)])
def test_a_further_generated_case_in_the_compact_layout(archive, kind, most):
    assert cost_of_a_case(archive, lambda: write_archive(archive.content, 8, kind)) < most


def test_the_sample_page_and_the_assets_are_small(archive, sample_records):
    archive.run("import", *sample_records)
    archive.run("build")
    first = json.loads(next(p for p in sample_records if p.suffix == ".json").read_bytes())
    assert len(archive.page(first["id"]).encode()) < 30_000
    assets = tree(archive.public / "assets")
    sizes = {name: len(data) for name, data in assets.items() if name.endswith(("css", "js"))}
    on_demand = sum(size for name, size in sizes.items() if name.startswith(LATE))
    assert on_demand < 60_000
    assert sum(sizes.values()) - on_demand < 80_000
