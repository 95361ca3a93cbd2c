"""The content and the two sites that a release has left in tests/frozen."""

import json
import shutil
import zipfile

from driver import Archive


def unpacked_release(release, folder, environment):
    """An archive with the released content, and beside it `full` and `compact`."""
    archive = Archive(folder, **environment)
    shutil.copytree(release / "content", archive.content, dirs_exist_ok=True)
    for layout in ("full", "compact"):
        shutil.unpack_archive(release / f"{layout}.zip", folder / layout)
    return archive


def bundles(site, case_ids):
    return [site / "cases" / case_id / f"{case_id}.zip" for case_id in case_ids]


def results(site, case_ids, oldest_format=1):
    found = {}
    for bundle in bundles(site, case_ids):
        record = json.loads(zipfile.Path(bundle, "case.json").read_bytes())
        assert record["format"] >= oldest_format
        for name, stage in record["verification"].items():
            found[record["id"], name] = stage["observations"]
    return found
