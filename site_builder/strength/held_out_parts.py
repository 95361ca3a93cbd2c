"""All that is held out of a family, as `score` and a member's score.py run it."""

from site_builder.cache.results import ResultCache
from site_builder.model import Case, Family
from site_builder.strength.held_out import held_out
from site_builder.strength.held_out_tests import held_out_tests
from site_builder.suites.exports import Part


def held_out_parts(family: Family, cases: list[Case], results: ResultCache) -> list[Part]:
    parts = []
    fixtures = held_out(family, cases, results).fixtures
    if fixtures:
        parts.append(Part.of_calls(cases[0].suite, fixtures))
    tests = held_out_tests(family, cases, results)
    if tests.names:
        parts.append(Part.of_tests(cases[0].suite, tests.files, tests.names))
    return parts
