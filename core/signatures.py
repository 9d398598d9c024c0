"""The user's own signatures as columns of the sample table. A signature is a weight for each of its genes."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from .cohort import Cohort
from .errors import InputError
from .findings import Finding, Severity, tabulate
from .ingest.findings import counted, some
from .methods.method import Column
from .result import Result
from .vocabulary.gene_names import MOST_LISTED, Resolved, approved_symbol, resolve
from .vocabulary.signature_text import Weights, checked, read_signature_file, read_weights

ADDED_HERE = "signatures"  # the setting that lists those which were added in a cohort
METHOD = "signatures"  # in the findings
LEAST_SHARE = 0.25  # of a signature's weight
CLASH = " (signature)"  # follows a name that another column has

Source = str | PathLike[str]
Signatures = Source | Iterable[Source] | Mapping[str, Weights | pd.Series | Iterable[str]]


@dataclass(frozen=True)
class Scored:
    values: pd.Series  # missing for a sample with too few of the genes
    found: Resolved
    share: float  # of the weight, in the genes that were found
    weights: Weights  # as they were used, with each gene once

    @property
    def balance(self) -> str:
        """As in "3 genes up and 1 down"."""
        up, down = (sum(sign * weight > 0 for weight in self.weights.values()) for sign in (1, -1))
        return f"{counted(up, 'gene')} up and {down:,} down"

    @property
    def as_read(self) -> str:
        """The balance, and the first genes of each side with their weights."""
        sides = (
            some((f"{gene} {weight:+.3g}" for gene, weight in self.weights.items() if sign * weight > 0), MOST_LISTED)
            for sign in (1, -1)
        )
        return f"{self.balance}: {'; '.join(filter(None, sides))}"

    @property
    def coverage(self) -> str:
        """As in "12 of its 14 genes"."""
        measured, listed = len(self.found.symbols), len(self.found.symbols) + len(self.found.absent)
        return f"{measured:,} of its {listed:,} genes"


def score_signatures(expression: pd.DataFrame, signatures: Mapping[str, Weights]) -> dict[str, Scored]:
    """Each signature's weighted mean of log2 expression: sum(weight x value) / sum(|weight|), over the measured genes.

    This is genefu's `sig.score` (Gendoo 2016). A sample's score does not depend on the other samples, except that an
    empty cell counts as the gene's mean. `expression` is samples x genes.
    """
    symbols = resolve((name for weights in signatures.values() for name in weights), expression.columns).symbols
    values = expression[list(dict.fromkeys(symbols.values()))].astype(float).dropna(axis=1, how="all")
    known, scored = values.notna(), {}
    filled = values if known.all(axis=None) else values.fillna(values.mean())
    for name, listed in signatures.items():
        weights = _each_gene_once(listed, symbols)
        found = Resolved(
            {gene: symbols[gene] for gene in weights if symbols.get(gene) in values},
            [gene for gene in weights if symbols.get(gene) not in values],
        )
        genes, used = list(found.symbols.values()), np.array([weights[gene] for gene in found.symbols], dtype=float)
        measured, whole = np.abs(used).sum(), sum(map(abs, weights.values()))
        enough = known[genes].to_numpy() @ np.abs(used) >= LEAST_SHARE * whole
        score = np.where(enough & (measured > 0), filled[genes].to_numpy() @ used / (measured or 1), np.nan)
        scored[name] = Scored(
            pd.Series(score.round(4), expression.index, name=name), found, measured / (whole or 1), weights
        )
    return scored


def _each_gene_once(weights: Weights, symbols: Mapping[str, str]) -> dict[str, float]:
    """Two names of one gene, such as HER2 and ERBB2, get the mean of their weights under the first."""
    names: dict[str, list[str]] = {}
    for name in weights:
        names.setdefault(symbols.get(name) or approved_symbol(name), []).append(name)
    return {same[0]: sum(weights[name] for name in same) / len(same) for same in names.values()}


def signature_columns(
    cohort: Cohort, signatures: Mapping[str, Weights], taken: Collection[str] = ()
) -> tuple[pd.DataFrame, tuple[Column, ...]]:
    """One column for each signature, in order, and how each is described. It is empty if too few genes are measured."""
    scored = _by_column(score_signatures(cohort.expression, signatures), taken)
    described = tuple(
        Column(name, name, f"Your signature: the weighted mean of {each.coverage}, as {cohort.scale}.")
        for name, each in scored.items()
    )
    return pd.DataFrame({name: each.values for name, each in scored.items()}, cohort.samples), described


def read_signatures(given: Signatures) -> dict[str, dict[str, float]]:
    """Signatures from one file or several, or from a mapping of names to genes ("ESR1", "-PGR") or to weights."""
    if isinstance(given, Mapping):
        return {str(name): _weights(str(name), genes) for name, genes in given.items()}
    signatures: dict[str, dict[str, float]] = {}
    for path in map(Path, [given] if isinstance(given, str | PathLike) else given):
        try:
            found = read_signature_file(path.read_bytes(), path.name)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from error
        if twice := [name for name in found if name in signatures]:
            raise InputError(f"{path.name}: another file has a signature named '{twice[0]}' too. Rename one of them.")
        signatures |= found
    return signatures


def with_signatures(result: Result, signatures: Mapping[str, Weights]) -> Result:
    """The result with a column for each signature before `flags`, and findings on its weights and lacking genes."""
    scored = _by_column(score_signatures(result.cohort.expression, signatures), result.table.columns)
    columns = pd.DataFrame({name: each.values.to_numpy() for name, each in scored.items()}, result.table.index)
    said = [
        (METHOD, Finding("signature-read", Severity.NOTE, f"{name} has {each.as_read}"))
        for name, each in scored.items()
    ]
    said += [(METHOD, _finding(name, each)) for name, each in scored.items() if each.found.absent]
    findings = tabulate(said, columns.index, np.ones(len(columns), dtype=bool))
    return replace(
        result,
        table=pd.concat([result.table.drop(columns="flags"), columns, result.table["flags"]], axis=1),
        findings=pd.concat([result.findings, findings], ignore_index=True),
    )


def _weights(name: str, genes: Weights | pd.Series | Iterable[str]) -> dict[str, float]:
    if isinstance(genes, Mapping | pd.Series):
        return checked([(str(gene), weight) for gene, weight in genes.items()], name)
    return read_weights(genes if isinstance(genes, str) else "\n".join(map(str, genes)), name)


def _by_column(scored: Mapping[str, Scored], taken: Collection[str]) -> dict[str, Scored]:
    """Under names that no other column has. An "@" starts the keys of the app's own variables."""
    columns: dict[str, Scored] = {}
    for name, each in scored.items():
        name = name.lstrip("@")
        while name in ("", "sample") or name in taken or name in columns:
            name += CLASH
        columns[name] = each
    return columns


def _finding(name: str, scored: Scored) -> Finding:
    absent = Resolved({}, scored.found.absent).notes[0].removesuffix(".")
    if scored.values.isna().all():
        return Finding("too-few-genes", Severity.WITHHELD, f"{name}: no score from {scored.coverage}. {absent}")
    return Finding("missing-genes", Severity.NOTE, f"{name} is scored on {scored.coverage}. {absent}")
