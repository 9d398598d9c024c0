"""Every method, in the order in which they run: a method may read the columns of those before it."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from core.methods.method import Column, Method

MODULES = (
    "tissue", "bcc", "pam50", "pam50_cohort", "gene_pairs", "ror", "markers", "cutoffs", "tnbc", "admixture",
    "purity", "recurrence_scores", "cm1", "ihc_signature", "sspbc", "quality",
)  # fmt: skip

FLAGS = Column("flags", "Flags", "Why a result is missing, or should be read with care.", detail=True)


def methods() -> tuple[Method, ...]:
    return tuple(method for method in _declared() if method.installed())


@cache
def _declared() -> tuple[Method, ...]:
    """Each module lists its records in METHODS."""
    names = [f"core.methods.{name}" for name in MODULES]
    return tuple(method for name in names if find_spec(name) for method in import_module(name).METHODS)


@cache
def result_columns() -> dict[str, Column]:
    return {column.name: column for method in _declared() for column in method.columns} | {FLAGS.name: FLAGS}
