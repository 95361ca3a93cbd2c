"""The case digest is that of the documented canonical text."""

from hypothesis import example, given
from loading_samples import documented_digest
from value_strategies import JSON, examples

from site_builder.render.records import case_digest
from site_builder.values.encoding import encode


def assert_as_documented(data):
    provenance = {"generated_at": "", "python": "", "more": data}
    record = {"sha256": "", "provenance": provenance, "verification": {}}
    assert case_digest(record) == documented_digest(record)


@examples(200)
@given(JSON)
@example({"é": "\x7f\x1f\u2028/", "z": 0, "\U00010000": 0, "\uffff": 0, "Z": [-0.0, 0.1, 1e15]})
@example([1e16])
@example([1e-5])
@example([1.5e-7, 1e300])
def test_canonical_json(data):
    assert_as_documented(encode(data))


def test_numbers_that_only_a_records_provenance_may_hold():
    assert_as_documented([2**64, -(10**30)])
