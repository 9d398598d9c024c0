"""Fit the model of core/profile/platforms.py: biology from TCGA's counts, and one platform from each cohort."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from ..cohort import Scale
from ..ingest.conversion import HOUSEKEEPERS
from ..profile.centroids import centroids, pam50_genes
from ..profile.level import Level
from ..profile.platforms import PAM50_SIZE, PANEL_SIZE, TISSUE_FACTORS, PlatformModel
from .cohorts import EXPO, GSE31448, TCGA, described
from .labels import gene_centres, population_weights
from .mixtures import gene_lengths, mix, sequenced_to, training_samples, with_genes
from .references import References, folds

# The settings below were chosen by hand, with the agreement on the left-out platforms in view.
ERBB2_AMPLICON = ["CDK12", "MED1", "MIEN1", "ORMDL3", "PGAP3", "PSMD3", "STARD3"]
FACTORS = 24  # of tumours; TISSUE_FACTORS more describe normal tissue
TISSUE_GENES = 40  # those that normal tissue raises most
TISSUE_WEIGHT = 0.3  # the prior variance of a tissue factor, against its variance among mixtures
COMPANIONS_PER_DIRECTION = 20  # genes that rise, and as many that fall, along each main direction of the 50
STEADY_GENES = 100  # genes that vary least, a tenth from each decile of expression
PAM50_EMPHASIS = 1.5  # how much more the 50 genes count in the factor analysis
NOISE_EIGENVALUE = 0.7  # the part of each eigenvalue that the genes' own variances explain
PANEL_SHARE = 0.2  # a platform that measures less of the other genes is known as a panel only

# Prior SDs of the sample's level, of compression (linear and curved) and of gene-length bias.
TREND_SCALE = np.array([10, 0.25, 0.15, 0.4])
TREND_SCALE_WITHIN_PLATFORM = np.array([10, 0.05, 0.02, 0.05])
RESEMBLANCE_SCALE = 0.1  # prior SD of how much of a reference platform's offsets an unseen platform shares
LABORATORY_VARIANCE = {True: 0.1, False: 0.02}  # of a gene's centre between laboratories, for probes and for RNA-seq

# Platforms never seen: (response, SD of a gene's offset). Two kinds of RNA-seq, then two of array.
UNSEEN = ((1.0, 0.3), (1.0, 0.7), (0.85, 1.3), (0.55, 0.9))
PIPELINE_OFFSET = UNSEEN[0][1]  # so much of an offset is any pipeline's own, and follows no other platform
# What a gene does on the reference platforms is averaged with so many that show nothing of it: for its offset, and for
# its scatter. With fewer for the scatter, I-SPY2's arrays fit so badly that some were refused.
PRIOR_FOR_OFFSET, PRIOR_FOR_SCATTER = 2, 10
ARRAY_RANGE = 0.75  # an array's background narrows the range between genes by this much more than its response does
SHALLOW_READS = (200_000, 50_000, 15_000)
LEAST_RESPONSE = 0.02  # that of a dead probe
RESPONSE_VARIANCE = 0.05  # between the probes of an unseen array


@dataclass(frozen=True)
class Biology:
    """How the genes vary together in TCGA, weighted to be like Parker's population."""

    genes: list[str]
    centre: np.ndarray
    loadings: np.ndarray
    own_variance: np.ndarray
    trends: np.ndarray  # genes x the four directions of TREND_SCALE

    @property
    def variance(self) -> np.ndarray:
        return (self.loadings**2).sum(axis=1) + self.own_variance

    @property
    def level(self) -> Level:
        """The weights of generalised least squares, allowing for a pipeline's offsets."""
        loadings, own_variance = self.loadings[:PAM50_SIZE], self.own_variance[:PAM50_SIZE]
        covariance = loadings @ loadings.T + np.diag(own_variance + UNSEEN[1][1] ** 2)
        weights = np.linalg.solve(covariance, np.ones(PAM50_SIZE))
        return Level(self.centre[:PAM50_SIZE].round(3), (weights / weights.sum()).round(5))


@dataclass(frozen=True)
class Platform:
    centre: np.ndarray
    response: np.ndarray
    noise: np.ndarray
    offsets: np.ndarray  # from TCGA, beyond the trends; 0 for the genes that it lacks
    known: np.ndarray
    has_probes: bool


@cache
def fit_platforms(references: References, fold: int | None = None, without: tuple[str, ...] = ()) -> PlatformModel:
    """Leave out this fold of every cohort, and these cohorts altogether.

    Only the labelled cohorts say what a platform never seen is like. An odd platform is recognised, but moves no other.
    """
    biology = _biology(references, fold)
    by_name = {name: _platform(references, name, fold) for name in references.platforms if name not in without}
    seen = list(by_name.values())
    typical = [by_name[name] for name in references.labelled if name not in without]
    shallow = [_shallow(references, reads, fold) for reads in SHALLOW_READS]
    offsets = np.array([platform.offsets for platform in typical[1:]])  # the first is TCGA itself
    unseen = [_unseen(biology, typical[1:], response, offset) for response, offset in UNSEEN]
    tight = np.r_[TREND_SCALE_WITHIN_PLATFORM, np.zeros(len(offsets))]
    loose = np.r_[TREND_SCALE, np.full(len(offsets), RESEMBLANCE_SCALE)]
    platforms = seen + shallow + unseen
    place = np.arange(len(platforms))
    return PlatformModel(
        genes=biology.genes,
        level=biology.level,
        loadings=biology.loadings.round(3),
        own_variance=biology.own_variance.round(3),
        nuisance=np.c_[biology.trends, offsets.T].round(2),
        centre=np.round([platform.centre for platform in platforms], 3),
        response=np.round([platform.response for platform in platforms], 2),
        noise=np.round([platform.noise for platform in platforms], 2),
        nuisance_scale=np.array([tight] * len(seen) + [loose] * len(shallow + unseen)),
        is_reference=place < len(seen + shallow),
        is_panel=np.array(
            [platform.known[PANEL_SIZE:].mean() < PANEL_SHARE for platform in seen] + [False] * len(shallow + unseen)
        ),
        is_shallow=(place >= len(seen)) & (place < len(seen + shallow)),
    )


def _training_rows(references: References, name: str, fold: int | None) -> tuple[np.ndarray, np.ndarray]:
    rows = folds(references.tumours(name).samples) != fold
    weights = population_weights(references, name)[rows]
    return rows, weights / weights.sum()


@cache
def _biology(references: References, fold: int | None) -> Biology:
    """Factor analysis by iterated principal components, which favours the 50 genes.

    It fits covariance = loadings loadings' + diag(own_variance). Each round divides the genes by their own SDs, takes
    the leading eigenvectors as the loadings, and leaves the rest of each gene's variance as its own.
    """
    rows, weights = _training_rows(references, TCGA, fold)
    expression = references.tumours(TCGA).expression[rows]
    mixed = _mixed(references, fold)
    genes = [*pam50_genes(), *HOUSEKEEPERS, *_companions(references, expression, mixed)]
    values = expression[genes].to_numpy(dtype=float)
    centre = weights @ values
    covariance = np.cov(values.T, aweights=weights, ddof=0)
    own_variance = 0.4 * np.diag(covariance)
    for _ in range(3):
        scale = np.sqrt(own_variance + 0.05) / np.where(np.arange(len(genes)) < PAM50_SIZE, PAM50_EMPHASIS, 1)
        sizes, axes = eigh(covariance / np.outer(scale, scale), subset_by_index=(len(genes) - FACTORS, len(genes) - 1))
        loadings = axes * np.sqrt(sizes - NOISE_EIGENVALUE) * scale[:, None]
        own_variance = np.maximum(np.diag(covariance) - (loadings**2).sum(axis=1), 0.02)
    loadings = np.c_[loadings, _tissue_loadings(mixed[genes].to_numpy() - centre, loadings, own_variance)]
    level = centre - centre.mean()
    length = np.log2(gene_lengths(genes))
    trends = np.c_[np.ones(len(genes)), level, (level**2 - level.var()) / 4, length - length.mean()]
    return Biology(genes, centre, loadings, own_variance, trends)


def _mixed(references: References, fold: int | None) -> pd.DataFrame:
    """The training tumours, each with 10% to 60% of a training patient's normal tissue."""
    tumours, normals = training_samples(references, fold)
    random, count = np.random.default_rng(0), len(tumours)
    return mix(references, tumours, pd.Index(random.choice(normals, count)), random.uniform(0.1, 0.6, count)).expression


def _tissue_loadings(mixed: np.ndarray, loadings: np.ndarray, own_variance: np.ndarray) -> np.ndarray:
    """The directions in which mixtures vary most beyond what tumours allow (generalised eigenvectors)."""
    of_tumours, genes = loadings @ loadings.T + np.diag(own_variance + 0.05), len(loadings)
    sizes, axes = eigh(mixed.T @ mixed / len(mixed), of_tumours, subset_by_index=(genes - TISSUE_FACTORS, genes - 1))
    return of_tumours @ axes * np.sqrt(TISSUE_WEIGHT * (sizes - 1))


def _companions(references: References, expression: pd.DataFrame, mixed: pd.DataFrame) -> list[str]:
    """Genes over which a platform's offsets average out: those that follow the 50, and steady ones at every level.

    All are on Affymetrix arrays. The genes of the expO and VDX files are added, as two array platforms are known there.
    So are those that normal tissue raises most.
    """
    on_arrays = references.cohort(GSE31448).expression.columns.difference([*pam50_genes(), *HOUSEKEEPERS])
    pool = expression[expression.columns.intersection(on_arrays)]
    raised = (mixed[pool.columns].mean() - pool.mean()) / np.sqrt(mixed[pool.columns].var() + pool.var() + 0.05)
    pool = pool.loc[:, pool.to_numpy().mean(axis=0) > 2]
    values, fifty = (table - table.mean(axis=0) for table in (pool.to_numpy(), expression[pam50_genes()].to_numpy()))
    table = centroids().sub(centroids().mean(axis=1), axis=0)
    pairs = (("LumA", "LumB"), ("LumB", "Her2"), ("LumA", "Normal"), ("Basal", "Her2"), ("Her2", "LumA"))
    between = fifty @ np.array([table.loc[first] - table.loc[second] for first, second in pairs]).T
    directions = np.c_[between, np.linalg.svd(fifty, full_matrices=False)[0][:, :6]]
    variance = values.var(axis=0)
    order = np.argsort(values.T @ directions.astype(values.dtype) / np.sqrt(variance + 0.5)[:, None], axis=0)
    following = pool.columns[np.unique(np.r_[order[:COMPANIONS_PER_DIRECTION], order[-COMPANIONS_PER_DIRECTION:]])]
    deciles = pd.qcut(pool.to_numpy().mean(axis=0), 10, labels=False)
    steady = pd.Series(variance, pool.columns).groupby(deciles).nsmallest(STEADY_GENES // 10).index.get_level_values(1)
    in_expo = pool.columns.intersection(references.cohort(EXPO).expression.columns)
    amplicon = expression.columns.intersection(ERBB2_AMPLICON)
    return sorted({*following, *steady, *in_expo, *amplicon, *raised.nlargest(TISSUE_GENES).index})


@cache
def _platform(references: References, name: str, fold: int | None) -> Platform:
    """A gene that the cohort lacks gets the centre that the others predict, and a noise as large as their offsets."""
    biology, tumours = _biology(references, fold), references.tumours(name)
    rows, weights = _training_rows(references, name, fold)
    centre = gene_centres(references, name, biology.genes, rows).to_numpy(dtype=float, copy=True)
    known, has_probes = ~np.isnan(centre), tumours.scale in (Scale.ARRAY, Scale.NANOSTRING)
    if name == TCGA:
        return Platform(biology.centre, np.ones(len(known)), np.full(len(known), 0.01), 0 * centre, known, False)

    values = biology.level.as_tpm(tumours).values(biology.genes)[rows][:, known]
    if described(name).patients_of == TCGA:
        counted = references.tumours(TCGA).genes(biology.genes).reindex(tumours.samples[rows]).to_numpy()[:, known]
        both = ~np.isnan(counted).any(axis=1)
        apart = (values - counted)[both]
        levelled = values[both] - np.median(apart - apart.mean(axis=0), axis=1, keepdims=True)
        centre[known], slopes, unexplained = _regressed(levelled, counted[both] - biology.centre[known], weights[both])
        typical = float(np.median(slopes))
    else:
        centre[known] += weights @ np.nan_to_num(values - tumours.values(biology.genes)[rows][:, known])
        deviations = np.nan_to_num(values - centre[known])
        typical, slopes, unexplained = _responses(biology, known, deviations - weights @ deviations, weights)
    response = np.full(len(known), typical)
    response[known] = slopes

    difference = centre - biology.centre
    trend = _smooth(biology.trends * TREND_SCALE, difference, known)
    guess = _smooth(np.c_[biology.trends * TREND_SCALE, 0.3 * biology.loadings], difference, known)
    noise = max((difference - trend)[known].var(), 0.3) + RESPONSE_VARIANCE * biology.variance
    noise[known] = unexplained + LABORATORY_VARIANCE[has_probes]
    offsets = np.where(known, difference - trend, 0)
    return Platform(np.where(known, centre, biology.centre + guess), response, noise, offsets, known, has_probes)


@cache
def _shallow(references: References, reads: int, fold: int | None) -> Platform:
    """TCGA's own tumours from few reads."""
    biology, (rows, weights) = _biology(references, fold), _training_rows(references, TCGA, fold)
    deep = with_genes(references.tumours(TCGA), biology.genes, rows)
    values = sequenced_to(references, deep, reads, np.random.default_rng(0)).expression.to_numpy()
    centre, response, noise = _regressed(values, deep.expression.to_numpy() - biology.centre, weights)
    return Platform(centre, response, noise + 0.1, 0 * centre, np.ones(len(centre), dtype=bool), False)


def _regressed(values: np.ndarray, true: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each gene's centre, response and noise variance, from tumours whose centred values are known by TCGA's counts."""
    weights = weights / weights.sum()
    deviations = true - weights @ true
    response = np.maximum(weights @ (values * deviations) / (weights @ deviations**2), LEAST_RESPONSE)
    centre = weights @ (values - response * true)
    return centre, response, weights @ (values - centre - response * true) ** 2


def _responses(
    biology: Biology, known: np.ndarray, deviations: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The platform's typical response; each gene's own, near 0 for a dead probe; and each gene's noise variance.

    Each tumour's factors are estimated as if every gene had the typical response. A gene's response is then the slope
    of its values on what the factors expect, drawn a little towards the typical one.
    """
    loadings, own_variance = biology.loadings[known], biology.own_variance[known]
    typical = float(np.median(np.sqrt(weights @ deviations**2 / biology.variance[known])))
    design = np.c_[typical * loadings, np.ones(len(loadings))]
    weighted = design / (typical**2 * own_variance + 0.1)[:, None]
    hidden = deviations @ weighted @ np.linalg.inv(np.eye(design.shape[1]) + design.T @ weighted)
    levelled, expected = deviations - hidden[:, -1:], hidden[:, :-1] @ loadings.T
    slopes = np.maximum(
        (weights @ (levelled * expected) + 0.1 * typical) / (weights @ expected**2 + 0.1), LEAST_RESPONSE
    )
    residual = 1.15 * weights @ (levelled - slopes * expected) ** 2  # the factors were fitted to these very values
    return typical, slopes, np.maximum(residual - slopes**2 * own_variance, 0.01)


def _smooth(design: np.ndarray, values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Ridge regression on the known genes, evaluated for all."""
    used = design[known]
    return design @ np.linalg.solve(used.T @ used + np.eye(design.shape[1]), used.T @ values[known])


def _unseen(biology: Biology, seen: list[Platform], response: float, offset: float) -> Platform:
    """TCGA's centres, loosely held, and compressed for an array.

    Part of every platform's offsets is TCGA's own oddity, such as its high MIA. So a new platform is expected to depart
    from TCGA as the others do, and to be least predictable in the genes where they depart most.
    """
    centre, is_array = biology.centre, response < 1
    if is_array:
        centre = centre.mean() + ARRAY_RANGE * response * (centre - centre.mean())
    patterns = np.array([platform.offsets / platform.offsets[platform.known].std() for platform in seen])
    count = sum(platform.known for platform in seen)
    centre = centre + (offset - PIPELINE_OFFSET) * patterns.sum(axis=0) / (count + PRIOR_FOR_OFFSET)
    noise = offset**2 * ((patterns**2).sum(axis=0) + PRIOR_FOR_SCATTER) / (count + PRIOR_FOR_SCATTER)
    noise += RESPONSE_VARIANCE * biology.variance * (1 if is_array else 0.3)
    nothing = np.zeros(len(centre))
    return Platform(centre, np.full(len(centre), response), noise, nothing, nothing.astype(bool), is_array)
