"""The public functions. Each imports its work when called, so that starting stays quick."""

import os
from collections.abc import Sequence
from pathlib import Path

from site_builder.options import Options, Report, Scores


def build(
    out: str | Path = "public",
    options: Options | None = None,
    *,
    base_url: str | None = None,
    keep_going: bool = False,
) -> Report:
    """Run and judge every case, and write the site. With a problem, the old site stays."""
    from site_builder.site.build import build

    return build(out, options or Options(), base_url, keep_going)


def check(
    targets: str | Path | Sequence[str | Path] = (), options: Options | None = None
) -> Report:
    """Run and judge the whole archive, or the families at these ids and paths."""
    from site_builder.authoring.check import check_families

    return check_families(
        options or Options(), [targets] if isinstance(targets, str | Path) else targets
    )[0]


def verify(
    target: str | Path, options: Options | None = None, *, code: str | None = None
) -> Report:
    """Run a built site or a bundle again, and check that all its parts agree."""
    from site_builder.verifier.verifying import verify

    return verify(Path(target), options or Options(), code)


def export(
    out: str | Path,
    options: Options | None = None,
    *,
    include_held: bool = False,
    format: str = "jsonl",
    image: str = "",
) -> Report:
    """Write tasks.jsonl and a dataset card, or Harbor's folders. With a problem, write nothing."""
    from site_builder.benchmark.export import export

    return export(Path(out), options or Options(), include_held, format, image)


def score(
    samples: str | Path | Sequence[str | Path],
    options: Options | None = None,
    *,
    k: Sequence[int] = (1, 10, 100),
    split: str | None = None,
    all_tasks: bool = False,
) -> Scores:
    """Judge each sample of one or more JSON Lines files against the archive's tasks."""
    from site_builder.benchmark.scoring import score

    paths = [samples] if isinstance(samples, str | os.PathLike) else samples
    return score(list(map(Path, paths)), options or Options(), k, split, all_tasks)
