"""The templates: ours, with an archive's own on top."""

import hashlib
import importlib.util
import os
import re
import traceback
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import msgspec

from site_builder.common.visible import escape_controls
from site_builder.content.markdown import direction_of_language
from site_builder.content.secrets import is_public_address
from site_builder.model import STAGE_NAMES, File, Role, Site, role_of
from site_builder.problems import MachineError, refuse
from site_builder.render.page_libraries import ACE, PYODIDE, PYODIDE_MEGABYTES
from site_builder.render.prose import as_markdown
from site_builder.version import TEMPLATES, __version__

if TYPE_CHECKING:
    import jinja2

DEVICE_NAMES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


@lru_cache(maxsize=1024)
def slug(name: str) -> str:
    """A folder name. Only names that differ in letter case or in space and hyphen share one."""
    folded = unicodedata.normalize("NFC", name).strip().casefold()
    letters = unicodedata.normalize("NFKD", folded).encode("ascii", "ignore").decode()
    words = "-".join(re.findall(r"[a-z0-9]+", letters))[:60].strip("-")
    if words == folded.replace(" ", "-") and words and not DEVICE_NAMES.fullmatch(words):
        return words
    return f"{words}-{hashlib.sha256(folded.encode()).hexdigest()[:8]}".lstrip("-")


@cache
def stage_label(name: str) -> str:
    """What a page calls a stage: `fixed-with-a-clock` is "repair: with a clock"."""
    kind, _, words = name.replace("-", " ").replace("_", " ").partition(" ")
    if kind == STAGE_NAMES[Role.REPAIR]:
        kind = Role.REPAIR.value
    return f"{kind}: {words}" if words else kind


class Theme(msgspec.Struct, frozen=True):
    """All that a page needs beside its own content."""

    site: Site
    overrides: tuple[tuple[str, File], ...] = ()
    menu: tuple[tuple[str, str], ...] = ()  # the standing pages: slug and title
    custom_css: bool = False
    fixed_time: str | None = None
    assets_version: str = ""  # a hash of every style, script and icon
    sign_in: bool = False  # whether anything is sealed for members

    def render(self, template: str, path: str, **variables: Any) -> bytes:
        """`path` is where the page will lie, which decides its relative links."""
        variables.setdefault("root", "../" * path.count("/"))
        try:
            page = _environment(self).get_template(template)
            return escape_controls(
                page.render(variables, address=path.removesuffix("index.html"))
            ).encode()
        except Exception as error:
            raise self._blame(error) from None

    def compile_shared_templates(self) -> None:
        """Do this before workers are forked, so that they and the listings need not repeat it."""
        if self.overrides:
            return  # a mistake in one is reported when its page is made
        for name in ("base.html", "parts.html", "rows.html.jinja"):
            _environment(self).get_template(name)

    def _blame(self, error: Exception) -> Exception:
        paths = {file.path for _, file in self.overrides}
        cause = f"the template fails with {type(error).__name__}: {error}"
        if not paths:
            return MachineError(cause)
        path, line = max(paths), 1
        for frame in traceback.extract_tb(error.__traceback__):
            if frame.filename in paths:
                path, line = frame.filename, frame.lineno or 1
        remedy = "See docs/templates.md."
        if isinstance(error, RecursionError):
            cause = "the template extends or includes itself"
            remedy = 'To build on the one it replaces, write {% extends "default/NAME" %}.'
        return refuse(path, cause, remedy, line)


_environments: dict[bytes, "jinja2.Environment"] = {}


def _environment(theme: Theme) -> "jinja2.Environment":
    key = msgspec.msgpack.encode(theme)  # `[extra]` makes a theme unhashable
    if key not in _environments:
        _environments[key] = _new_environment(theme)
    return _environments[key]


def _bytecode_cache() -> "jinja2.BytecodeCache | None":
    """Our templates stay compiled beside the builder's compiled modules.

    Jinja runs what it finds there. An archive's cache folder can come in a pull request.
    """
    import jinja2

    folder = Path(importlib.util.cache_from_source(__file__)).parent
    if not os.access(folder, os.W_OK):
        return None
    pattern = f"template-{__version__}-{jinja2.__version__}-%s.cache"
    return jinja2.FileSystemBytecodeCache(str(folder), pattern)


def _new_environment(theme: Theme) -> "jinja2.Environment":
    import jinja2.sandbox  # an unchanged rebuild makes no page

    overrides = dict(theme.overrides)

    def load_override(name: str) -> tuple[str, str, None] | None:
        if name not in overrides:
            return None
        return overrides[name].text, overrides[name].path, None

    defaults = jinja2.FileSystemLoader(TEMPLATES)
    loaders = [
        jinja2.FunctionLoader(load_override),
        defaults,
        jinja2.PrefixLoader({"default": defaults}),
    ]
    kind, bytecode_cache = jinja2.Environment, _bytecode_cache()
    if overrides:
        # An archive's templates can come in a pull request, and the builder may hold the secret.
        # The sandbox compiles other code than the cache has.
        kind, bytecode_cache = jinja2.sandbox.SandboxedEnvironment, None
    environment = kind(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=jinja2.select_autoescape(disabled_extensions=("jinja",), default=True),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=bytecode_cache,
    )
    environment.filters |= {
        "slug": slug,
        "role": role_of,
        "stage_label": stage_label,
        "markdown_text": as_markdown,
    }
    environment.tests["public_address"] = is_public_address
    del environment.globals["lipsum"]  # random, and builds must repeat
    environment.globals |= {
        "site": theme.site,
        "menu": theme.menu,
        "custom_css": theme.custom_css,
        "asset": lambda path: f"{quote(path)}?v={theme.assets_version}",
        "site_direction": direction_of_language(theme.site.language),
        "sign_in": theme.sign_in,
        "pyodide_cdn": PYODIDE.remote(theme.site),
        "editor_cdn": ACE.remote(theme.site),
        "pyodide_megabytes": PYODIDE_MEGABYTES,
    }
    return environment
