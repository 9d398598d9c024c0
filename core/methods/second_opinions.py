"""Simpler methods that err differently from the profile. PAM50 and ROR listen to them where the profile is unsure."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..cohort import Cohort, Scale
from ..profile.centroids import correlations, pam50_genes
from ..profile.normal_tissue import Profiles
from .centring import median_centred
from .inputs import Inputs
from .pair_rules import RULES_NEEDED, RuleModel

SUBTYPE_RULES, ROR_RULES = "ssp_4class", "ssp_ror"
ROR_BIN_WIDTH = 5

# The gene pairs' weight rises from nothing to MOST_WEIGHT between these uncertainties of the profile. TCGA's pipelines
# are under the first, and most platforms never seen are over the second. On a reference platform it is halved. These
# were chosen with the reference cohorts in view.
UNCERTAINTIES, MOST_WEIGHT = (0.35, 0.9), 0.4


@dataclass(frozen=True)
class Opinions:
    """Each has one row per sample, and is NaN where its method cannot be used."""

    pair_scores: np.ndarray  # x FOUR_CLASSES: the gene pairs' mean log-likelihood per rule
    pair_ror: np.ndarray  # the middle of the gene pairs' bin
    median_correlations: np.ndarray  # x CLASSES, by Parker's median centring; only for values that came centred


def ask(rules: Mapping[str, RuleModel], comparable: Cohort, given: Cohort) -> Opinions:
    """`given` is the cohort as it was read, and `comparable` the same with any centring undone."""
    expression = comparable.genes(pam50_genes())
    scores, coverage = rules[SUBTYPE_RULES].scores(expression)
    used = np.where(coverage >= RULES_NEEDED, coverage * len(rules[SUBTYPE_RULES].pairs), np.nan)
    of_bins, covered = rules[ROR_RULES].scores(expression)
    bins = np.array(rules[ROR_RULES].classes, float)[of_bins.argmax(axis=1)]
    ror = np.where(covered >= RULES_NEEDED, bins - ROR_BIN_WIDTH / 2, np.nan)
    by_median = np.full((len(ror), 5), np.nan)
    if given.scale is Scale.CENTRED:
        by_median = correlations(median_centred(given.values(pam50_genes()), np.ones(len(ror), dtype=bool)))
    return Opinions(scores / used[:, None], ror, by_median)


def opinions_of(inputs: Inputs) -> Opinions:
    return ask(inputs.models.load(dict[str, RuleModel], "gene_pairs"), inputs.comparable, inputs.given)


def pair_weight(profile: Profiles) -> np.ndarray:
    """The pairs read the specimen with its normal tissue, so they have no say where that was removed.

    Nor have they in values that came centred, whose levels we restored ourselves: there they only repeat our errors.
    """
    weight = np.interp(profile.specimen.uncertainty, UNCERTAINTIES, [0, MOST_WEIGHT]) * (1 + profile.unfamiliar) / 2
    return weight * (1 - profile.removal) * (not profile.relative)
