"""Single-sample PAM50: the nearest centroid of the platform-corrected profile, with a calibrated confidence."""

import numpy as np
import pandas as pd

from subtype_explorer.cohort import Cohort
from subtype_explorer.methods.centroids import CLASSES, FOUR_CLASSES, centroids, correlations, pam50_genes
from subtype_explorer.methods.features import best_class, ranks, reported, softmax, standardise
from subtype_explorer.methods.method import Column, Method, Needs
from subtype_explorer.methods.profile import FIFTY, HELPING_GENES, MIN_GENES, MIN_GENES_WITH_HELP, Profiles, profiles
from subtype_explorer.resources import read_model

CLOSE_CALL = 0.7  # a confidence below this is shown as "LumA or LumB"


def doubt_terms(profile: Profiles) -> np.ndarray:
    """What the log of the softmax temperature is linear in: the profile's spread and doubt, and a strange platform."""
    spread = profile.centred.std(axis=1)
    return np.c_[np.ones(len(spread)), np.log(spread + 0.1), np.log(profile.doubt + 0.1), 1 - profile.familiar]


def call_subtypes(profile: Profiles, temperature_weights: np.ndarray, samples: pd.Index) -> pd.DataFrame:
    log_odds = correlations(profile.centred) / _temperature(profile, temperature_weights)
    five, four = softmax(log_odds), softmax(log_odds[:, :4])
    calls = pd.DataFrame(
        {
            "pam50": best_class(log_odds, CLASSES),
            "pam50_4class": best_class(log_odds[:, :4], FOUR_CLASSES),
            "pam50_confidence": reported(five.max(axis=1)),
            "pam50_runner_up": best_class(log_odds, CLASSES, place=1),
            "pam50_4class_confidence": reported(four.max(axis=1)),
            **{f"pam50_p_{name.lower()}": reported(five[:, column]) for column, name in enumerate(CLASSES)},
        },
        index=samples,
    )
    flags = [
        f"PAM50 is a close call: {first} or {second}" if confidence < CLOSE_CALL else ""
        for first, second, confidence in calls[["pam50", "pam50_runner_up", "pam50_confidence"]].to_numpy()
    ]
    return withhold_thin_profiles(calls.assign(flags=flags), profile, "PAM50")


def withhold_thin_profiles(results: pd.DataFrame, profile: Profiles, method: str) -> pd.DataFrame:
    """Blank the samples with too few genes, and put the reason in their `flags`."""
    results = results.where(pd.Series(profile.enough_genes, index=results.index), axis=0)
    results.loc[~profile.enough_genes, "flags"] = [
        f"{method} withheld: too few genes ({found} of {FIFTY}, needs {MIN_GENES})"
        for found in profile.pam50_genes[~profile.enough_genes]
    ]
    return results


def gene_contributions(cohort: Cohort, subtype: str, rival: str) -> pd.DataFrame:
    """Samples x the 50 genes: each gene's share of the log-odds of `subtype` over `rival`, to which a row sums.

    A gene that was not measured contributes through its estimate from the others.
    """
    profile = profiles(cohort)
    ours, theirs = standardise(ranks(centroids().loc[[subtype, rival]].to_numpy()))
    shares = standardise(ranks(profile.centred)) * (ours - theirs) / FIFTY
    return pd.DataFrame(shares / _temperature(profile, _shipped_weights()), cohort.samples, pam50_genes())


def _temperature(profile: Profiles, weights: np.ndarray) -> np.ndarray:
    return np.exp((doubt_terms(profile) * weights).sum(axis=1, keepdims=True))


def _shipped_weights() -> np.ndarray:
    return np.array(read_model("pam50")["temperature_weights"])


def _run(cohort: Cohort, earlier: pd.DataFrame) -> pd.DataFrame:
    return call_subtypes(profiles(cohort), _shipped_weights(), cohort.samples)


POPULATION = (
    "TCGA primary tumours for how genes vary together. Platform references from TCGA (three RNA-seq pipelines), "
    "SCAN-B, METABRIC (Illumina), expO, GSE2034 and GSE31448 (Affymetrix) and CALGB 9741 (NanoString), each weighted "
    "to be 60% ER-positive."
)

METHODS = (
    Method(
        name="PAM50",
        summary="The intrinsic subtype, from each sample alone. Its genes are corrected for the platform that the "
        "sample itself points to, then matched to Parker's centroids.",
        citation="Parker et al. 2009, Journal of Clinical Oncology 27:1160; Staaf et al. 2022, npj Breast Cancer 8:94",
        population=POPULATION,
        departures=(
            "The platform correction is ours. It replaces centring on a cohort, so no call depends on other samples.",
            "Staaf matched the reference sets to Parker's population on clinical data; we match on ER status only.",
            "The confidence is the chance that the reference-set classifier (NCN) would give the same call. It is not "
            "the chance that a clinical assay would.",
            f"A call needs {MIN_GENES} of the 50 genes, or {MIN_GENES_WITH_HELP} with {HELPING_GENES} of the genes "
            "that we use beside them. Missing genes are estimated from the measured ones.",
        ),
        columns=(
            Column("pam50", "PAM50", "The intrinsic subtype, from this sample alone.", CLASSES),
            Column("pam50_4class", "PAM50 (four classes)", "The nearest subtype other than Normal-like.", FOUR_CLASSES),
            Column(
                "pam50_confidence", "PAM50 confidence", f"From 0 to 1. Below {CLOSE_CALL}, the call is a close one."
            ),
            Column("pam50_runner_up", "PAM50 runner-up", "The second most likely subtype.", CLASSES, detail=True),
            Column("pam50_4class_confidence", "PAM50 confidence (four classes)", "From 0 to 1.", detail=True),
            *(
                Column(f"pam50_p_{name.lower()}", f"PAM50 probability of {name}", "From 0 to 1.", detail=True)
                for name in CLASSES
            ),
        ),
        needs=Needs.WITHIN_SAMPLE,
        genes=pam50_genes,
        min_coverage=MIN_GENES_WITH_HELP / FIFTY,
        run=_run,
    ),
)
