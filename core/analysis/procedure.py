"""The record by which a long analysis of the user's own cohort declares itself. It runs as a background job."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from subtype_explorer.dataset import Outcome
from subtype_explorer.methods.runner import Progress
from subtype_explorer.scene import Scene

# A procedure's key is the name of the module in core.analysis that holds its PROCEDURE.
KEYS = ("embedding", "admixture_refit", "ensemble", "signature_discovery", "bcc_clustering")


@dataclass(frozen=True)
class Procedure:
    """`run` gets the filtered samples and the values of its options. It may refuse with `Unavailable`."""

    title: str
    run: Callable[[Scene, Mapping[str, Any], Progress], Outcome]


def procedure(key: str) -> Procedure:
    """Import on demand: the web server need not load what only the workers run."""
    if key not in KEYS:
        raise KeyError(key)
    return import_module(f"subtype_explorer.analysis.{key}").PROCEDURE
