"""Values survive encoding, are compared by type, and no reply can upset the builder."""

import collections
import datetime
import decimal
import fractions
import json
import zoneinfo

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from value_strategies import FORGED, VALUES, check_reply, examples, parsed_reply

from site_builder.common.visible import UNRULY, escape_controls, visible
from site_builder.runner.calling import MAX_BYTES
from site_builder.values import encoding
from site_builder.values import showing as values
from site_builder.values.encoding import decode, encode
from site_builder.values.matching import matches
from site_builder.values.trial import Trial
from site_builder.values.validity import well_formed

D, NAN = decimal.Decimal, float("nan")
NOON = datetime.datetime(2024, 3, 1, 12, tzinfo=datetime.UTC)
NAMES = {
    **vars(datetime),
    "Decimal": D,
    "Fraction": fractions.Fraction,
    "deque": collections.deque,
    "ZoneInfo": zoneinfo.ZoneInfo,
}


def described(value):
    """The value with its types, by other means than the harness's."""
    if isinstance(value, dict):
        return "dict", [(described(key), described(entry)) for key, entry in value.items()]
    if isinstance(value, set | frozenset):
        return type(value), sorted(repr(described(entry)) for entry in value)
    if isinstance(value, list | tuple | collections.deque):
        return type(value), list(map(described, value)), getattr(value, "maxlen", None)
    return type(value), hex(value) if type(value) is int else repr(value)


@examples(200)
@given(VALUES)
def test_a_value_comes_back_from_strict_json_and_from_its_shown_form(value):
    data = encode(value)
    text = json.dumps(data, allow_nan=False, ensure_ascii=False).encode()
    arrived = msgspec.json.decode(text)
    assert well_formed(arrived)
    assert matches(encode(decode(arrived)), data, {})
    assert matches(arrived, data, {})
    assert values.show(data).isprintable()
    assert described(eval(values.show(data), NAMES)) == described(value)


@examples(100)
@given(VALUES, VALUES)
def test_values_match_both_ways_or_differ_at_a_place(first, second):
    ours, theirs = encode(first), encode(second)
    assert matches(ours, theirs, {}) == matches(theirs, ours, {})
    if not matches(ours, theirs, {}):
        difference = values.first_difference(ours, theirs, {})
        assert difference.actual != difference.expected


@pytest.mark.parametrize(
    ("actual", "expected", "tolerance", "equal"),
    [
        (1, 1.0, None, False),
        ([True], [1], None, False),
        ({1: 0}, {True: 0}, None, False),
        ((1,), [1], None, False),
        ({1}, frozenset({1}), None, False),
        ([NAN], [NAN], None, True),
        (D("sNaN"), D(1), None, False),
        (D("1.0"), D("1.00"), None, True),
        ({1: 2, 3: 4}, {3: 4, 1: 2}, None, True),
        ({1: 2, 3: 4}, {1: 4, 3: 2}, None, False),
        ({0.0, -1.0}, {-0.0, -1.0}, None, True),
        ({D("1E+1"): 1, D(11): 2}, {D(10): 1, D(11): 2}, None, True),
        ({9.9999999999, 2.0}, {10.0, 2.0}, 1e-9, True),
        ({10.0, 10.0000000001}, {10.0, 2.0}, 1e-9, False),
        ({1, 2}, {1, 2, 3}, None, False),
        (0.1 + 0.2, 0.3, None, False),
        (NOON, NOON.astimezone(datetime.timezone(datetime.timedelta(hours=1))), None, False),
        (NOON, NOON.replace(tzinfo=None), None, False),
        (object, object, None, False),
    ],
)
def test_comparison(actual, expected, tolerance, equal):
    assert matches(encode(actual), encode(expected), {"tolerance": tolerance}) is equal


@pytest.mark.parametrize(
    "wrap",
    [lambda v: [v], lambda v: {1: v}, lambda v: frozenset([v]), lambda v: collections.deque([v])],
)
def test_the_deepest_value_can_be_judged_and_shown(wrap):
    one, other = 1, 2
    for _ in range(encoding.MAX_DEPTH):
        one, other = wrap(one), wrap(other)
    data = encode(one)
    assert well_formed(data)
    assert matches(encode(decode(data)), data, {})
    assert not matches(data, encode(other), {})
    assert "2" in values.first_difference(data, encode(other), {}).expected
    assert "1" in values.show(data)
    with pytest.raises(MemoryError):
        encode(wrap(one))


@pytest.mark.parametrize(
    ("actual", "printed", "result"),
    [
        ({1: (2, NAN), None: 1.0}, {"1": [2, NAN], "null": 1}, "repeats_broken"),
        ({"$a": (1,)}, {"$a": [1]}, "repeats_broken"),
        ({1}, [1], "wrong"),
    ],
)
def test_a_value_repeats_a_record_as_its_script_would_print_it(actual, printed, result):
    trial = Trial({"broken": [encode(printed)]}, {"json_numbers": True})
    trial.add({"actual": encode(actual), "passed": False, "outcome": "wrong"})
    assert trial.result == result


def test_the_encoding_is_that_of_released_records():
    given = [{"$a": 1}, {1: 2}, 2**53 - 1, -(2**53), "\ud800", [1.0, (1,)], {2, 1}, b"a", NAN, NOON]
    assert encode(given) == [
        {"$dict": [["$a", 1]]},
        {"$dict": [[1, 2]]},
        2**53 - 1,
        {"$int": "-9007199254740992"},
        {"$str": "\\ud800"},
        [1.0, {"$tuple": [1]}],
        {"$set": [1, 2]},
        {"$bytes": "61"},
        {"$float": "nan"},
        {"$datetime": ["2024-03-01T12:00:00+00:00", None, 0]},
    ]


def test_the_encoding_copies_and_keeps_the_limits():
    inner, loop, deep = [1], [], []
    copy = encode([inner, {"a": inner}])
    inner.append(2)
    loop.append(loop)
    assert (copy, encode(loop)) == ([[1], {"a": [1]}], [{"$object": "cyclic list"}])
    for _ in range(encoding.MAX_DEPTH + 1):
        deep = [deep]
    for too_much in (deep, ["x" * MAX_BYTES]):
        with pytest.raises(MemoryError):
            encode(too_much)


@given(st.text(st.characters() | st.sampled_from("\0\r\n\x7f\x85\u202e\ud800\uffffé"), max_size=6))
def test_taming_escapes_every_unruly_character(text):
    assert escape_controls(text) == "".join(ascii(c)[1:-1] if UNRULY.match(c) else c for c in text)


@examples(200)
@given(FORGED, FORGED)
def test_a_forged_reply_is_refused_or_harmless(actual, expected):
    check_reply(actual, expected)


@pytest.mark.parametrize(
    "line",
    [
        b"",
        b"\xff",
        b"[]",
        b"\x80\x04K\x01.",
        b'{"actual": NaN}',
        b'{"actual": "\\ud800"}',
        b'{"actual": 9007199254740992}',
        b'{"actual": {"$stopped": "passed"}}',
        b'{"actual": {"$decimal": "snan"}}',
        b'{"actual": {"$int": "0x0"}}',
        b'{"actual": {"$fraction": [1, 0]}}',
        b'{"actual": {"$str": "\\\\q"}}',
        b'{"actual": {"$date": "2024-W01-1"}}',
        b'{"actual": 1, "places": [["a", %d]]}' % 10**30,
        pytest.param(b'{"actual": 1, "message": "%s"}' % (b"x" * 100_001), id="long message"),
        pytest.param(b'{"actual": %s}' % (b"[" * 400 + b"]" * 400), id="deep"),
        pytest.param(b'{"actual": %s}' % (b"[" * 10**6), id="bottomless"),
    ],
)
def test_lines_that_are_no_reply(line):
    assert parsed_reply(line) is None
    assert parsed_reply(b'{"actual": 1}').actual == 1


def test_hidden_characters_are_shown():
    assert values.show("e\u0301\u202e\u3164é") == "'e\\u0301\\u202e\\u3164é'"
    assert visible("a\x1b[2J\n", keep="\n") == "a\\x1b[2J\n"
    assert escape_controls("a\u200d\u202e\0\n") == "a\u200d\\u202e\\x00\n"
