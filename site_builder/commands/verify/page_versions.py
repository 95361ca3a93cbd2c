"""How each version of a page turns a record into text.

A site must verify with every later release. So these rules are copies, not the renderer's own, and
a released version is never edited. Those that only old sites need are in legacy/.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from site_builder.commands.verify import results
from site_builder.commands.verify.part_checks import Check, as_html
from site_builder.commands.verify.records import Verified
from site_builder.legacy import page_1
from site_builder.markup import dialect
from site_builder.markup.document import parse_parts
from site_builder.model import Case, Run


class PageRules(NamedTuple):
    # The parts of a document and its kind, to HTML that has the page's words.
    prose: Callable[[Sequence[str], str], list[str]]
    failure: Callable[[Case], dict[str, Check]]  # what the page says of the case as a whole
    stage: Callable[[Verified, Run], dict[str, Check]]


def _prose_2(texts: Sequence[str], kind: str) -> list[str]:
    """Today's rules. Copy them to legacy/ before markup/ gives other words for the same text."""
    return [as_html(dialect.parser(), tokens) for tokens in parse_parts(texts, kind)]


VERSIONS = {
    "1": PageRules(page_1.prose, page_1.failure_values, page_1.stage_values),
    "2": PageRules(_prose_2, results.failure_values, results.stage_values),
}
