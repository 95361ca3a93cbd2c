"""Values of every kind that a fixture may hold, and replies that only look like them."""

import collections
import datetime
import json

import msgspec
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from site_builder.suites.python import Reply
from site_builder.values import encoding, matching
from site_builder.values import showing as values
from site_builder.values.validity import well_formed

TEXT = st.text(st.characters(exclude_categories=()), max_size=6) | st.sampled_from(
    ["$int", "$", "{'$", "\ud83d\ude00", "\\ud800\udc00", "'''\"\"\"", "\r\n\0", "\\"]
)
INTEGERS = st.integers() | st.builds(
    lambda sign, bits, step: sign * 2**bits + step,
    st.sampled_from([1, -1]),
    st.sampled_from([53, 64, 2048, 20000]),
    st.integers(-1, 1),
)
OFFSETS = st.timedeltas(datetime.timedelta(hours=-23), datetime.timedelta(hours=23))
ZONES = st.none() | st.builds(datetime.timezone, OFFSETS) | st.timezones()
SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    INTEGERS,
    st.floats(),
    TEXT,
    st.binary(max_size=6),
    st.decimals().filter(lambda number: not number.is_snan()),
    st.fractions(),
    st.dates(),
    st.times(timezones=ZONES),
    st.datetimes(timezones=ZONES),
    st.timedeltas(),
)
KEYS = st.recursive(
    SCALARS,
    lambda inner: st.tuples(inner) | st.frozensets(inner, max_size=3),
    max_leaves=3,
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(tuple),
        st.builds(collections.deque, st.lists(inner, max_size=3), st.none() | st.integers(0, 5)),
        st.sets(KEYS, max_size=3),
        st.frozensets(KEYS, max_size=3),
        st.dictionaries(TEXT | KEYS, inner, max_size=3),
    ),
    max_leaves=8,
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)

TAGS = [*encoding.DECODERS, "$other", "plain"]
PAYLOADS = [None, True, 0, 1, -1, 1.5, 2**53, "", "1", "ff", "nan", "snan", "sNaN", "1E+9", "limit"]
PAYLOADS += ["\\ud800", "\x1b", "2024-02-29", "12:00:00", "0001-01-01T00:00:00+01:00", "UTC", []]
FORGED = st.recursive(
    st.sampled_from(PAYLOADS),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.builds(lambda tag, payload: {tag: payload}, st.sampled_from(TAGS), inner)
    ),
    max_leaves=6,
)


def examples(count):
    return settings(max_examples=count, suppress_health_check=[HealthCheck.too_slow])


def parsed_reply(line):
    """A line as the builder reads it from case code, or None where it refuses it."""
    try:
        return msgspec.json.decode(line, type=Reply)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return None


def check_reply(actual, expected):
    """Whatever is accepted as a reply can be judged, shown and stored."""
    reply = parsed_reply(json.dumps({"actual": actual}).encode())
    if isinstance(reply, Reply):
        assert values.show(reply.actual).isprintable()
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(reply), type=Reply) == reply
        for wanted in (actual, expected) if well_formed(expected) else (actual,):
            outcome = matching.observe(("", [], wanted), {"actual": actual}, {})["outcome"]
            assert outcome in ("passed", "wrong", "raised", "timeout", "limit", "crashed")
            assert "".join(values.first_difference(actual, wanted, {})).isprintable()
