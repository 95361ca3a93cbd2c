"""Our own templates stay compiled, and a sandboxed theme never runs that code."""

import importlib.util
import sys
from pathlib import Path

import jinja2
import pytest

from site_builder.model import File, Site
from site_builder.render import theme
from site_builder.render.theme import Theme


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Where Python would keep the compiled modules. It does not exist yet."""
    monkeypatch.setattr(sys, "pycache_prefix", str(tmp_path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return Path(importlib.util.cache_from_source(theme.__file__)).parent


def page(overrides=()):
    theme._environments.clear()
    try:
        return Theme(Site(), overrides).render("base.html", "index.html")
    finally:
        theme._environments.clear()


def test_a_template_is_compiled_once(folder, monkeypatch):
    folder.mkdir(parents=True)
    first = page()
    monkeypatch.delattr(jinja2.Environment, "compile")
    assert page() == first


def test_a_file_that_was_cut_short_is_replaced(folder):
    folder.mkdir(parents=True)
    first = page()
    [file] = folder.iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    assert page() == first


def test_nothing_need_be_writable(folder):
    assert b"<html" in page()
    assert not folder.exists()


def test_a_theme_with_templates_of_its_own_keeps_none(folder):
    folder.mkdir(parents=True)
    sandboxed = page((("footer.html", File("footer.html", "")),))
    assert not list(folder.iterdir())
    assert page() == sandboxed
    assert len(list(folder.iterdir())) == 1
