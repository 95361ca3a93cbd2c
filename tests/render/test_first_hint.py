"""Where the first hint of a challenge points."""

import pytest

from site_builder.render.editor_kit import place_of_fault

BROKEN = """\
import math

class Pages:
    def count(self, total):
        '''Rounds down.'''
        # whole pages
        if total:
            total = math.floor(total)
        return total

    def close(self):
        self.open = False
"""
NEW_METHOD = ("    def close", "    def clear(self):\n        self.rows = []\n\n    def close")
NEW_IMPORT = ("import math", "import math, os")


def repaired(*changes):
    text = BROKEN
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(
    ("changes", "statements"),
    [
        (
            [NEW_IMPORT, NEW_METHOD, ("down", "up"), ("whole", "all"), ("floor", "ceil")],
            ["total = math.floor(total)"],
        ),
        (
            [("floor", "ceil"), ("        self.open", "        self.flush()\n        self.open")],
            ["total = math.floor(total)", "self.open = False"],
        ),
        (
            [("        return", "        else:\n            total = 1\n        return")],
            ["if total:"],
        ),
        ([("return total\n", "return total\n        self.flush()\n")], ["return total"]),
        ([NEW_IMPORT], ["import math"]),
        ([NEW_METHOD], ["return total"]),
    ],
)
def test_it_points_at_statements(changes, statements):
    [numbers] = place_of_fault({"pages.py": (BROKEN, repaired(*changes))}).values()
    assert [BROKEN.split("\n")[number - 1].strip() for number in numbers] == statements


def test_a_file_that_only_gains_a_helper_is_left_out():
    files = {
        "helpers.py": (BROKEN, repaired(NEW_METHOD)),
        "pages.py": (BROKEN, repaired(("floor", "ceil"))),
    }
    assert place_of_fault(files) == {"pages.py": [8]}
