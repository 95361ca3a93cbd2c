"""Records whose scripts are unusual and sound."""

import pytest
from driver import BROKEN, foreign_record

CHANGING = {
    "decimal": """\
import decimal
def solve(total, size):
    pages = (decimal.Decimal(total + 5) / size).quantize(1) - 1
    decimal.getcontext().rounding = decimal.ROUND_DOWN
    return int(pages)
""",
    "logger": """\
import logging
def solve(total, size):
    logging.getLogger("pages").addHandler(logging.NullHandler())
    return len(logging.getLogger("pages").handlers)
""",
}


@pytest.mark.parametrize("what", CHANGING)
def test_a_solver_may_change_the_standard_librarys_state(archive, what):
    archive.add_record(foreign_record(broken=CHANGING[what], attempt=None, variants=1))
    archive.run("build")
    rows = archive.record("XR-0101")["verification"]["broken"]["observations"]
    assert (rows[0]["input"], rows[0]["actual"]) == ([11, 10], 1)


def test_a_solver_that_really_varies_is_still_refused(archive):
    varying = "import os\ndef solve(total, size):\n    return os.urandom(8).hex()\n"
    archive.add_record(foreign_record(broken=varying, attempt=None, variants=1))
    assert "Make it deterministic" in archive.run("check", status=1).stderr


@pytest.mark.parametrize("line", ["N: int = {}", "N\t=  {}  # which variant"])
def test_siblings_are_known_by_any_spelling_of_their_n_line(archive, line):
    for number in (1, 2):
        record = foreign_record(f"XR-010{number}", BROKEN, None, variants=2, family="pages")
        script = record["implementations"]["broken"]["source"].replace("N = 1", line.format(number))
        del record["variant"]
        prose = {
            "abstract": "For\nN = 9",
            "implementations": {"broken": {"source": script}},
        }
        archive.add_record(record | prose)
    assert "2 cases" in archive.run("check").stdout
