"""Build a static archive of software failures, in which every result was observed.

The names in `__all__` are the public API, and later releases keep them working. Every submodule is
internal. A function gives the problems of cases in its report, and raises ContentError only if it
cannot start at all, as with no content folder. docs/reference.md describes the API.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from site_builder.api import build, check, export, score, verify
    from site_builder.benchmark.grader import Grader
    from site_builder.options import Options, Report, Scores
    from site_builder.problems import ContentError, MachineError, Problem, UsageError
    from site_builder.version import __version__

__all__ = [
    "ContentError",
    "Grader",
    "MachineError",
    "Options",
    "Problem",
    "Report",
    "Scores",
    "UsageError",
    "__version__",
    "build",
    "check",
    "export",
    "score",
    "verify",
]
_HOMES = ("version", "problems", "options", "api", "benchmark.grader")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import on first use. A command passes through here before it can handle Ctrl-C."""
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        homes = (vars(import_module(f"{__name__}.{home}")) for home in _HOMES)
        return next(names[name] for names in homes if name in names)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
