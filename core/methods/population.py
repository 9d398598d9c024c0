"""Run a method that centres genes on the cohort, or withhold it where the cohort would mislead it.

The cohort stands in for the population that the method was trained on. One that is small, or chosen by receptors or by
proliferation, has its centre elsewhere, and the calls go wrong without any sign of it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..findings import Finding, Severity
from ..models import Models
from ..profile.centroids import P11
from ..profile.features import row_means
from .centring import z_scored
from .cutoffs import her2_status
from .inputs import Inputs
from .method import (
    ANY_SHARE,
    ER_POSITIVE,
    FIELD_NAMES,
    HER2_POSITIVE,
    NOT_BREAST,
    PROLIFERATIVE,
    Demands,
    Method,
    Needs,
    Output,
    in_words,
)
from .tissue import NORMAL

MOSTLY = 0.8  # a make-up is judged once it is known for this share of the tumours
FEWEST_TO_JUDGE = 20  # ER+/HER2- tumours, for their proliferation
# ER predicted from centred values leans towards a mix: one group alone comes out as up to 30%, or from 80%, positive.
SURELY_MIXED = (0.35, 0.79)
FIELD_OF = {ER_POSITIVE: "er", HER2_POSITIVE: "her2"}
ESR1_TARGETS = ("BCL2", "MAPT", "NAT1", "PGR", "SLC39A6")


@dataclass(frozen=True)
class Population:
    """One value for each sample. A status is 1, 0 or NaN; ER and HER2 are pathology's, or else predicted from RNA."""

    reference: np.ndarray  # whether it helps to set the centre
    normal: np.ndarray
    er: np.ndarray
    her2: np.ndarray
    ki67: np.ndarray
    grade: np.ndarray
    predicted: dict[str, np.ndarray]  # by field, where the status is not pathology's

    @property
    def luminal(self) -> np.ndarray:
        """The tumours that may proliferate fast or slowly. Nearly all the others are fast."""
        return (self.er == 1) & (self.her2 != 1)


class Unsuited(Exception):
    """The method is withheld for the whole cohort. Methods with the same demand give the same text, shown once."""

    def __init__(self, code: str, demand: str, found: str) -> None:
        self.finding = Finding(code, Severity.WITHHELD, f"Methods that need {demand} are withheld: {found}")


@dataclass(frozen=True)
class OnCohort:
    """The `run` of such a method. `compute` gets samples x its genes, and is called only if the demands are met."""

    compute: Callable[[np.ndarray, Population, Models], Output]
    demands: Demands
    genes: Callable[[Models], Sequence[str]]
    min_coverage: float
    columns: list[str]
    beside: Callable[[Inputs], Output] | None = None  # its other columns, which each sample gets alone

    def __call__(self, inputs: Inputs) -> Output:
        values = gene_values(inputs.cohort, self.genes(inputs.models))
        population = self.population(inputs, values)
        try:
            remarks = _judge(self.demands, population, inputs.cohort)
            output = self.compute(values, population, inputs.models)
            table, findings = output.table, [*remarks, *output.findings]
            if not output.findings:
                flat = "No result from centring on the cohort: the genes that it needs are missing or do not vary"
                findings.append(Finding("no-variation", Severity.WITHHELD, flat, table.isna().all(axis=1).to_numpy()))
        except Unsuited as unsuited:
            table, findings = pd.DataFrame(np.nan, range(len(values)), self.columns), [unsuited.finding]
        if self.beside:
            other = self.beside(inputs)
            table = table.assign(**{name: column.to_numpy() for name, column in other.table.items()})
            findings += other.findings
        return Output(table.set_axis(inputs.cohort.samples), findings)

    def population(self, inputs: Inputs, values: np.ndarray) -> Population:
        everyone = inputs.once(_population)
        reference = everyone.reference & ((~np.isnan(values)).mean(axis=1) >= self.min_coverage)
        if (reference & everyone.normal).sum() > self.demands.normal * reference.sum():
            reference &= ~everyone.normal
        return replace(everyone, reference=reference)


def on_cohort(
    compute: Callable[[np.ndarray, Population, Models], Output],
    demands: Demands,
    beside: Callable[[Inputs], Output] | None = None,
    **fields: Any,
) -> Method:
    """Declare a method that centres on the cohort. `fields` are the other fields of its `Method`."""
    names = [column.name for column in fields["columns"]]
    return Method(
        run=OnCohort(compute, demands, fields["genes"], fields["min_coverage"], names, beside),
        demands=demands,
        depends_on_cohort=True,
        requires=("markers",),
        needs=Needs.ANY_SCALE,
        provided=f"if the cohort has {demands}",
        **fields,
    )


def gene_values(cohort: Cohort, genes: Sequence[str]) -> np.ndarray:
    """Samples x these genes. Rounding undoes float32 storage, which would break the ties that R sees."""
    values = cohort.values(genes)
    return values.round(5, out=values)


def require_groups(sizes: Sequence[int], fewest: int, groups: str) -> None:
    if min(sizes) < fewest:
        found = " and ".join(f"{size:,}" for size in sizes)
        raise Unsuited("small-group", f"{fewest} each of {groups} tumours", f"there are {found}")


def _population(inputs: Inputs) -> Population:
    clinical = inputs.cohort.clinical.reindex(columns=["er", "grade"])
    earlier = inputs.earlier.reindex(columns=["tissue", "rna_er", "rna_her2", "rna_ki67"])
    reported = {"er": _status(clinical["er"]), "her2": her2_status(inputs.cohort.clinical).to_numpy(float)}
    known = {field: np.where(np.isnan(own), _status(earlier[f"rna_{field}"]), own) for field, own in reported.items()}
    return Population(
        reference=(earlier["tissue"] != NOT_BREAST).to_numpy(),
        normal=(earlier["tissue"] == NORMAL).to_numpy(),
        er=known["er"],
        her2=known["her2"],
        ki67=_status(earlier["rna_ki67"]),
        grade=pd.to_numeric(clinical["grade"], errors="coerce").to_numpy(float),
        predicted={field: np.isnan(own) & ~np.isnan(known[field]) for field, own in reported.items()},
    )


def _status(labels: pd.Series) -> np.ndarray:
    return np.select([labels.isin(["Positive", "High"]), labels.isin(["Negative", "Low"])], [1.0, 0.0], np.nan)


def _judge(demands: Demands, population: Population, cohort: Cohort) -> list[Finding]:
    """Raise `Unsuited`, or return what a reader should know of how the cohort was used."""
    reference = population.reference
    if (count := reference.sum()) < demands.tumours:
        found = "there is 1" if count == 1 else f"there are {count}"
        raise Unsuited("small-cohort", f"at least {demands.tumours} tumours to centre on", found)
    statuses = {ER_POSITIVE: population.er[reference], HER2_POSITIVE: population.her2[reference]}
    if len(ki67 := population.ki67[reference & population.luminal]) >= FEWEST_TO_JUDGE:
        statuses[PROLIFERATIVE] = ki67
    shares = {words: np.nanmean(status) for words, status in statuses.items() if _mostly(~np.isnan(status))}
    for words, (least, most) in demands.make_up.items():
        if words in shares and not least <= round(shares[words], 2) <= most:
            demand = f"a cohort with {in_words((least, most))} {words} tumours"
            predicted = population.predicted.get(FIELD_OF.get(words, ""), np.zeros_like(reference))[reference].any()
            source = ", counting the status predicted from RNA where pathology has none" if predicted else ""
            source = ", by Ki67 predicted from RNA" if words == PROLIFERATIVE else source
            raise Unsuited("skewed-cohort", demand, f"this one has {shares[words]:.0%}{source}")

    remarks = []
    by_pathology = _mostly((~np.isnan(population.er) & ~population.predicted["er"])[reference])
    least, most = ANY_SHARE if cohort.scale.within_sample else SURELY_MIXED
    judged = by_pathology or least <= shares.get(ER_POSITIVE, np.nan) <= most
    if (demands.er_positive != ANY_SHARE or "er" in demands.pathology) and not judged:
        remarks += _require_a_mix(cohort, reference)
    for field, predicted in population.predicted.items():
        if field in demands.pathology and predicted.any():
            name = FIELD_NAMES[field]
            text = f"Methods that group by {name} use the status predicted from RNA for the {predicted.sum():,} of "
            text += f"{len(predicted):,} samples that lack pathology's"
            remarks.append(Finding(f"predicted-{field}", Severity.NOTE, text))
    return remarks


def _mostly(known: np.ndarray) -> bool:
    return bool(known.sum() >= MOSTLY * len(known))


def _require_a_mix(cohort: Cohort, reference: np.ndarray) -> list[Finding]:
    """Z-scores hide the level of ESR1, but not how it varies.

    Among ER-positive tumours alone it neither follows its targets closely nor opposes proliferation; among ER-negative
    ones alone it has a long upper tail.
    """
    esr1, targets, growth = (
        pd.Series(row_means(z_scored(gene_values(cohort, genes), reference)[reference]))
        for genes in (("ESR1",), ESR1_TARGETS, P11)
    )
    if any(scores.count() < 3 for scores in (esr1, targets, growth)):
        text = "Without ER status, the make-up of the cohort was not checked: centring assumes an unselected one"
        return [Finding("unchecked-cohort", Severity.NOTE, text)]
    if esr1.corr(targets) > 0.72 and esr1.corr(growth) < -0.15 and esr1.skew() < 0.5:
        return []
    raise Unsuited("skewed-cohort", "both ER-positive and ER-negative tumours", "these look alike")
