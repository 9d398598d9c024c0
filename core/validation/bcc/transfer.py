"""BCC on platforms that neither its trees nor the platform correction have seen, against evidence from outside."""

import pandas as pd

from ...analysis.discover.bcc_clustering import cluster_stepwise, merged_calls
from ...methods.bcc import LUMINAL, STEPS
from ...training.bcc.fitting import fit_model
from ...training.cohorts import CALGB, EXPO, GSE31448, METABRIC, METABRIC_ER_NEGATIVE, SCANB, platform_of, title
from ...training.pathology import STATUS
from ...training.references import References
from ...training.unmixing import fit_profile_model
from ..measure import Measure, percentage

HOW = "The cohort was left out of the trees and of the platform correction"
POSITIVE = {spelling: float(status == "Positive") for spelling, status in STATUS.items()}


def transfer(references: References) -> list[Measure]:
    hits = {
        SCANB: _against_pathology(references, SCANB, "er_status", "her2_status"),
        EXPO: _against_pathology(references, EXPO, "er", "her2"),
        **_metabric(references),
        GSE31448: _shares(references, GSE31448),
        CALGB: _shares(references, CALGB) | _against_own_clusters(references, CALGB),
    }
    return [
        percentage(f"{title(name)}: {what}", HOW, hit, column=title(name))
        for name, found in hits.items()
        for what, hit in found.items()
    ]


def _calls(references: References, name: str) -> pd.Series:
    tumours = references.tumours(name)
    profile = fit_profile_model(references, None, platform_of(name)).estimate(tumours)
    return merged_calls(fit_model(references, None, True).predict(tumours, profile).table["bcc"]).astype(object)


def _against_pathology(references: References, name: str, er: str, her2: str) -> dict[str, pd.Series]:
    calls, clinical = _calls(references, name), references.tumours(name).clinical
    return _against_her2(calls, clinical[her2]) | _against_er(calls, clinical[er])


def _against_her2(calls: pd.Series, reported: pd.Series) -> dict[str, pd.Series]:
    positive, high = reported.reindex(calls.index).map(POSITIVE), calls == "HER2-high"
    return {
        "HER2-high that is HER2-positive": positive[high].dropna(),
        "HER2-positive that is HER2-high": high[positive == 1],
    }


def _against_er(calls: pd.Series, reported: pd.Series) -> dict[str, pd.Series]:
    positive = reported.reindex(calls.index).map(POSITIVE)
    return {
        "Basal that is ER-negative": 1 - positive[calls == "Basal"].dropna(),
        "luminal that is ER-positive": positive[calls == LUMINAL].dropna(),
    }


def _metabric(references: References) -> dict[str, dict[str, pd.Series]]:
    """The main matrix has no HER2-positive tumour; the file of ER-negative tumours has them, on other genes."""
    patients, samples = (references.tumours(name).clinical for name in (METABRIC, METABRIC_ER_NEGATIVE))
    calls, negative = _calls(references, METABRIC), _calls(references, METABRIC_ER_NEGATIVE)
    lehmann = references.tumours(METABRIC).clinical["tnbctype4_lehmann"]
    return {
        METABRIC: {
            "HER2-negative that is not HER2-high": calls != "HER2-high",
            "triple-negative HER2-low subtype that is LAR": lehmann[calls == "HER2-low"].dropna() == "LAR",
            **_against_er(calls, patients["ER_IHC"]),
        },
        METABRIC_ER_NEGATIVE: _against_her2(negative, samples["HER2_STATUS"]),
    }


def _shares(references: References, name: str) -> dict[str, pd.Series]:
    calls = _calls(references, name)
    return {f"share of {subtype}": calls == subtype for subtype in STEPS}


def _against_own_clusters(references: References, name: str) -> dict[str, pd.Series]:
    clusters = cluster_stepwise(references.tumours(name).expression).labels
    return {"call equals the cohort's own stepwise cluster": _calls(references, name) == clusters}
