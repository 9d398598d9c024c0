"""Breast cancer subtypes from expression data. For research use only.

    import subtype_explorer as se

    result = se.classify("expression.tsv.gz", clinical="clinical.csv")
    result.table

Matrices are samples x genes throughout. Each name is imported on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subtype_explorer import plots, stats
    from subtype_explorer.cohort import Cohort
    from subtype_explorer.errors import InputError, Unavailable
    from subtype_explorer.ingest import OpenQuestion
    from subtype_explorer.interface import classify, example, list_methods, read
    from subtype_explorer.models import Models
    from subtype_explorer.pages.offline import report, study
    from subtype_explorer.resources import VERSION as __version__
    from subtype_explorer.result import Result

__all__ = [
    "Cohort", "InputError", "Models", "OpenQuestion", "Result", "Unavailable", "__version__", "classify", "example",
    "list_methods", "plots", "read", "report", "stats", "study",
]  # fmt: skip

_HOMES = {
    "Cohort": "cohort",
    "InputError": "errors",
    "Unavailable": "errors",
    "OpenQuestion": "ingest",
    "Models": "models",
    "Result": "result",
    **dict.fromkeys(("report", "study"), "pages.offline"),
    **dict.fromkeys(("classify", "example", "list_methods", "read"), "interface"),
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in ("plots", "stats"):
        return import_module(f"{__name__}.{name}")
    if name == "__version__":
        return import_module(f"{__name__}.resources").VERSION
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
