"""What a reader must know about the samples that a panel draws, and about the whole cohort."""

from typing import Any

import pandas as pd

from ..core.findings import Severity, notes, of_cohort, of_samples
from ..core.methods.catalogue import BY_KEY, method_of
from ..core.methods.method import Role
from ..core.views.scene import Scene
from ..core.vocabulary.schemes import SCHEMES

OF_ONE_CALL = ("low-esr1", "her2-conflict")  # the codes of doubts that concern only their own method's call


def puts_in_doubt(finding: Any, column: str) -> bool:
    """Whether this row of the findings puts the call of that column in doubt. A doubt about the sample does."""
    own = method_of(column)
    concerns_it = finding.code not in OF_ONE_CALL or (own is not None and own.key == finding.method)
    return finding.severity == Severity.DOUBT and concerns_it


def doubted(scene: Scene, column: str) -> set[str]:
    """The samples whose call in that column is in doubt."""
    findings = scene.dataset.findings
    doubts = findings[findings["severity"] == Severity.DOUBT].itertuples()
    return {str(each.sample) for each in doubts if puts_in_doubt(each, column)}


def finding_notes(scene: Scene, samples: pd.Index, method: str, code: str) -> list[str]:
    """What the method of that key has said, under that code, of any of these samples."""
    findings = of_samples(scene.dataset.findings, samples)
    own = findings[(findings["method"] == method) & (findings["code"] == code)]
    if len(general := of_cohort(own)):
        return [f"{general['text'].iloc[0]}."]
    count = own["sample"].nunique()
    return [f"{own['text'].iloc[0]} ({count:,} of these {len(samples):,} samples)."] if count else []


def cohort_notes(scene: Scene, grave: bool) -> list[str]:
    """What is said of the whole cohort: either what casts doubt on its calls, or the rest.

    Only the checks speak, with the schemes that Summary shows and the methods whose columns she has chosen.
    """
    findings, chosen = scene.dataset.findings, scene.view.options.values()
    columns = [*scene.schemes[:2], scene.scheme, *(key for key in chosen if isinstance(key, str))]
    asked = {method.key for method in map(method_of, columns if scene.schemes else SCHEMES) if method}
    asked |= {key for key, method in BY_KEY.items() if any(column.role is Role.CHECK for column in method.columns)}
    optional = findings["method"].isin(BY_KEY.keys() - asked)
    mild = findings["severity"].isin([Severity.NOTE, Severity.WITHHELD])
    return notes(findings[~optional & (mild != grave)])
