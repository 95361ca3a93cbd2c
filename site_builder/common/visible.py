"""Make characters that hide or reorder text visible."""

import re

# Printable to Python, yet invisible or easily missed: combining marks, fillers, selectors.
HIDDEN = re.compile(
    "[\u0300-\u036f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u20d0-\u20ff\u2800\u3164\ufe00-\ufe0f"
    "\uffa0\U000e0100-\U000e01ef]"
)
UNRULY = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
ORDINARY = bytes(range(0x20, 0x7F)) + b"\t\n"


def _escape(character: str) -> str:
    return ascii(character)[1:-1]


def visible(text: str, keep: str = "") -> str:
    """Text with control, invisible and direction-changing characters written as escapes."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else _escape(c) for c in text)


def unmasked(literal: str) -> str:
    """The repr of a value, with the characters escaped that repr lets hide."""
    return literal if literal.isascii() else HIDDEN.sub(lambda found: _escape(found[0]), literal)


def escape_controls(text: str) -> str:
    """Prose keeps its joiners and spaces; only controls and direction overrides are escaped."""
    unusual = text.encode(errors="surrogatepass").translate(None, ORDINARY)  # little of a page
    if not UNRULY.search(unusual.decode(errors="surrogatepass")):
        return text
    return UNRULY.sub(lambda found: _escape(found[0]), text)
