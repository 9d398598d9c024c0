"""What a biologist would do without us. Each is run on the same samples as the figure that it stands beside."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from sklearn.mixture import GaussianMixture

from ..cohort import Cohort
from ..methods import sspbc_file
from ..methods.centring import median_centred
from ..methods.gene_pairs import STATUS
from ..methods.pair_rules import RuleModel
from ..methods.second_opinions import SUBTYPE_RULES
from ..models import restore
from ..profile.centroids import FOUR_CLASSES, correlations, pam50_genes, uncalibrated_ror
from ..profile.features import best_class
from ..training import gene_pairs
from ..training.cohorts import TCGA
from ..training.references import References
from .measure import Estimate, Measure, percentage, share

MEDIAN_CENTRING = "median centring"
SSPBC_FILE = "sspbc.models.rda"  # optional, in `formats/` beside the folder of cohorts


def beside(measure: Measure, rivals: dict[str, Estimate]) -> Measure:
    """The measure, with the best of these simple methods. Higher is better."""
    if not rivals:
        return measure
    if uneven := [name for name, rival in rivals.items() if rival.n != measure.estimate.n]:
        raise ValueError(f"{uneven[0]} was not judged on the same samples as '{measure.name}'")
    best = max(rivals, key=lambda name: rivals[name].value)
    return replace(measure, rival=best, rival_value=rivals[best].value)


def against_published(name: str, how: str, published: pd.Series, ours: pd.Series, simple: pd.DataFrame) -> Measure:
    """Four-class agreement in every tumour that the study put in one of them. A withheld call counts as wrong."""
    published = published[published.isin(FOUR_CLASSES)]
    rivals = {str(method): share(calls[published.index] == published) for method, calls in simple.items()}
    return beside(percentage(name, how, ours[published.index] == published), rivals)


def simple_calls(references: References, cohort: Cohort, without: tuple[str, ...] = ()) -> pd.DataFrame:
    """Four classes by Parker's median centring and, unless the values are centred, by our gene pairs."""
    calls = {MEDIAN_CENTRING: by_median_centring(cohort)}
    if cohort.scale.within_sample and without:
        rules = gene_pairs.fit(references, None, without, [SUBTYPE_RULES])[SUBTYPE_RULES]
        calls["gene pairs"] = rules.predict(cohort.genes(pam50_genes()))["call"]
    return pd.DataFrame(calls)


def by_median_centring(cohort: Cohort) -> pd.Series:
    return pd.Series(best_class(correlations(_centred(cohort))[:, :4], FOUR_CLASSES), cohort.samples)


def ror_by_median_centring(cohort: Cohort) -> pd.Series:
    return pd.Series(uncalibrated_ror(_centred(cohort)), cohort.samples)


def by_one_gene(cohort: Cohort, gene: str) -> pd.Series:
    """Positive in the upper of the gene's two modes in the cohort."""
    level = cohort.genes([gene]).dropna()
    modes = GaussianMixture(2, covariance_type="tied", random_state=0).fit(level)
    upper = modes.predict(level) == modes.means_.argmax()
    return pd.Series(np.where(upper, *STATUS), level.index).reindex(cohort.samples)


@cache
def by_staafs_rules(references: References) -> pd.DataFrame:
    """TCGA's calls by the published sspbc models, under their column names; no columns without their file."""
    path, tumours = references.folder.resolve().parent / "formats" / SSPBC_FILE, references.tumours(TCGA)
    models = restore(dict[str, RuleModel], sspbc_file.convert(path, SSPBC_FILE)) if path.is_file() else {}
    return pd.DataFrame({name: rules.predict(tumours.expression)["call"] for name, rules in models.items()})


def _centred(cohort: Cohort) -> np.ndarray:
    return median_centred(cohort.values(pam50_genes()), np.ones(len(cohort.samples), dtype=bool))
