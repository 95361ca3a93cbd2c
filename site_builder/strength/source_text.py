"""A file of a stage as text that can be changed in one place, leaving the rest as it is."""

import ast
import copy
import io
import tokenize
from itertools import accumulate, islice
from typing import Any

from site_builder.model import File
from site_builder.suites import syntax

MOST_NODES = 250  # ast.unparse recurses, so larger code is quoted as it was written


class SourceText:
    def __init__(self, path: str, file: File, encoding: str = "utf-8") -> None:
        self.path, self.file, self.encoding = path, file, encoding  # `path` is in the stage's tree
        self.module = syntax.parse(file)
        self._data = file.text.encode()  # the parser counts columns in bytes
        self._lines = self._data.splitlines(keepends=True)
        self._starts = [0, *accumulate(map(len, self._lines))]

    @classmethod
    def decoded(cls, path: str, shown_as: str, data: bytes) -> "SourceText":
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        return cls(path, File(shown_as, data.decode(encoding)), encoding)

    def line(self, number: int) -> str:
        return self._lines[number - 1].decode().strip()

    def span(self, node: Any) -> tuple[int, int]:
        return (
            self._starts[node.lineno - 1] + node.col_offset,
            self._starts[node.end_lineno - 1] + node.end_col_offset,
        )

    def with_text(self, span: tuple[int, int], text: str) -> str:
        return f"{self._data[: span[0]].decode()}{text}{self._data[span[1] :].decode()}"

    def _segment(self, node: ast.AST) -> str:
        return self._data[slice(*self.span(node))].decode()

    def _quoted(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._quoted, value))
        if not isinstance(value, ast.AST):
            return value
        if hasattr(value, "lineno"):
            is_bare = isinstance(value, ast.Starred | ast.keyword | ast.stmt)
            return ast.Name(self._segment(value) if is_bare else f"({self._segment(value)})")
        if isinstance(value, ast.Constant) and type(value.value) is int:
            return ast.Name(hex(value.value)) if value.value.bit_length() > 2048 else value
        made = copy.copy(value)
        vars(made).update({name: self._quoted(each) for name, each in ast.iter_fields(value)})
        return made

    def written(self, node: ast.AST) -> str:
        """Code for a new node, in which the nodes that come from this file keep their text."""
        quoted = self._quoted(node)
        text = ast.unparse(quoted)
        # In a `case`, a number may follow a minus sign, where brackets are not allowed.
        is_number = isinstance(quoted, ast.Constant) and text[0].isdigit()
        return text if is_number or isinstance(node, ast.stmt) else f"({text})"

    def shown(self, node: ast.AST) -> str:
        """Code in one spelling, whatever its layout in the file."""
        if next(islice(ast.walk(node), MOST_NODES, None), None) is None:
            try:
                return ast.unparse(node)
            except ValueError:  # an integer with more digits than Python prints
                pass
        return " ".join(self.written(node).split())
