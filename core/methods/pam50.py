"""Single-sample PAM50: the nearest centroid of the platform-corrected profile, with a calibrated confidence."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..findings import Finding, Severity
from ..profile.centroids import CLASSES, FOUR_CLASSES, centroids, correlations, mean_of, pam50_genes, proliferation
from ..profile.features import best_class, capped, ranks, reported, softmax, standardise
from ..profile.normal_tissue import HELPING_GENES, MIN_GENES, MIN_GENES_WITH_HELP, Profiles
from ..profile.platforms import PAM50_SIZE
from .citations import PARKER_2009, STAAF_2022
from .inputs import Inputs
from .method import Column, Correction, Method, Needs, Output, Role
from .second_opinions import MOST_WEIGHT, Opinions, opinions_of, pair_weight

CLOSE_CALL = 0.7  # a confidence below this is shown as "LumA or LumB"
MOST_IF_INFERRED = 0.65  # the highest confidence of a call whose own evidence was not seen: it is then a close one
BASAL, LUMINAL = CLASSES.index("Basal"), slice(CLASSES.index("LumA"), CLASSES.index("LumB") + 1)
MOST_LACKING = 0.2  # the share of the 50 genes beyond which lacking more did no more harm on the left-out platforms
# On such a platform one sample cannot show whether proliferation reads low, and only Basal stays clear. This keeps the
# other calls under 0.9, which is taken as sure. It was added with Duke's arrays in view.
MOST_IF_UNSTEADY = 0.89
BORDER_TERMS = 4  # how many of the first doubt terms bear on the border between LumA and LumB

# Normal ducts have Basal's keratins, so Basal must also show in genes that they lack: proliferation must exceed the
# mean of the luminal genes, all centred, by the first figure in log2. Over 95 in 100 reference tumours nearest to Basal
# pass. Basal may lead the other subtypes by the second figure, in correlation, for each log2 beyond that, less any lead
# of Normal-like.
LUMINAL_GENES = ("ESR1", "FOXA1")
LEAST_BASAL_EVIDENCE, LEAD_PER_EVIDENCE = 1.0, 0.3

# Parker's median centring is at its best in a cohort that is a little over half ER-positive, whose four classes have
# these shares. Its weight falls to nothing as the share of tumours that depart from them goes from the first limit to
# the second. The weight and the limits were chosen on eleven centred sets, with the neoadjuvant series and UNC.
ORDINARY_MAKE_UP, MEDIAN_WEIGHT, DEPARTURES = (0.33, 0.16, 0.33, 0.18), 0.4, (0.15, 0.22)


@dataclass(frozen=True)
class Evidence:
    """All that a call and its confidence are made from. Each array has one row per sample."""

    scores: np.ndarray  # x CLASSES: the correlation with each centroid, moved by the second opinions
    doubt_terms: np.ndarray
    hidden_basal: np.ndarray
    unsteady: np.ndarray  # the platform is unfamiliar, and lacks MOST_LACKING of the genes or more


def weigh(profile: Profiles, opinions: Opinions) -> Evidence:
    scores = correlations(profile.centred)
    nearest = np.eye(len(FOUR_CLASSES), dtype=bool)[scores[:, :4].argmax(axis=1)]

    departure = np.abs(nearest.mean(axis=0) - ORDINARY_MAKE_UP).sum() / 2
    median_weight = np.interp(departure, DEPARTURES, [MEDIAN_WEIGHT, 0])
    scores += median_weight * np.nan_to_num(opinions.median_correlations - scores)

    # How much likelier the gene pairs find each class than the profile's nearest. Normal-like keeps its place.
    preference = np.nan_to_num(opinions.pair_scores - opinions.pair_scores[nearest][:, None])
    scores[:, :4] += pair_weight(profile)[:, None] * preference

    beyond_keratins = proliferation(profile.centred) - mean_of(profile.centred, LUMINAL_GENES)
    more_like_normal = np.maximum(scores[:, CLASSES.index("Normal")] - scores[:, BASAL], 0)
    most_lead = LEAD_PER_EVIDENCE * (beyond_keratins - LEAST_BASAL_EVIDENCE) - more_like_normal
    scores[:, BASAL] = np.minimum(scores[:, BASAL], scores[:, BASAL + 1 : 4].max(axis=1) + most_lead)

    disputed = (opinions.pair_scores.argmax(axis=1) != scores[:, :4].argmax(axis=1)) & preference.any(axis=1)
    terms = _doubt_terms(profile, scores, disputed * pair_weight(profile) / MOST_WEIGHT)
    unsteady = (profile.unfamiliar > 0.5) & (profile.specimen.pam50_genes <= (1 - MOST_LACKING) * PAM50_SIZE)
    return Evidence(scores.round(12), terms, hidden_basal(profile), unsteady)


def hidden_basal(profile: Profiles) -> np.ndarray:
    """Whether a Basal call would rest on the removal of normal tissue, the specimen being nearest to LumA or LumB."""
    nearest = best_class(correlations(profile.specimen.centred)[:, :4], FOUR_CLASSES)
    return np.isin(nearest, CLASSES[LUMINAL]) & (profile.removal > 0)


def _doubt_terms(profile: Profiles, scores: np.ndarray, dispute: np.ndarray) -> np.ndarray:
    """Two that bear on the luminal border; the profile's; its spread, as a flat one is unsteady; and `dispute`.

    An unfamiliar platform that lacks some of the 50 genes shifts that border most, and more often towards LumA.
    """
    luminal_a, luminal_b = scores[:, LUMINAL].T
    lacking = profile.unfamiliar * np.minimum(1 - profile.specimen.pam50_genes / PAM50_SIZE, MOST_LACKING)
    spread = (1 - profile.unfamiliar) * np.log(profile.centred.std(axis=1) + 0.1)
    return np.c_[lacking * (luminal_a > luminal_b), lacking, profile.doubt_terms, spread, dispute]


def class_log_odds(scores: np.ndarray, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Samples x CLASSES: the scores over a temperature T, where log T = terms . the first weights.

    LumA and LumB are the ends of one continuum, and laboratories cut it in different places. So the gap between the two
    is divided by 1 + exp(the first BORDER_TERMS terms . the last weights), by lifting the less likely one.
    """
    log_odds = scores / np.exp((terms * weights[:-BORDER_TERMS]).sum(axis=1, keepdims=True))
    luminal = log_odds[:, LUMINAL]
    likelier = luminal.max(axis=1, keepdims=True)
    narrowing = 1 + np.exp((terms[:, :BORDER_TERMS] * weights[-BORDER_TERMS:]).sum(axis=1, keepdims=True))
    log_odds[:, LUMINAL] = likelier + (luminal - likelier) / narrowing
    return log_odds


def call_subtypes(evidence: Evidence, temperature_weights: np.ndarray, samples: pd.Index) -> Output:
    """The four-class call keeps its probability among all five, so dropping Normal-like never makes it surer."""
    log_odds = class_log_odds(evidence.scores, evidence.doubt_terms, temperature_weights)
    is_basal = np.array(CLASSES) == "Basal"
    probabilities = capped(softmax(log_odds), np.outer(evidence.hidden_basal, is_basal), MOST_IF_INFERRED)
    probabilities = reported(capped(probabilities, np.outer(evidence.unsteady, ~is_basal), MOST_IF_UNSTEADY))
    calls = pd.DataFrame(
        {
            "pam50": best_class(log_odds, CLASSES),
            "pam50_4class": best_class(log_odds[:, :4], FOUR_CLASSES),
            "pam50_confidence": probabilities.max(axis=1),
            "pam50_runner_up": best_class(log_odds, CLASSES, place=1),
            "pam50_4class_confidence": probabilities[:, :4].max(axis=1),
            **{f"pam50_p_{name.lower()}": probabilities[:, column] for column, name in enumerate(CLASSES)},
        },
        index=samples,
    )
    close = calls["pam50_confidence"] < CLOSE_CALL
    return Output(calls, [close_calls("PAM50", calls["pam50"], calls["pam50_runner_up"], close)])


def close_calls(method: str, calls: Iterable[str], runners_up: Iterable[str], where: ArrayLike) -> Finding:
    texts = [f"{method} is a close call: {first} or {second}" for first, second in zip(calls, runners_up, strict=True)]
    return Finding("close-call", Severity.WARNING, texts, where)


def gene_contributions(inputs: Inputs, subtype: ArrayLike, rival: ArrayLike) -> pd.DataFrame:
    """Samples x the 50 genes: each gene's share of the log-odds of `subtype` over `rival`, to which a row sums.

    Each of the two is a class, or one for each sample.
    A gene that was not measured contributes through its estimate from the others. Where the second opinions overturn
    the profile's order of the two, the genes still show the profile's, and the sum has the other sign.
    """
    profile, evidence = inputs.profile, _evidence(inputs)
    contrast = 1.0 * (np.reshape(subtype, (-1, 1)) == CLASSES) - (np.reshape(rival, (-1, 1)) == CLASSES)
    between = contrast @ standardise(ranks(centroids().loc[list(CLASSES)].to_numpy()))
    shares = standardise(ranks(profile.centred)) * between / PAM50_SIZE
    log_odds = class_log_odds(evidence.scores, evidence.doubt_terms, _weights(inputs))
    lead, odds = (np.vecdot(scores, contrast) for scores in (correlations(profile.centred), log_odds))
    per_correlation = np.divide(odds, lead, out=np.ones_like(lead), where=lead != 0)
    return pd.DataFrame(shares * np.abs(per_correlation)[:, None], inputs.cohort.samples, pam50_genes())


def _evidence(inputs: Inputs) -> Evidence:
    return weigh(inputs.profile, inputs.once(opinions_of))


def _weights(inputs: Inputs) -> np.ndarray:
    return inputs.models.load(np.ndarray, "pam50", "temperature_weights")


def _run(inputs: Inputs) -> Output:
    return call_subtypes(_evidence(inputs), _weights(inputs), inputs.cohort.samples)


POPULATION = (
    "TCGA primary tumours for how genes vary together. Platform references from TCGA (three RNA-seq pipelines), "
    "SCAN-B, METABRIC (Illumina), expO, GSE2034 and GSE31448 (Affymetrix U133), Duke (U95) and CALGB 9741 "
    "(NanoString), each weighted to be 60% ER-positive. Mixtures of TCGA's tumours and normal samples."
)

METHODS = (
    Method(
        key="pam50",
        default=True,
        name="PAM50",
        summary="The intrinsic subtype, from each sample alone. Its genes are corrected for the platform that the "
        "sample itself points to, cleared of normal tissue, then matched to Parker's centroids.",
        citations=(
            PARKER_2009,
            STAAF_2022,
        ),
        sentence="PAM50 subtypes were assigned to each sample alone, by nearest centroid after correcting for "
        "platform and for normal tissue in the specimen",
        population=POPULATION,
        departures=(
            "The platform correction is ours. It replaces centring on a cohort, so no call depends on other samples.",
            "Staaf matched the reference sets to Parker's population on clinical data; we match on ER status only.",
            "Normal tissue in the specimen is estimated and removed, so Normal-like is rarer than in the paper.",
            "Where the profile is unsure, the gene-pair predictor has a say, and its dissent lowers the confidence. "
            "Values that came centred ask median centring instead, if the cohort's make-up is ordinary.",
            "Keratins alone do not make a tumour Basal: proliferation must be high against ESR1 and FOXA1. A Basal "
            "call that appears only once normal tissue is removed is a close one.",
            "The confidence is the chance that another laboratory's nearest-centroid call on the tumour alone would be "
            "the same. It falls with normal tissue, few reads, an unfamiliar platform, and near the LumA-LumB border.",
            f"A call needs {MIN_GENES} of the 50 genes, or {MIN_GENES_WITH_HELP} with {HELPING_GENES} of the genes "
            "that we use beside them. Missing genes are estimated from the measured ones.",
        ),
        columns=(
            Column("pam50", "PAM50", "The intrinsic subtype, from this sample alone.", CLASSES, role=Role.SCHEME),
            Column(
                "pam50_4class",
                "PAM50 (four classes)",
                "The nearest subtype other than Normal-like.",
                FOUR_CLASSES,
                role=Role.SUBTYPE,
            ),
            Column(
                "pam50_confidence",
                "PAM50 confidence",
                f"From 0 to 1. Below {CLOSE_CALL}, the call is a close one.",
                role=Role.CONFIDENCE,
            ),
            Column(
                "pam50_runner_up",
                "PAM50 runner-up",
                "The second most likely subtype.",
                CLASSES,
                detail=True,
                role=Role.CONFIDENCE,
            ),
            Column(
                "pam50_4class_confidence",
                "PAM50 confidence (four classes)",
                "That subtype's probability among all five, so it is low for a Normal-like tumour.",
                detail=True,
                role=Role.CONFIDENCE,
            ),
            *(
                Column(
                    f"pam50_p_{name.lower()}",
                    f"PAM50 probability of {name}",
                    "From 0 to 1.",
                    detail=True,
                    role=Role.CONFIDENCE,
                )
                for name in CLASSES
            ),
        ),
        correction=Correction.PROFILE,
        for_clinician=True,
        needs=Needs.WITHIN_SAMPLE,
        genes=lambda models: pam50_genes(),
        run=_run,
    ),
)
