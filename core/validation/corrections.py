"""What each correction gains and costs: the same tests with one of them removed at a time."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from enum import Enum
from itertools import permutations

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from ..cohort import Cohort
from ..methods.markers import features_of
from ..methods.second_opinions import Opinions
from ..models import restore
from ..profile.centroids import FOUR_CLASSES, correlations, pam50_genes
from ..profile.denoiser import Denoiser
from ..profile.false_zeros import without_false_zeros
from ..profile.features import best_class, row_means, standardise
from ..profile.platforms import PAM50_SIZE
from ..training.bridge import STEADY_GENES, fit_bridge
from ..training.cohorts import (
    GSE31448,
    METABRIC,
    NEOADJUVANT,
    REPLICATE_SHEET,
    REPLICATES,
    SCANB,
    TCGA,
    described,
    platform_of,
    title,
)
from ..training.denoiser import fit_denoiser
from ..training.gene_pairs import held_out_opinions
from ..training.labels import gene_centres
from ..training.mixtures import matched_mixtures
from ..training.references import References, subset
from ..training.uncentring import fit_kinds
from ..training.unmixing import fit_profile_model
from .held_out import call_profile, with_platform_known, with_platform_unseen
from .measure import Estimate, Measure, Report, bootstrap, percentage, share
from .stability import cross_validated, same_across_pipelines

STAGES_HOW = (
    "The share of four-class PAM50 calls that are right, or stay the same, with one stage removed. METABRIC's "
    "discovery set has its platform left out. It and the neoadjuvant series, which come as z-scores, are judged by "
    "their published calls. The replicates are real: four tumours both fixed and frozen, and three bone metastases "
    "with and without decalcification (Priedigkeit 2017). The other columns are TCGA's, cross-validated; ERBB2 is "
    "zeroed in its Her2 tumours"
)
GENES_HOW = (
    "Methods whose genes the profile lacks. A figure is the mean correlation, within a tumour, between those genes as "
    "estimated from it alone and as centring on its whole cohort gives them. The cohort was left out of the "
    "correction. 'From the profile' is a ridge regression on the profile, fitted in TCGA"
)


class Removed(Enum):
    NOTHING = "Nothing removed"
    FALSE_ZEROS = "Without the check for false zeros"
    UNCENTRING = "Without undoing the centring"
    PLATFORM = "Without the platform model"
    NORMAL_TISSUE = "Without removing normal tissue"
    SECOND_OPINIONS = "Without the second opinions"


def validate(references: References) -> list[Measure]:
    return [*_stages(references), *_other_genes(references), _influence(references)]


def _call(
    references: References, removed: Removed, given: Cohort, fold: int | None = None, without: tuple[str, ...] = ()
) -> pd.Series:
    """Without the platform model, genes are centred on TCGA's means; without uncentring, the values are the profile."""
    model, cohort = fit_profile_model(references, fold, without), given
    if not given.scale.within_sample:
        if removed is Removed.UNCENTRING:
            return pd.Series(best_class(correlations(given.values(pam50_genes()))[:, :4], FOUR_CLASSES), given.samples)
        cohort = fit_kinds(references, fold).uncentre(given).cohort
    elif removed is not Removed.FALSE_ZEROS:
        cohort = without_false_zeros(given, references.models["tissue"]["always_expressed"])
    profile, opinions = model.estimate(cohort), held_out_opinions(references, fold, without, cohort, given)
    if removed is Removed.PLATFORM:
        centred = cohort.values(pam50_genes()) - model.platforms.centre[0, :PAM50_SIZE]
        specimen = replace(profile.specimen, centred=np.nan_to_num(centred - row_means(centred)[:, None]))
        profile = model.unmixer.apply(specimen, profile.relative)
    elif removed is Removed.NORMAL_TISSUE:
        profile = profile.with_normal_tissue()
    elif removed is Removed.SECOND_OPINIONS:
        opinions = Opinions(*(getattr(opinions, part.name) * np.nan for part in fields(Opinions)))
    return call_profile(references, cohort, profile, fold, without, opinions)["pam50_4class"]


def _stages(references: References) -> Iterator[Measure]:
    tcga = references.tumours(TCGA)
    her2 = subset(tcga, (with_platform_known(references)[TCGA]["pam50_4class"] == "Her2").to_numpy())
    zeroed = replace(her2, expression=her2.expression.assign(ERBB2=np.float32(0)))
    unmixed, mixed = (matched_mixtures(references, part) for part in (0, 0.25))
    bones = references.read(REPLICATES, units="counts")
    replicate_of = pd.read_csv(references.folder / REPLICATE_SHEET, index_col=0)["replicate_group"].dropna()
    discovery = references.tumours(METABRIC).clinical["split"] == "discovery"

    def tests(removed: Removed) -> dict[str, Estimate]:
        held_out = cross_validated(lambda fold, cohort: _call(references, removed, cohort, fold))

        def right(name: str, without: tuple[str, ...]) -> pd.Series:
            tumours = references.tumours(name)
            published = tumours.clinical[described(name).published]
            return (_call(references, removed, tumours, None, without) == published)[published.isin(FOUR_CLASSES)]

        return {
            "METABRIC": share(right(METABRIC, platform_of(METABRIC))[discovery]),
            "Neoadjuvant": share(right(NEOADJUVANT, ())),
            "Three pipelines": same_across_pipelines(references, held_out),
            "25% normal tissue": share(held_out(mixed) == held_out(unmixed)),
            "ERBB2 zeroed": share(held_out(zeroed) == "Her2"),
            "Replicates": share(_call(references, removed, bones).groupby(replicate_of).nunique() == 1),
        }

    for removed in Removed:
        for test, estimate in tests(removed).items():
            yield percentage(f"{removed.value}: {test}", STAGES_HOW, estimate, column=test)


def _other_genes(references: References) -> Iterator[Measure]:
    """Whether the profile could stand in for the bridge and the denoiser."""
    models = references.models
    steady = set(models["recurrence_scores"]["bridge"]["genes"][-STEADY_GENES:])  # they only set the scale

    def by_bridge(genes: list[str], name: str) -> pd.DataFrame:
        bridge, tumours = fit_bridge(references, genes, scanb=False), references.tumours(name)
        present, scores = bridge.standardise(tumours)
        return pd.DataFrame(scores * bridge.spread[present], tumours.samples, np.array(genes)[present])

    def by_denoiser(genes: list[str], name: str) -> pd.DataFrame:
        taught = [other for other in references.labelled if other not in platform_of(name)]
        denoiser = restore(Denoiser, fit_denoiser(references, genes, len(genes), taught, None))
        return pd.DataFrame(denoiser.features(references.tumours(name)), columns=genes)

    cases: list[tuple[str, list[str], Callable[[list[str], str], pd.DataFrame], str]] = [
        ("Bridge, admixture", models["admixture"]["bridge"]["genes"], by_bridge, SCANB),
        ("Bridge, 21- and 70-gene scores", models["recurrence_scores"]["bridge"]["genes"], by_bridge, SCANB),
        *(
            (f"Denoiser, {method}", models[key]["denoiser"]["genes"], by_denoiser, name)
            for method, key in (("CM1", "cm1"), ("IHC signature", "ihc_signature"))
            for name in (SCANB, GSE31448)
        ),
    ]
    for what, genes, correct, name in cases:
        tumours, tcga = references.tumours(name), references.tumours(TCGA)
        measured = [gene for gene in genes if gene in tumours.expression and gene not in steady]
        model, centre = fit_profile_model(references, None, platform_of(name)), gene_centres(references, TCGA, measured)
        known, new = (features_of(model.estimate(cohort).with_normal_tissue()) for cohort in (tcga, tumours))
        truth = standardise((tumours.genes(measured) - gene_centres(references, name, measured)).to_numpy())
        estimates = {
            "With it": correct(genes, name)[measured].to_numpy(),
            "Without it": (tumours.genes(measured) - centre).to_numpy(),
            "From the profile": Ridge().fit(known, tcga.genes(measured) - centre).predict(new),
        }
        for way, values in estimates.items():
            likeness = bootstrap(np.mean, row_means(standardise(values) * truth))
            yield Measure(f"{what}, on {title(name)}: {way}", GENES_HOW, likeness, column=way)


def _influence(references: References) -> Measure:
    """One odd cohort must not move the calls on the platforms that the model has never seen."""
    unseen, kept = with_platform_unseen(references), {}
    for target, dropped in permutations(unseen, 2):
        if dropped not in platform_of(target):
            without, tumours = (*platform_of(target), dropped), references.tumours(target)
            profile = fit_profile_model(references, None, without).estimate(tumours)
            calls = call_profile(references, tumours, profile, None, platform_of(target))
            kept[target, dropped] = calls["pam50_4class"] == unseen[target]["pam50_4class"]
    target, dropped = min(kept, key=lambda pair: kept[pair].mean())
    return percentage(
        "Calls on an unseen platform that stay when one more cohort leaves the platform model (worst pair)",
        f"Four classes. The worst is {title(target)} without {title(dropped)}",
        kept[target, dropped],
    )


REPORT = Report("What each correction earns", (), validate)
