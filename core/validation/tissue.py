"""Measure the tissue check."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ..cohort import Cohort, Scale, Specimen
from ..findings import Severity
from ..methods.method import NOT_BREAST
from ..methods.runner import classify
from ..methods.tissue.check import ATYPICAL, NORMAL, TUMOUR, check_tissue
from ..training.augment import add_offsets, compress
from ..training.cohorts import (
    CELL_LINE_SHEET,
    ISPY2,
    METASTASES,
    OTHER_ORGANS,
    PIPELINES,
    PSEUDOBULK,
    TCGA,
    TCGA_STAR,
    described,
    platform_of,
    title,
)
from ..training.references import References, with_values
from ..training.tissue import cell_lines, fit
from ..training.unmixing import fit_profile_model
from .measure import Measure, Report, percentage, share
from .stability import cross_validated

# Of Neve's classes and of ours. BCC's HER2-low is apocrine and not amplified, and Neve counts such lines as luminal.
FAMILIES = {
    **dict.fromkeys(("luminal", "LumA", "LumB", "HER2-low"), "luminal"),
    **dict.fromkeys(("her2", "Her2", "HER2-high"), "HER2-amplified"),
    **dict.fromkeys(("basala", "basalb", "Basal"), "basal"),
}


def validate(references: References) -> list[Measure]:
    def check(fold: int | None, cohort: Cohort, without: tuple[str, ...] = ()) -> pd.Series:
        profile = fit_profile_model(references, fold, without).estimate(cohort)
        return check_tissue(cohort, profile, fit(references, fold)).table["tissue"]

    held_out, how = cross_validated(check), "cross-validated by patient"
    known = {name: held_out(references.tumours(name)) for name in references.platforms}
    unseen = {
        name: check(None, references.tumours(name), platform_of(name))
        for name in (*known, ISPY2, METASTASES)
        if name not in PIPELINES
    }
    primaries = {name: tissues for name, tissues in unseen.items() if name != METASTASES}
    measures = []
    for tissues, seen in ((known, how), (unseen, "platform left out of training")):
        measures.append(_worst(f"Real tumours refused as not breast, {seen}", tissues, (NOT_BREAST,), 0.01))
    for tissues, seen in ((known, how), (primaries, "platform left out of training")):
        doubted = f"Primary tumours refused as not breast or flagged as atypical, {seen}"
        measures.append(_worst(doubted, tissues, (NOT_BREAST, ATYPICAL), 0.05))
        measures.append(_worst(f"Primary tumours with too little tumour for a call, {seen}", tissues, (NORMAL,), None))
    in_view = "The platform is in no model, but the rules were revised with this cohort in view"
    for name in (ISPY2, METASTASES):
        doubted, estimate = (
            f"Refused or flagged as atypical: {title(name)}",
            share(unseen[name].isin((NOT_BREAST, ATYPICAL))),
        )
        measures.append(percentage(doubted, in_view, estimate, floor=0.05, lower_is_better=True))
    for name, genes in ((TCGA, "all genes"), (TCGA_STAR, "50 genes")):
        normal = share(held_out(references.normals(name)) == NORMAL)
        measures.append(
            percentage(
                f"Normal breast recognised and given no call, from {genes}", f"{title(name)}, {how}", normal, floor=0.9
            )
        )
        caught = share(held_out(_shuffled(references.tumours(name))) != TUMOUR)
        measures.append(
            percentage(
                f"Shuffled samples refused or flagged, from {genes}",
                f"{title(name)}, each sample's values dealt to genes at random",
                caught,
                floor=0.95,
            )
        )
    every_breast = pd.concat([known[TCGA], *unseen.values()])
    return [*measures, *_both_ways(references, check, every_breast), *_without_stroma(references)]


def _both_ways(references: References, check: Callable[[None, Cohort], pd.Series], breast: pd.Series) -> list[Measure]:
    """Other cancers must not pass, and breast cancers must not be refused."""
    others = pd.concat(check(None, references.read(file, units=units)) for file, units in OTHER_ORGANS.items())
    how = "40 endometrial cancers (RNA-seq) and 10 ovarian (arrays). They are in no model, but were in view"
    metastases = references.tumours(METASTASES)
    without_sheet = check(None, replace(metastases, clinical=metastases.clinical.iloc[:, :0]))
    tcga = references.tumours(TCGA)
    negative = (tcga.clinical[list(described(TCGA).pathology.values())] == "Negative").all(axis=1)
    refused = {
        "Breast tumours refused as not breast, all cohorts": ("TCGA cross-validated; the others left out", breast),
        "Triple-negative tumours refused as not breast": (
            "TCGA, cross-validated by patient",
            breast[tcga.samples[negative]],
        ),
        "Metastases refused as not breast, without their sites": (title(METASTASES), without_sheet),
    }
    rare = partial(percentage, lower_is_better=True)
    return [
        rare("Other cancers that pass undoubted", how, others == TUMOUR, floor=0.1),
        rare("Other cancers that get a subtype, even in doubt", how, others.isin((TUMOUR, ATYPICAL))),
        *(rare(name, on, tissues == NOT_BREAST, floor=0.02) for name, (on, tissues) in refused.items()),
        _normal_on_arrays(references),
    ]


def _normal_on_arrays(references: References) -> Measure:
    normals, random = references.normals(TCGA), np.random.default_rng(0)
    values = add_offsets(compress(normals.expression.to_numpy(dtype=float), random), random, largest=0.9)

    def is_caught(fold: int, cohort: Cohort) -> pd.Series:
        profile = fit_profile_model(references, fold, ()).estimate(cohort)
        findings = check_tissue(cohort, profile, fit(references, fold)).findings
        grave = [each.where for each in findings if each.severity in (Severity.REFUSED, Severity.DOUBT)]
        return pd.Series(np.any(np.array(grave), axis=0), cohort.samples)

    caught = cross_validated(is_caught)(with_values(normals, values, scale=Scale.ARRAY))
    how = "TCGA's normal samples with an array's background, compression and offsets; cross-validated by patient"
    return percentage("Normal breast given no call, or one in doubt, on simulated arrays", how, caught, floor=0.95)


def _without_stroma(references: References) -> list[Measure]:
    lines, single_cells = (
        classify(cohort, ["pam50", "bcc"], references.models).table
        for cohort in (cell_lines(references), references.read(PSEUDOBULK, specimen=Specimen.SINGLE_CELL))
    )
    families = pd.read_csv(references.folder / CELL_LINE_SHEET, index_col=0)["subtype_neve"].map(FAMILIES)
    in_view = "No label is in any model, but the rules were set with these in view"
    of_lines, of_cells = f"Marcotte 2016, by Neve's classes. {in_view}", f"Five ER-positive tumours, twice. {in_view}"
    doubted = share(lines["tissue"] != TUMOUR)
    measures = [percentage("Cell lines refused or atypical", of_lines, doubted, floor=0.05, lower_is_better=True)]
    for column, name in (("pam50", "PAM50"), ("bcc", "BCC")):
        right = lines[column].map(FAMILIES) == families.reindex(lines.index)
        luminal = single_cells[column].map(FAMILIES) == "luminal"
        measures.append(percentage(f"Cell lines in their family: {name}", of_lines, right, floor=0.85))
        measures.append(percentage(f"Summed single cells called luminal: {name}", of_cells, luminal, floor=0.9))
    return measures


def _worst(name: str, tissues: dict[str, pd.Series], marks: tuple[str, ...], floor: float | None) -> Measure:
    worst = max(tissues, key=lambda cohort: tissues[cohort].isin(marks).mean())
    estimate = share(tissues[worst].isin(marks))
    return percentage(name, f"The worst cohort: {title(worst)}", estimate, floor=floor, lower_is_better=True)


def _shuffled(cohort: Cohort) -> Cohort:
    return with_values(cohort, np.random.default_rng(0).permuted(cohort.expression.to_numpy(), axis=1))


REPORT = Report("Tissue check", ("tissue",), validate)
