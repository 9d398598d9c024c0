"""Every method, in the order in which they run: a method may read the columns of those before it."""

from functools import cache

from subtype_explorer.methods import (
    admixture,
    bcc,
    cm1,
    cutoffs,
    gene_pairs,
    ihc_signature,
    markers,
    pam50,
    pam50_cohort,
    purity,
    quality,
    recurrence_scores,
    ror,
    sspbc,
    tissue,
    tnbc,
)  # fmt: skip
from subtype_explorer.methods.method import Column, Method

MODULES = (
    tissue, bcc, pam50, pam50_cohort, gene_pairs, ror, markers, cutoffs, tnbc, admixture, purity, recurrence_scores,
    cm1, ihc_signature, sspbc, quality,
)  # fmt: skip
DECLARED = tuple(method for module in MODULES for method in module.METHODS)
FLAGS = Column("flags", "Flags", "Why a result is missing, or should be read with care.", detail=True)


def methods() -> tuple[Method, ...]:
    return tuple(method for method in DECLARED if method.installed())


@cache
def result_columns() -> dict[str, Column]:
    return {column.name: column for method in DECLARED for column in method.columns} | {FLAGS.name: FLAGS}
