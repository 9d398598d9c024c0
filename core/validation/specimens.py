"""Measure the calls on specimens with normal tissue, few reads or poor RNA. Nothing is trained here."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ..cohort import Cohort, Scale
from ..methods.quality import PASSED, POOR_RNA
from ..methods.runner import classify
from ..profile.centroids import pam50_genes
from ..profile.normal_tissue import LITTLE_NORMAL
from ..training.augment import add_offsets, compress
from ..training.cohorts import METABRIC, PIPELINES, TCGA, VDX, described, title
from ..training.labels import ncn_labels
from ..training.mixtures import gene_lengths, matched_mixtures, sequenced_to, with_genes
from ..training.references import References, subset, with_values
from .held_out import held_out_results
from .measure import Measure, Report, bootstrap, percentage, share
from .prognosis import concordance, concordance_gain

SCHEMES = {"pam50_4class": "four-class PAM50", "bcc": "BCC"}
MIXED = (
    "TCGA's tumours mixed by share of reads with their matched normal, cross-validated by patient, normals included. "
    "A withheld call counts as changed"
)
SURE = 0.9
SHARE_BANDS = (0, LITTLE_NORMAL, 0.3, 1)


def validate(references: References) -> list[Measure]:
    return [
        *_with_normal_tissue(references),
        *_from_less(references),
        *_unmixed(references),
        *_prognosis(references),
        *_with_few_reads(references),
        *_poor_measurements(references),
    ]


def _with_normal_tissue(references: References) -> Iterator[Measure]:
    unmixed = held_out_results(references, matched_mixtures(references, 0))
    for part in (0.25, 0.5):
        mixed, where = held_out_results(references, matched_mixtures(references, part)), f"{part:.0%} normal tissue"
        for column, scheme in SCHEMES.items():
            same = mixed[column] == unmixed[column]
            yield percentage(f"Same {scheme} call with {where}", MIXED, same, floor=0.82, aim=0.92, column=where)
            sure = share(~same & (mixed[f"{column}_confidence"] >= SURE))
            name = f"Changed {scheme} call with a confidence of {SURE} or more, {where}"
            yield percentage(name, MIXED, sure, floor=0.04, aim=0.01, lower_is_better=True, column=where)
        shift = (mixed["ror_genomic"] - unmixed["ror_genomic"]).dropna()
        size = bootstrap(lambda x: abs(x.mean()), shift)
        yield Measure(
            f"Size of ROR's mean shift with {where}", MIXED, size, floor=8, aim=3, lower_is_better=True, column=where
        )
        luminal = unmixed["pam50_4class"].isin(("LumA", "LumB"))
        basal = share(mixed["pam50_4class"][luminal] == "Basal")
        yield percentage(f"Luminal tumours called Basal with {where}", MIXED, basal, lower_is_better=True, column=where)
        markers = [f"rna_{marker}" for marker in ("er", "pr", "her2", "ki67", "grade")]
        same = (mixed[markers] == unmixed[markers]).to_numpy().ravel()
        yield percentage(f"Same marker call with {where}", MIXED, same, column=where)
        error = bootstrap(np.mean, (mixed["normal_share"] - part).abs())
        yield Measure(f"Mean error of normal_share with {where}", MIXED, error, lower_is_better=True, column=where)
        if part == 0.25:
            yield replace(_separation("", MIXED, unmixed, mixed), floor=0.95, aim=0.99)


def _separation(source: str, how: str, unmixed: pd.DataFrame, mixed: pd.DataFrame) -> Measure:
    def area(without: np.ndarray, with_normal: np.ndarray) -> float:
        return roc_auc_score(np.repeat([0, 1], len(without)), np.r_[without, with_normal])

    estimate = bootstrap(area, unmixed["normal_share"], mixed["normal_share"], rounds=100)
    return Measure(f"AUC of normal_share, 25% against unmixed{source}", how, estimate)


def _from_less(references: References) -> Iterator[Measure]:
    def as_array(cohort: Cohort) -> Cohort:
        random = np.random.default_rng(0)  # the same probes for the unmixed tumour and its mixtures
        values = add_offsets(compress(cohort.expression.to_numpy(), random), random)
        return with_values(cohort, values, scale=Scale.ARRAY)

    for source, measured in (
        ("from the 50 genes", lambda cohort: with_genes(cohort, pam50_genes())),
        ("on simulated arrays", as_array),
    ):
        unmixed, *mixed = (
            held_out_results(references, measured(matched_mixtures(references, part))) for part in (0, 0.25, 0.5)
        )
        for part, results in zip((0.25, 0.5), mixed, strict=True):
            for column, scheme in SCHEMES.items():
                same = share(results[column] == unmixed[column])
                yield percentage(
                    f"Same {scheme} call with {part:.0%} normal tissue, {source}",
                    MIXED,
                    same,
                    column=f"{part:.0%} normal tissue",
                )
        yield _separation(f", {source}", MIXED, unmixed, mixed[0])


def _unmixed(references: References) -> Iterator[Measure]:
    """What removing normal tissue does to real specimens."""
    names = [name for name in references.platforms if name not in PIPELINES[1:]]
    after, before = (
        pd.concat({name: held_out_results(references, references.tumours(name), unmix) for name in names})
        for unmix in (True, False)
    )
    labels = pd.concat({name: ncn_labels(references, name)["pam50_4class"] for name in names})
    how = "Real tumours of every training cohort, cross-validated by patient"
    little = after["normal_share"] < LITTLE_NORMAL
    for column, scheme in SCHEMES.items():
        kept = share((after[column] == before[column])[little & before[column].notna()])
        name = f"Tumours with a normal_share under {LITTLE_NORMAL} that keep their {scheme} call"
        yield percentage(name, f"{how}; against the call with no tissue removed", kept, floor=0.97)
    called = after["pam50_4class"].notna()
    for band, rows in after[called].groupby(
        pd.cut(after["normal_share"][called], SHARE_BANDS, right=False), observed=True
    ):
        where = f"normal_share {band.left:g} to {band.right:g}"
        agree = share(rows["pam50_4class"] == labels[rows.index])
        yield percentage(
            f"Agreement with NCN in four classes, {where}",
            f"{how}. NCN reads the normal tissue too",
            agree,
            column=where,
        )
        rise = bootstrap(np.mean, rows["ror_genomic"] - before["ror_genomic"][rows.index])
        yield Measure(f"Mean rise of ROR on removing normal tissue, {where}", how, rise, column=where)


def _prognosis(references: References) -> Iterator[Measure]:
    for name in (METABRIC, VDX):
        tumours = references.tumours(name)
        after, before = (held_out_results(references, tumours, unmix)["ror_genomic"] for unmix in (True, False))
        outcome = [tumours.clinical[column] for column in described(name).outcome]
        how = "Relapse or metastasis, cross-validated by patient. Survival played no part in fitting"
        yield Measure(f"C-index of ROR: {title(name)}", how, concordance(after, *outcome), column=title(name))
        gain = concordance_gain(after, before, *outcome)
        yield Measure(
            f"Gain in that C-index from removing normal tissue: {title(name)}", how, gain, floor=0, column=title(name)
        )


def _with_few_reads(references: References) -> Iterator[Measure]:
    tcga = references.tumours(TCGA)
    deep, how = held_out_results(references, tcga), "TCGA's reads drawn at random, cross-validated by patient"
    for reads in (100_000, 20_000):
        shallow = held_out_results(references, sequenced_to(references, tcga, reads, np.random.default_rng(1)))
        for column, scheme in SCHEMES.items():
            same, confidence = shallow[column] == deep[column], f"{column}_confidence"
            where, kept = f"{reads:,} reads", share(same[deep[column].notna()])
            yield percentage(f"Same {scheme} call from {where}", how, kept, column=where)
            name, sure = (
                f"Changed {scheme} call with a confidence of {SURE} or more, {where}",
                shallow[confidence] >= SURE,
            )
            yield percentage(name, how, ~same & sure, floor=0.04, aim=0.01, lower_is_better=True, column=where)


def _poor_measurements(references: References) -> Iterator[Measure]:
    """By the shipped models, through the runner."""
    tcga, how = references.tumours(TCGA), "TCGA, by the shipped models, which have seen these tumours unspoilt"
    amplified = subset(tcga, (classify(tcga, ["bcc"], references.models).table["bcc"] == "HER2-high").to_numpy())
    zeroed = replace(amplified, expression=amplified.expression.assign(ERBB2=np.float32(0)))
    called = classify(zeroed, ["bcc", "markers"], references.models).table
    negative = share(called["rna_her2"] == "Negative")
    yield percentage(
        "HER2-high tumours called HER2-negative when ERBB2 is zeroed", how, negative, floor=0, lower_is_better=True
    )
    yield percentage("HER2-high tumours still so called when ERBB2 is zeroed", how, called["bcc"] == "HER2-high")

    some = subset(tcga, np.arange(0, len(tcga.samples), 5))
    noise = np.random.default_rng(0).normal(0, 1.5, some.expression.shape).astype(np.float32)
    loss = (np.log2(gene_lengths(some.expression.columns) / 1000).clip(0) * 0.7).astype(np.float32)
    for fault, change in (
        ("noise of 1.5 log2 in every gene", noise),
        ("a loss of 0.7 log2 per doubling of length", -loss),
    ):
        spoilt = replace(some, expression=np.log2((np.exp2(some.expression) - 1) * np.exp2(change) + 1))
        marks = classify(spoilt, ["quality"], references.models).table["quality"]
        yield percentage(f"Marked by the quality check: {fault}", f"Simulated. {how}", marks != PASSED)
    real = [classify(references.tumours(name), ["quality"], references.models).table for name in references.platforms]
    marked = share(pd.concat(real)["quality"] == POOR_RNA)
    yield percentage(
        "Real tumours marked as poor RNA", "Every training cohort, by the shipped models", marked, lower_is_better=True
    )


REPORT = Report("Normal tissue and poor measurements", ("tissue", "quality"), validate)
