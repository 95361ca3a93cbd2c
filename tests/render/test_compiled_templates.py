"""Compiled templates are reused only while they are what compiling would give."""

import sys

import jinja2
import pytest

from site_builder.model import File, Site
from site_builder.render import theme
from site_builder.render.theme import Theme


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """Lists the stored files."""
    monkeypatch.setattr(sys, "pycache_prefix", str(tmp_path / "kept"))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    return lambda: list(tmp_path.rglob("compiled_templates.*.*.pyc"))


def rendered(source):
    """The text, and whether the template had to be compiled."""
    compiled = []

    class Watched(jinja2.Environment):
        def compile(self, *arguments, **keywords):
            compiled.append(arguments)
            return super().compile(*arguments, **keywords)

    cache = theme.CompiledTemplates()
    environment = Watched(loader=jinja2.DictLoader({"page": source}), bytecode_cache=cache)
    return environment.get_template("page").render(), bool(compiled)


def test_a_template_is_compiled_again_only_after_a_change(kept, monkeypatch):
    assert [rendered(text) for text in ("a", "a", "b")] == [("a", True), ("a", False), ("b", True)]
    monkeypatch.setattr(jinja2, "__version__", "another")
    assert rendered("b") == ("b", True)
    monkeypatch.setattr(theme, "builder_fingerprint", lambda: "another")
    assert rendered("b") == ("b", True)
    assert len(kept()) == 1


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b.replace(b"right", b"wrong")])
def test_a_damaged_file_is_replaced(kept, damage):
    rendered("right")
    [file] = kept()
    file.write_bytes(damage(file.read_bytes()))
    assert [rendered("right"), rendered("right")] == [("right", True), ("right", False)]


def test_nothing_need_be_writable(kept, tmp_path):
    (tmp_path / "kept").write_text("a file, where a folder is wanted")
    assert [rendered("a"), rendered("a")] == [("a", True)] * 2


def test_pythons_switch_is_obeyed(kept, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    rendered("a")
    assert not kept()


def test_a_theme_with_templates_of_its_own_keeps_none(kept):
    site, own = Site(name="kept or not"), (("footer.html", File("footer.html", "")),)
    page = Theme(site, own).render("base.html", "index.html")
    assert not kept()
    assert Theme(site).render("base.html", "index.html") == page
    assert len(kept()) == 1
