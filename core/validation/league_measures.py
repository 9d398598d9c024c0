"""Measure the league table, and keep it beside the models. Nothing is trained."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ..analysis.groups.comparisons import SIGNIFICANT
from ..analysis.outcomes.biomarker import added_value
from ..analysis.outcomes.survival import follow_up
from ..cohort import Cohort
from ..errors import Unavailable
from ..methods.catalogue import methods
from ..methods.method import Column, Correction, Method, Role
from ..methods.peers import METHODS as PEERS
from ..methods.runner import classify
from ..training.cohorts import METABRIC, NEOADJUVANT, NKI, PIPELINES, TCGA, described
from ..training.mixtures import matched_mixtures
from ..training.references import References, subset
from .cohort_limits import with_pathology
from .league import TRAINED_ON, TWO_PIPELINES, Cell, League, Row, Table, write_league
from .measure import Measure, Report

CALLS = (Role.SCHEME, Role.SUBTYPE, Role.CONSENSUS, Role.TAXONOMY)
SCORES = (Role.RISK, Role.SIGNATURE, Role.MICROENVIRONMENT)
MAIN_SCORE = {"modules": "module_aurka"}  # elsewhere it is a method's first
PUBLISHED = {"pam50_cohort", "score_21_gene", "score_70_gene", *(method.key for method in PEERS)}
DEFAULTS = {"Subtypes": ("bcc", "pam50"), "Scores": ("ror_genomic",)}
OWN_CHECKS = ("small-cohort", "skewed-cohort", "small-group")
FIFTHS = 5
MOST = 0.75  # a figure needs a result for this share of the tumours
LACKING, WITHHELD = Cell("–"), Cell("Withheld")


@dataclass(frozen=True)
class Run:
    """A result without its matrix."""

    table: pd.DataFrame
    findings: pd.DataFrame


@dataclass(frozen=True)
class Entrant:
    method: Method
    column: Column

    def of(self, result: Run) -> pd.Series:
        return result.table[self.column.name]

    def why_not(self, result: Run) -> Cell:
        own = result.findings[result.findings["method"] == self.method.key]
        return WITHHELD if own["code"].isin(OWN_CHECKS).any() else LACKING


@dataclass(frozen=True)
class Trial:
    """One or two columns of the table."""

    headings: tuple[str, ...]
    cohort: str
    measure: Callable[[Entrant], Sequence[Cell]]
    margin: float  # a smaller lead is within chance


def validate(references: References) -> list[Measure]:
    write_league(references.models, measure_league(references))
    return []


def measure_league(references: References) -> League:
    entrants = _entrants(references)
    trials = _trials(references, list({entrant.method.key for group in entrants.values() for entrant in group}))
    tables = [Table(title, [_row(references, each, trials) for each in group]) for title, group in entrants.items()]
    header = [heading for trial in trials for heading in trial.headings]
    margins = [trial.margin for trial in trials for _ in trial.headings]
    verdicts = [verdict for table in tables for verdict in _verdicts(table, header, margins)]
    return League(references.models.version, header, tables, verdicts)


def _entrants(references: References) -> dict[str, list[Entrant]]:
    calls, scores = [], []
    for method in sorted(methods(references.models), key=lambda method: method.key in PUBLISHED):
        listed = [column for column in method.columns if not column.detail]
        calls += [Entrant(method, column) for column in listed if column.role in CALLS and column.levels]
        numbers = [column for column in listed if column.role in SCORES and not column.levels]
        main = [column for column in numbers if column.name == MAIN_SCORE.get(method.key, column.name)]
        scores += [Entrant(method, column) for column in main[:1]]
    return {"Subtypes": calls, "Scores": scores}


def _trials(references: References, keys: list[str]) -> list[Trial]:
    def run(cohort: Cohort) -> Run:
        result = classify(cohort, keys, references.models)
        return Run(result.table, result.findings)

    tcga = with_pathology(references, TCGA)
    whole = run(tcga)
    pipelines = [with_pathology(references, name) for name in PIPELINES]
    common = sorted(set.intersection(*(set(cohort.samples) for cohort in pipelines)))
    in_each = [run(subset(cohort, cohort.samples.get_indexer(common))) for cohort in pipelines]
    er_positive = run(subset(tcga, (tcga.clinical["er"] == "Positive").to_numpy()))

    mixed = matched_mixtures(references, 0.25).expression
    among_the_rest = pd.concat([mixed, tcga.expression.drop(mixed.index)]).loc[tcga.samples]
    with_normal = run(replace(tcga, expression=among_the_rest))
    fifth = np.random.default_rng(0).permutation(tcga.expression.shape[1]) % FIFTHS
    thinned = [run(replace(tcga, expression=tcga.expression.loc[:, fifth != part])) for part in range(FIFTHS)]

    trials = [
        Trial(("Three pipelines",), TCGA, partial(_across_pipelines, whole, in_each), 0.02),
        Trial(("ER-positive only",), TCGA, partial(_kept, whole, [er_positive], tcga.samples), 0.02),
        Trial(("25% normal tissue",), TCGA, partial(_kept, whole, [with_normal], mixed.index), 0.05),
        Trial(("A fifth of genes missing",), TCGA, partial(_kept, whole, thinned, tcga.samples), 0.02),
    ]
    for name, title, endpoint, margin in ((METABRIC, "METABRIC", "rfs", 0.01), (NKI, "NKI", "dmfs", 0.04)):
        cohort = _as_uploaded(references, name)
        prognosis = partial(_prognosis, run(cohort), cohort.clinical, endpoint)
        trials.append(Trial((f"{title} C", f"{title} adds"), name, prognosis, margin))
    cohort = _as_uploaded(references, NEOADJUVANT)
    pcr = cohort.clinical["pcr"].dropna() == "Yes"
    return [*trials, Trial(("pCR AUC",), NEOADJUVANT, partial(_response, run(cohort), pcr), 0.04)]


def _as_uploaded(references: References, name: str) -> Cohort:
    known = described(name)
    return references.read(known.expression, *(known.portal_sheets or [known.clinical]), units=known.units)


def _row(references: References, entrant: Entrant, trials: list[Trial]) -> Row:
    learnt_from, cells = _learnt_from(references, entrant.method), []
    for trial in trials:
        mark = TRAINED_ON if trial.cohort in learnt_from else ""
        cells += [
            cell if cell.value is None else replace(cell, text=cell.text + mark) for cell in trial.measure(entrant)
        ]
    column = entrant.column
    competes = column.role in (Role.SCHEME, Role.SUBTYPE, Role.CONSENSUS, Role.RISK)
    return Row(column.name, column.label, entrant.method.key not in PUBLISHED, competes, cells)


def _learnt_from(references: References, method: Method) -> set[str]:
    """The studies behind a method's own model, and behind the profile that it reads."""
    manifest = references.models.manifest
    names = [method.key, *(["pam50"] if method.correction is Correction.PROFILE else [])]
    names += ["recurrence_scores"] if method.correction is Correction.BRIDGE else []
    names += method.requires if method.columns[0].role is Role.CONSENSUS else ()
    return {described(key).patients_of or key for name in names if name in manifest for key in manifest[name].cohorts}


def _calls(entrant: Entrant, whole: Run, result: Run) -> pd.Series:
    """A score is called by the third of unchanged TCGA in which it lies."""
    values = entrant.of(result)
    if entrant.column.levels:
        return values
    known = entrant.of(whole).dropna().astype(float)
    cuts = np.quantile(known, [1 / 3, 2 / 3]) if len(known) else np.empty(0)
    return pd.Series(np.digitize(values.astype(float), cuts), values.index).where(values.notna())


def _share(same: pd.Series, mark: str = "") -> list[Cell]:
    return [Cell(f"{same.mean():.0%}{mark}", round(float(same.mean()), 2))]


def _across_pipelines(whole: Run, in_each: list[Run], entrant: Entrant) -> list[Cell]:
    calls = pd.concat([_calls(entrant, whole, result) for result in in_each], axis=1, ignore_index=True)
    calls = calls.loc[:, calls.notna().mean() >= MOST].dropna()
    if calls.shape[1] < 2:
        return [entrant.why_not(in_each[0])]
    return _share(calls.nunique(axis=1) == 1, TWO_PIPELINES if calls.shape[1] < len(in_each) else "")


def _kept(whole: Run, changed: list[Run], samples: pd.Index, entrant: Entrant) -> list[Cell]:
    after = pd.concat([_calls(entrant, whole, result) for result in changed])
    after = after[after.index.isin(samples)]
    before = _calls(entrant, whole, whole)[after.index]
    both = before.notna().to_numpy() & after.notna().to_numpy()
    return _share(after[both] == before[both]) if both.mean() > 1 / FIFTHS else [entrant.why_not(changed[0])]


def _clinical_variables(clinical: pd.DataFrame) -> dict[str, pd.Series]:
    size = np.log(clinical["size_mm"].where(clinical["size_mm"] > 0))
    return {"Age": clinical["age"], "Size": size, "Grade": clinical["grade"], "Nodes": clinical["node_group"]}


def _prognosis(result: Run, clinical: pd.DataFrame, endpoint: str, entrant: Entrant) -> list[Cell]:
    values = entrant.of(result)
    if values.notna().mean() < MOST:
        return [entrant.why_not(result)] * 2
    try:
        added = added_value(follow_up(clinical, endpoint), "Method", values, _clinical_variables(clinical))
    except Unavailable:  # its classes are too small to compare
        return [LACKING] * 2
    alone, adds = round(float(added.marker.value), 3), round(float(added.both.value - added.clinical.value), 3) + 0.0
    return [Cell(f"{alone:.3f}", alone), Cell(f"{adds:+.3f}{'*' if added.test.p < SIGNIFICANT else ''}", adds)]


def _response(result: Run, pcr: pd.Series, entrant: Entrant) -> list[Cell]:
    """Classes are ranked by their own rates, and a score may point either way."""
    values = entrant.of(result)[pcr.index].dropna()
    if len(values) < MOST * len(pcr):
        return [entrant.why_not(result)]
    pcr = pcr[values.index]
    auc = roc_auc_score(pcr, pcr.groupby(values).transform("mean") if entrant.column.levels else values.astype(float))
    return [Cell(f"{max(auc, 1 - auc):.3f}", round(float(max(auc, 1 - auc)), 3))]


def _verdicts(table: Table, header: list[str], margins: list[float]) -> list[str]:
    """For each of our defaults, the columns in which published methods lead it by more than chance."""
    verdicts, rivals = [], [row for row in table.rows if row.competes and not row.ours]
    for default in (row for row in table.rows if row.column in DEFAULTS[table.title]):
        leads = []
        for place, (heading, margin) in enumerate(zip(header, margins, strict=True)):
            own = default.cells[place].value
            values = {row.label: value for row in rivals if (value := row.cells[place].value) is not None}
            ahead = {label: value for label, value in values.items() if own is None or round(value - own, 3) > margin}
            if ahead:
                best = max(ahead, key=ahead.__getitem__)
                others = {1: "", 2: " and one other"}.get(len(ahead), f" and {len(ahead) - 1} others")
                leads.append(f"'{heading}' by {best}{others}")
        verdicts.append(
            f"Our {default.label} is beaten in {'; in '.join(leads)}."
            if leads
            else f"No published method beats our {default.label} by more than chance in any column."
        )
    return verdicts


REPORT = Report("League table", (), validate)
