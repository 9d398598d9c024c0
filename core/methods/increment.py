"""Classify a cohort that has grown. A call that does not depend on the other samples is not made again."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import pandas as pd

from ..cohort import Cohort, Specimen, same_rows
from ..findings import flags, of_cohort
from ..models import Models
from ..result import Result
from .catalogue import ALL, chosen
from .method import Method, Output
from .runner import Progress, classify, no_progress
from .specimens import HOST_TISSUE, SPREAD

OF_THE_SERIES = ["run", "run_date", "superseded", "patient"]  # a new file fills these in for earlier samples too


@dataclass(frozen=True)
class Earlier:
    """The last results of all methods, by the same release and models."""

    cohort: Cohort
    table: pd.DataFrame
    findings: pd.DataFrame


def classify_grown(cohort: Cohort, earlier: Earlier, models: Models, progress: Progress = no_progress) -> Result:
    """What `classify` gives for all methods. Those that compare a sample with its cohort run on every sample."""
    unchanged = _unchanged(cohort, earlier.cohort)
    if len(unchanged) in (0, len(cohort.samples)):
        return classify(cohort, ALL, models, progress)
    methods = chosen(ALL, models)
    alone = [method for method in methods if not method.depends_on_cohort]
    added = classify(_only(cohort, cohort.samples.difference(unchanged, sort=False)), _keys(alone), models)
    reused = [method for method in alone if _can_be_joined(method, earlier, added)]
    tables = [earlier.table.loc[unchanged].dropna(axis=1, how="all"), added.table.dropna(axis=1, how="all")]
    joined = pd.concat(tables).reindex(index=cohort.samples, columns=added.table.columns)
    joined = joined.astype(added.table.dtypes[joined.isna().all()].to_dict())
    known = {method.key: Output(joined[[column.name for column in method.columns]]) for method in reused}
    result = classify(cohort, ALL, models, progress, known)

    before, new = earlier.findings, added.findings
    kept = pd.concat([before[before["sample"].isin(unchanged)], new])
    findings = pd.concat([kept[kept["method"].isin(known)], result.findings])
    places = {key: place for place, key in enumerate(_keys(methods))}
    findings = findings.sort_values("method", key=lambda keys: keys.map(places), kind="stable", ignore_index=True)
    return replace(result, table=result.table.assign(flags=flags(findings, cohort.samples)), findings=findings)


def _unchanged(cohort: Cohort, earlier: Cohort) -> pd.Index:
    """The samples of which a method would be given just what it was given before."""
    is_alike = (cohort.scale, cohort.units, cohort.specimen) == (earlier.scale, earlier.units, earlier.specimen)
    stands_alone = cohort.scale.within_sample and cohort.specimen is Specimen.TISSUE
    if not (is_alike and stands_alone and cohort.expression.columns.equals(earlier.expression.columns)):
        return cohort.samples[:0]
    samples = same_rows(earlier.expression, cohort.expression)
    then, now = (_besides_expression(each).loc[samples] for each in (earlier, cohort))
    then, now = then.align(now, axis=1)
    return samples[((then == now) | (then.isna() & now.isna())).all(axis=1)]


def _besides_expression(cohort: Cohort) -> pd.DataFrame:
    measures = {"depth": cohort.depth, "background": cohort.background}
    return cohort.clinical.drop(columns=OF_THE_SERIES, errors="ignore").assign(**measures).astype(object)


def _can_be_joined(method: Method, earlier: Earlier, added: Result) -> bool:
    """What is said of a cohort holds for two together only if it was said of each.

    Who gets no risk is decided from the whole sheet and the tissue check's findings, so the runner must see those.
    """
    own = [findings[findings["method"] == method.key] for findings in (earlier.findings, added.findings)]
    then, now = map(of_cohort, own)
    has_columns = all(column.name in earlier.table for column in method.columns)
    return (
        has_columns
        and not any(each["code"].isin((HOST_TISSUE, SPREAD)).any() for each in own)
        and list(then["text"]) == list(now["text"])
        and not now["text"].str.contains(r"\d of \d.* samples").any()
    )


def _only(cohort: Cohort, samples: pd.Index) -> Cohort:
    parts = {each.name: getattr(cohort, each.name) for each in fields(cohort)}
    by_sample = {name: part for name, part in parts.items() if isinstance(part, pd.DataFrame | pd.Series)}
    return replace(cohort, **{name: part[part.index.isin(samples)] for name, part in by_sample.items()})


def _keys(methods: Sequence[Method]) -> list[str]:
    return [method.key for method in methods]
