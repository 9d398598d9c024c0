"""PAM50, ROR, BCC and the markers together, from models that have not seen the patient."""

from functools import cache

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..methods.pam50 import call_subtypes, weigh
from ..methods.ror import score_risk
from ..methods.second_opinions import Opinions
from ..methods.tissue import too_little_tumour
from ..profile.normal_tissue import Profiles
from ..training.bcc.fitting import fit_model
from ..training.cohorts import PIPELINES, platform_of
from ..training.gene_pairs import held_out_opinions
from ..training.labels import ror_calibration
from ..training.pam50 import temperature_weights
from ..training.references import References
from ..training.uncentring import fit_kinds
from ..training.unmixing import fit_profile_model
from .markers import fitted_markers
from .stability import cross_validated


def predict(references: References, cohort: Cohort, fold: int | None, without: tuple[str, ...] = ()) -> pd.DataFrame:
    """The PAM50 and ROR columns and `normal_share`, from a model that has seen neither this fold nor these cohorts."""
    profile = fit_profile_model(references, fold, without).estimate(cohort)
    return call_profile(references, cohort, profile, fold, without)


def call_profile(
    references: References,
    cohort: Cohort,
    profile: Profiles,
    fold: int | None,
    without: tuple[str, ...],
    opinions: Opinions | None = None,
) -> pd.DataFrame:
    opinions = opinions or held_out_opinions(references, fold, without, cohort)
    calls = call_subtypes(weigh(profile, opinions), temperature_weights(references, fold, without), cohort.samples)
    risk = score_risk(profile, opinions, np.array(ror_calibration(references)), cohort.clinical)
    return calls.table.join(risk.table).assign(normal_share=profile.normal_share)


@cache
def with_platform_known(references: References) -> dict[str, pd.DataFrame]:
    """Each cohort's cross-validated results."""
    held_out = cross_validated(lambda fold, cohort: predict(references, cohort, fold))
    return {name: held_out(references.tumours(name)) for name in references.platforms}


@cache
def with_platform_unseen(references: References) -> dict[str, pd.DataFrame]:
    """Each cohort's results, TCGA's aside, from a model that never saw its platform."""
    names = [name for name in references.platforms if name not in PIPELINES]
    return {name: predict(references, references.tumours(name), None, platform_of(name)) for name in names}


def results_without(references: References, fold: int | None, given: Cohort, unmix: bool = True) -> pd.DataFrame:
    """Empty, but for `normal_share`, where too little tumour is left. `unmix=False` leaves the normal tissue in."""
    cohort = given if given.scale.within_sample else fit_kinds(references, fold).uncentre(given).cohort
    profile = fit_profile_model(references, fold, ()).estimate(cohort)
    if not unmix:
        profile = profile.with_normal_tissue()
    tables = [
        call_profile(references, cohort, profile, fold, (), held_out_opinions(references, fold, (), cohort, given)),
        fit_model(references, fold, True).predict(cohort, profile).table,
        fitted_markers(references, fold, ()).call(cohort, profile),
    ]
    withheld = pd.Series(too_little_tumour(profile) & unmix, cohort.samples)
    return pd.concat(tables, axis=1).mask(withheld, axis=0).assign(normal_share=profile.normal_share)


def held_out_results(references: References, cohort: Cohort, unmix: bool = True) -> pd.DataFrame:
    return cross_validated(lambda fold, part: results_without(references, fold, part, unmix))(cohort)
