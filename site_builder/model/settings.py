"""The settings of a site, and those by which a solver is run."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from site_builder.common import limits

Repair = Literal["public", "members"]
Tolerance = Annotated[float, Meta(ge=0, lt=1)]
Seconds = Annotated[float, Meta(ge=0.01, le=limits.SECONDS)]
Megabytes = Annotated[int, Meta(ge=64, le=limits.MEMORY_MB)]
DEFAULT_ENTRY = "solve"


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    seconds: Seconds = 2.0
    memory_mb: Megabytes = 512


class Site(Struct, frozen=True, forbid_unknown_fields=True):
    """The settings in site.toml."""

    format: int = 1
    name: str = "Case archive"
    description: str = "Software failures that you can run, each with its cause and its fixtures."
    base_url: str = ""
    id_prefix: str = "CASE"
    license: str = "CC0-1.0"
    created_by: str = ""
    method: str = "Every solver was run on every boundary fixture of this variant."
    variant_policy: str = "The variants of a family share its contract and differ in fixtures."
    limitations: str = "The results cover the fixtures shown and no other input."
    repair: Repair = "public"
    layout: Literal["full", "compact"] = "full"
    pyodide: str = ""
    show_strength: bool | Literal["functions"] = False
    featured: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    feed_id: str = ""
    editor: str = ""
    language: str = "en"
    repository: str = ""
    logo: str = ""
    variants: Annotated[int, Meta(ge=1, le=limits.VARIANTS)] | None = None
    extra: dict[str, Any] = {}
    limits: Limits = Limits()

    @property
    def base_path(self) -> str:
        return re.sub(r"^https?://[^/]+", "", self.base_url) or "/"
