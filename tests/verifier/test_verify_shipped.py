"""The shipped archive can be checked again from its site alone."""

import re

import pytest


def test_a_function_and_a_project_verify(shipped):
    for case_id, cases in (("FC-00001", "5 cases"), ("FC-00302", "1 case")):
        assert f"Verified {cases}" in shipped.run("verify", f"public/cases/{case_id}").stdout


@pytest.mark.slow
def test_the_whole_site_verifies(shipped):
    records = list(shipped.public.glob("cases/*/case.json"))
    done = shipped.spawn("verify", "public", "--code", shipped.code)
    cases, runs = re.search(r"Verified (\S+) cases, (\S+) runs", done.stdout).groups()
    assert cases == f"{len(records):,}"
    assert int(runs.replace(",", "")) >= 3 * len(records)
