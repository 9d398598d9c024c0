"""Measure how well the IHC signature clusters and calls patients that it did not see (Dai 2015)."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..analysis.discover.signature import MOST_GENES, filled, judge
from ..cohort import Cohort
from ..methods import ihc_signature
from ..methods.cutoffs import RECEPTOR_GROUPS
from ..profile.centroids import pam50_genes
from ..training.cohorts import SCANB, TCGA, TCGA_RSEM
from ..training.ihc_signature import chosen_signature, fit, ihc_groups
from ..training.references import FOLDS, References, folds
from .calibration import calibration
from .measure import Estimate, Measure, Report, bootstrap, percentage
from .stability import cross_validated, same_across_pipelines, thinned


def validate(references: References) -> list[Measure]:
    return [*_clustering(references), *_classifier(references)]


def _clustering(references: References) -> list[Measure]:
    expression, labels = references.tumours(TCGA).expression, ihc_groups(references, TCGA)
    signatures, scores = [chosen_signature(references, fold) for fold in range(FOLDS)], []
    for fold, (differential, signature) in enumerate(signatures):
        tested = labels[folds(labels.index) == fold]
        lists = (signature.genes, pam50_genes(), differential["gene"].unique())
        scores.append([judge(filled(expression, genes, tested.index), tested) for genes in lists])
    (f_ours, f_pam50, f_all), (rand_ours, rand_pam50, _) = np.array(scores).T

    def mean(values: np.ndarray) -> Estimate:
        return replace(bootstrap(np.mean, values), n=len(labels))

    sizes = [len(signature.genes) for _, signature in [*signatures, chosen_signature(references, None)]]
    how = "TCGA counts: genes chosen on four folds and the fifth clustered; the mean of five folds"
    return [
        Measure(
            "Genes",
            "The shipped signature; the interval spans those of the five folds",
            Estimate(sizes[-1], min(sizes), max(sizes), len(labels)),
            floor=MOST_GENES,
            lower_is_better=True,
            outside="119 (paper)",
        ),
        Measure("F-value", how, mean(f_ours), outside="0.70 (paper, on its training cohort)"),
        Measure("F-value above that of PAM50's genes", how, mean(f_ours - f_pam50), floor=0),
        Measure("F-value above that of all its differential genes", how, mean(f_ours - f_all)),
        Measure("Rand index", how, mean(rand_ours), outside="0.73 (paper, on its training cohort)"),
        Measure("Rand index above that of PAM50's genes", how, mean(rand_ours - rand_pam50)),
    ]


def _classifier(references: References) -> list[Measure]:
    models = [fit(references, references.labelled, fold) for fold in range(FOLDS)]
    predict = cross_validated(lambda fold, cohort: ihc_signature.predict(models[fold], cohort).table)

    def at_floor(fold: int, cohort: Cohort) -> pd.Series:
        own = replace(cohort, expression=cohort.genes(models[fold]["denoiser"]["genes"]))
        return ihc_signature.predict(models[fold], thinned(own, ihc_signature.MIN_COVERAGE)).table["ihc_signature"]

    tcga, truth = references.tumours(TCGA), ihc_groups(references, TCGA).astype(object)
    results = predict(tcga).loc[truth.index]
    hits, sparse = results["ihc_signature"] == truth, cross_validated(at_floor)(tcga)[truth.index].dropna()
    how = "TCGA counts, five folds by patient, with the genes chosen inside each"
    return [
        percentage("Agreement with pathology", how, hits, floor=0.82),
        *(percentage(f"{group} recognised", how, hits[truth == group]) for group in RECEPTOR_GROUPS),
        calibration("Calibration error", how, results["ihc_signature_confidence"], hits, has_floor=False),
        percentage(
            "Same label across pipelines",
            "TCGA's counts and RSEM files, held out",
            same_across_pipelines(references, lambda cohort: predict(cohort)["ihc_signature"], (TCGA, TCGA_RSEM)),
        ),
        percentage(
            "Agreement with pathology at the coverage floor",
            f"The same folds; each sample keeps a random {ihc_signature.MIN_COVERAGE:.0%} of the genes; those called",
            sparse == truth[sparse.index],
        ),
        _on_scanb(references),
    ]


def _on_scanb(references: References) -> Measure:
    """No array cohort has both pathology and enough of the genes."""
    model = fit(references, [name for name in references.labelled if name != SCANB])
    cohort, truth = references.tumours(SCANB), ihc_groups(references, SCANB).astype(object)
    genes = model["denoiser"]["genes"]
    hits = ihc_signature.predict(model, cohort).table["ihc_signature"][truth.index] == truth
    how = f"No SCAN-B sample in training; it has {cohort.expression.columns.isin(genes).sum()} of {len(genes)} genes"
    return percentage("Agreement with pathology, SCAN-B", how, hits)


REPORT = Report("Signature of the IHC subtypes", ("ihc_signature",), validate)
