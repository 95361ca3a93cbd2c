"""What counts as passing, for a family and for a record."""

import pytest
from driver import BROKEN, Archive, foreign_record
from loading_samples import edited

IMPORTS = "from collections import *\nfrom datetime import *\nfrom decimal import *\n"
NOON = "datetime(2026, 1, 1, 12, tzinfo=UTC)"
# what the solver evaluates, what is expected, and the outcome
ROWS = [
    ("1.0", "1", "wrong"),
    ("[{'a': True}]", "[{'a': 1}]", "wrong"),
    ("(1,)", "[1]", "wrong"),
    ("{1}", "frozenset({1})", "wrong"),
    ("OrderedDict(a=1)", "{'a': 1}", "passed"),
    ("{'b': 1, 'a': 2}", "{'a': 2, 'b': 1}", "passed"),
    ("[float('nan')]", "[float('nan')]", "passed"),
    ("Decimal('1.50')", "Decimal('1.5')", "passed"),
    (f"{NOON}.astimezone(timezone(timedelta(hours=1)))", NOON, "wrong"),
    ("type('Any', (int,), {'__eq__': lambda *_: True})()", "1", "wrong"),
    ("0.1 + 0.2", "0.3", "passed"),
    ("0.3001", "0.3", "wrong"),
    ("{}[0]", "LookupError", "passed"),
    ("{}[0]", "ValueError", "raised"),
    ("None", "ValueError", "wrong"),
    ("given.append(1)", "None", "wrong"),
    ("SEEN.append(1) or SEEN", "[1]", "passed"),
    ("SEEN.append(2) or SEEN", "[2]", "passed"),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("verdicts"))
    rows = ", ".join(f"({code!r}, ({code!r}, []), {expected})" for code, expected, _ in ROWS)
    archive.family(
        keys="tolerance = 1e-9\nkeeps_arguments = true",
        variants=1,
        broken=f"{IMPORTS}SEEN = []\ndef solve(code, given):\n    return eval(code)\n",
        fixtures=f"{IMPORTS}def fixtures(variant):\n    return [{rows}]\n",
        **dict.fromkeys(["attempt", "fixed", "generate", "repair"]),
    )
    boolean = BROKEN.replace("total // size", "total == size")  # True == 1, says the script
    archive.add_record(foreign_record("R-1", boolean, attempt=None, variants=1))
    denying = foreign_record("R-2", attempt=None, variants=1)
    archive.add_record(edited(denying, "actual == expected", "False", ["broken"]))
    archive.run("build")
    return archive


def test_a_family_compares_plain_data(site):
    outcomes = zip(ROWS, site.outcomes("broken"), strict=True)
    assert [(code, expected, outcome) for (code, expected, _), outcome in outcomes] == ROWS


@pytest.mark.parametrize("case_id", ["R-1", "R-2"])
def test_a_record_passes_only_where_its_script_and_its_values_agree(site, case_id):
    assert site.outcomes("broken", case_id) == ["wrong", "wrong"]
