"""Measure what the limits on the cohort-centred call protect against. There is nothing to train."""

import numpy as np

from subtype_explorer.methods.centroids import FOUR_CLASSES, pam50_genes
from subtype_explorer.methods.features import best_class
from subtype_explorer.methods.pam50_cohort import ER_POSITIVE_RANGE, MIN_SAMPLES, median_centred_correlations
from subtype_explorer.training.labels import er_positive
from subtype_explorer.training.measure import Estimate, Measure, share
from subtype_explorer.training.references import References
from subtype_explorer.training.step import Step


def validate(references: References) -> list[Measure]:
    expression = references.tumours("tcga").genes(pam50_genes())
    positive, random = er_positive(references, "tcga"), np.random.default_rng(0)
    whole = best_class(median_centred_correlations(expression)[:, :4], FOUR_CLASSES)

    def kept(size: int, positive_share: float) -> Estimate:
        hits = []
        for _ in range(1000 // size):
            count = round(size * positive_share)
            rows = np.r_[
                random.permutation(np.flatnonzero(positive))[:count],
                random.permutation(np.flatnonzero(~positive))[: size - count],
            ]
            hits.append(
                best_class(median_centred_correlations(expression.iloc[rows])[:, :4], FOUR_CLASSES) == whole[rows]
            )
        return share(np.concatenate(hits))

    cohorts = [
        (10, positive.mean()),
        (MIN_SAMPLES, positive.mean()),
        *((200, part) for part in (0, *ER_POSITIVE_RANGE, 1)),
    ]
    how = "Four classes, in cohorts drawn from TCGA, against the call in all of TCGA"
    return [
        Measure(
            f"Cohort-centred call kept among {size} tumours, {part:.0%} ER-positive",
            how,
            kept(size, part),
            percent=True,
        )
        for size, part in cohorts
    ]


STEP = Step("Cohort-centred PAM50", ("pam50_cohort",), validate)
