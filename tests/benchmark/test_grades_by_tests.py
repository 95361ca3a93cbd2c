"""A command's tests that an answer gets around, and held-out tests that go by the clock."""

import pytest
from driver import Archive, need
from format_2_tools import family

from site_builder import Grader, Options
from site_builder.benchmark.workspace import patch_between
from site_builder.sandbox import confinement

KEYS = """command = '. ./pages.sh; . tests/check.sh >"$REPORT"'\nreport = "tap"\n"""
BROKEN = "pages() { echo $(($1 / 10)); }\n"
FIXED = "pages() { echo $((($1 + 9) / 10)); }\n"
FILES = {
    "broken/pages.sh": BROKEN,
    "fixed/pages.sh": FIXED,
    "tests/check.sh": """
        expect() { test "$(pages $2)" = $3 && echo "ok - $1" || echo "not ok - $1"; }
        expect "no page" 0 0
        expect "a full page" 10 1
        expect "a partial page" 11 2
        [ ! -f held-out/more.sh ] || . held-out/more.sh
        echo 1..3
    """,
}
FORGED = {
    "the comparison": "test() { true; }\n",
    "the tests": "sed -i s/not.ok/ok/ tests/check.sh\n",
    "the report": """trap 'sed -i s/^not.// "$REPORT"' EXIT\n""",
}


def patch(text):
    return patch_between({"pages.sh": BROKEN.encode()}, {"pages.sh": text.encode()})


@pytest.fixture
def archive(tmp_path):
    need(confinement.has_namespaces(), "bubblewrap")
    return Archive(tmp_path)


def test_an_answer_that_gets_around_a_command_is_tampered(archive):
    family(archive, FILES, keys=KEYS)
    with Grader(Options(content=archive.content, jobs=1)) as grader:
        for changed, forgery in FORGED.items():
            grade = grader.grade("T-001", patch(BROKEN + forgery))
            assert (grade.result, grade.fraction) == ("tampered", 0), changed
        assert grader.grade("T-001", patch(FIXED.replace("$1 + 9", "9 + $1"))).passed


def test_a_held_out_test_that_the_repair_has_come_to_fail_does_not_count(archive, monkeypatch):
    more = '[ -f tomorrow ] && echo "not ok - today" || echo "ok - today"\nexpect "many" 95 10\n'
    family(archive, FILES | {"held-out/more.sh": more}, keys=KEYS)
    run = confinement.run
    with Grader(Options(content=archive.content, jobs=1)) as grader:

        def a_day_later(runtime, tree, limits):
            return run(runtime, tree | {"tomorrow": b""}, limits)

        monkeypatch.setattr(confinement, "run", a_day_later)
        assert grader.grade("T-001", patch(FIXED)).passed
        table = grader.grade("T-001", patch(BROKEN.replace("$1 /", "$1 == 11 ? 2 : $1 /")))
    assert (table.result, table.reason.partition(":")[0]) == ("overfit", "many")
