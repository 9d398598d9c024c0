"""The dashboard's figures, from DataFrames and Series that are indexed by sample. Each is a Plotly figure.

    se.plots.crosstab(result.table["bcc"], result.table["pam50"]).show()

A Series that is named as a result column or a clinical field gets that column's label, class order and colours.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson
import pandas as pd
from plotly import graph_objects

from . import stats
from .core.analysis import arguments as read
from .core.analysis.explore.reference_map import reference_map
from .core.analysis.outcomes.regression import Model
from .core.errors import InputError, Unavailable
from .core.figures import counts, points
from .core.figures.base import Links, colours
from .core.figures.forest import forest as forest_figure
from .core.figures.heatmap import expression_heatmap
from .core.figures.histograms import histograms as stacked_histograms
from .core.figures.reference import on_reference_map
from .core.figures.response import rate_bars, roc_curves
from .core.figures.sankey import sankey as ribbons
from .core.figures.shares import share_bars
from .core.figures.survival import survival_curves
from .core.figures.text import as_text, to_json
from .core.figures.volcano import volcano as volcano_figure
from .core.methods.catalogue import result_columns
from .core.methods.method import Column
from .core.result import Result
from .core.vocabulary.fields import CLINICAL_COLUMNS
from .core.vocabulary.schemes import display_name

__all__ = [
    "Figure", "boxes", "crosstab", "forest", "heatmap", "histograms", "kaplan_meier", "reference", "response_rates",
    "roc", "sankey", "scatter", "shares", "stacked_bars", "volcano",
]  # fmt: skip

PRIVATE = {"showSendToCloud": False, "displaylogo": False}  # that button would upload patients' data


class Figure(graph_objects.Figure):
    """A Plotly figure that is shown and saved without the button that sends it to Plotly's cloud."""

    def show(self, *args: Any, **kwargs: Any) -> None:
        super().show(*args, **_privately(kwargs))

    def to_html(self, *args: Any, **kwargs: Any) -> str:
        return super().to_html(*args, **_privately(kwargs))

    def write_html(self, *args: Any, **kwargs: Any) -> None:
        super().write_html(*args, **_privately(kwargs))

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return super()._repr_mimebundle_(*args, **_privately(kwargs))

    def _ipython_display_(self) -> None:
        self.show()


def scatter(x: pd.Series, y: pd.Series, colour: pd.Series | None = None) -> Figure:
    """How do two numbers go together? Each sample is a point. For a UMAP, pass its two columns.

    Parameters:
        x: A number for each sample.
        y: Another.
        colour: Classes or a number, by which the points are coloured.

    Returns:
        The figure.

    Example:
        >>> cohort = se.example()
        >>> figure = se.plots.scatter(cohort.expression["ESR1"], cohort.expression["ERBB2"], cohort.clinical["er"])
    """
    x = _known(read.numbers(x, "x"))
    y = read.numbers(y, "y", x.index)
    if colour is not None:
        colour = read.variable(colour, "colour", x.index)
        colour = colour if pd.api.types.is_numeric_dtype(colour) else _as_shown(colour)
    traces = points.coloured_points(x, y, colour, _label(colour), LINKS)
    return _plotly(points.scatter(traces, _label(x), _label(y), dragmode="zoom"))


def reference(result: Result, scheme: str = "bcc") -> Figure:
    """Where do the samples lie among the reference tumours?

    Parameters:
        result: What `se.classify` returned.
        scheme: The subtypes that colour the reference tumours, "bcc" or "pam50".

    Returns:
        The figure.

    Example:
        >>> figure = se.plots.reference(se.classify(se.example()))
    """
    known = reference_map(read.instance(result, "result", Result, "what se.classify returns").models)
    if scheme not in known:
        raise InputError(f"The reference tumours have no '{scheme}'. Pass scheme='bcc' or scheme='pam50'.")
    return _plotly(on_reference_map(result.places.dropna(), known, _classes(known[scheme], "scheme")))


def crosstab(rows: pd.Series, columns: pd.Series) -> Figure:
    """How do two labellings overlap? Each count is shaded by its share of the row.

    Parameters:
        rows: Each sample's class in one labelling.
        columns: Its class in the other.

    Returns:
        The figure.

    Example:
        >>> table = se.classify(se.example()).table
        >>> figure = se.plots.crosstab(table["bcc"], table["pam50"])
    """
    rows = _known(_classes(rows, "rows"))
    return _plotly(counts.crosstab(rows, _classes(columns, "columns", rows.index), _label(rows), _label(columns)))


def stacked_bars(groups: pd.Series, parts: pd.Series) -> Figure:
    """What is each group made of?

    Parameters:
        groups: Each sample's group, which gets a bar.
        parts: Each sample's class, which gets a share of that bar.

    Returns:
        The figure.

    Example:
        >>> clinical = se.example().clinical
        >>> figure = se.plots.stacked_bars(clinical["stage"], clinical["er"])
    """
    groups = _known(_classes(groups, "groups"))
    return _plotly(counts.stacked_bars(groups, _classes(parts, "parts", groups.index), _label(groups), LINKS))


def sankey(left: pd.Series, right: pd.Series) -> Figure:
    """Where do the samples of each class of one labelling go in another?

    Parameters:
        left: Each sample's class in one labelling.
        right: Its class in the other.

    Returns:
        The figure.

    Example:
        >>> table = se.classify(se.example()).table
        >>> figure = se.plots.sankey(table["pam50"], table["bcc"])
    """
    left = _known(_classes(left, "left"))
    return _plotly(ribbons(left, _classes(right, "right", left.index), _label(left), _label(right), LINKS))


def boxes(values: pd.Series, groups: pd.Series) -> Figure:
    """How does a number differ between groups? Each gets its median, quartiles and Tukey's whiskers, over its samples.

    Parameters:
        values: A number for each sample.
        groups: Each sample's group.

    Returns:
        The figure.

    Example:
        >>> cohort = se.example()
        >>> figure = se.plots.boxes(cohort.expression["ESR1"], cohort.clinical["er"])
    """
    values = _known(read.numbers(values, "values"))
    groups = _classes(groups, "groups", values.index)
    return _plotly(points.boxes(values, groups, _label(values), LINKS, dragmode="zoom"))


def histograms(values: pd.DataFrame | pd.Series, title: str = "", bins: int = 50) -> Figure:
    """How is each of some numbers spread? They share one axis.

    Parameters:
        values: A column for each histogram.
        title: The title of the axis.
        bins: The number of bars.

    Returns:
        The figure.

    Example:
        >>> figure = se.plots.histograms(se.example().expression[["ESR1", "ERBB2"]], "log2 TPM")
    """
    table, bins = _numbers(values, "values"), int(read.within(bins, "bins", 1))
    low, high = float(np.nanmin(table)), float(np.nanmax(table))
    span, titles = (low, high if high > low else low + 1), {name: _label(table[name]) for name in table}
    return _plotly(stacked_histograms(table, colours(list(table)), title, span, bins, titles, dragmode="zoom"))


def heatmap(expression: pd.DataFrame, groups: pd.Series | pd.DataFrame) -> Figure:
    """Which genes are high in which samples? They are drawn as z-scores.

    Parameters:
        expression: Samples x the genes to draw.
        groups: Classes, each column of which gets a strip above the map. The first sorts the samples.

    Returns:
        The figure.

    Example:
        >>> cohort = se.example()
        >>> figure = se.plots.heatmap(cohort.expression[["ESR1", "PGR", "ERBB2", "KRT5"]], cohort.clinical["er"])
    """
    expression = _numbers(expression, "expression")
    labellings = [each for _, each in groups.items()] if isinstance(groups, pd.DataFrame) else [groups]
    classes = [_classes(each, "groups", expression.index) for each in labellings]
    return _plotly(expression_heatmap(expression, {_label(each) or "Group": each for each in classes}, LINKS))


def volcano(genes: pd.DataFrame, least_change: float = 1, title: str = "log2 fold change") -> Figure:
    """Which genes changed both much and surely?

    Parameters:
        genes: What `stats.differential_expression` returned: `log2_fold_change` and `fdr`, by gene.
        least_change: The log2 fold change from which a significant gene is coloured.
        title: The title of the horizontal axis.

    Returns:
        The figure.

    Example:
        >>> cohort = se.example()
        >>> figure = se.plots.volcano(se.stats.differential_expression(cohort, cohort.clinical["er"], "Positive"))
    """
    tested = read.number_columns(genes, "genes", ["log2_fold_change", "fdr"]).rename(index=str)
    tested = tested.sort_index().sort_values("fdr", kind="stable")
    return _plotly(volcano_figure(tested, read.within(least_change, "least_change", 0), title))


def shares(calls: pd.Series) -> Figure:
    """How common is each class? Whiskers are 95% Wilson intervals.

    Parameters:
        calls: Each sample's class.

    Returns:
        The figure.

    Example:
        >>> figure = se.plots.shares(se.classify(se.example()).table["bcc"])
    """
    classes = _classes(calls, "calls")
    return _plotly(share_bars(stats.subtype_shares(classes), LINKS.colours(classes)))


def kaplan_meier(
    clinical: pd.DataFrame, groups: pd.Series | None = None, endpoint: str | None = None, intervals: bool | None = None
) -> Figure:
    """How does each group fare? The curves come with their numbers at risk and the log-rank test.

    Parameters:
        clinical: A clinical table, as `stats.follow_up` takes it.
        groups: Each sample's group. By default, all are in one.
        endpoint: Such as "os", "rfs" or "pfi". By default, the first that the table has.
        intervals: Whether to draw 95% bands. By default, for one or two groups.

    Returns:
        The figure.

    Example:
        >>> clinical = se.example().clinical
        >>> figure = se.plots.kaplan_meier(clinical, clinical["er"], "pfi")
    """
    samples = read.table(clinical, "clinical").index
    classes = None if groups is None else _classes(groups, "groups", samples)
    followed = stats.follow_up(clinical, endpoint, classes)
    curves = stats.curves(followed)
    drawn = survival_curves(
        curves,
        None if classes is None else LINKS.colours(classes),
        y_title=followed.endpoint,
        intervals=intervals,
        legend_title=_label(groups),
        remark=stats.log_rank(followed).headline if len(curves) > 1 else "",
    )
    return _plotly(drawn)


def forest(model: Model) -> Figure:
    """What are a model's ratios? Each comes with its interval and p-value.

    Parameters:
        model: What `stats.cox` or `stats.logistic` returned.

    Returns:
        The figure.

    Example:
        >>> clinical = se.example().clinical
        >>> figure = se.plots.forest(se.stats.cox(se.stats.follow_up(clinical, "pfi"), clinical[["er", "age"]]))
    """
    model = read.instance(model, "model", Model, "what stats.cox or stats.logistic returns")
    return _plotly(forest_figure(model.terms, ratio=model.RATIO))


def response_rates(clinical: pd.DataFrame, groups: pd.Series, outcome: str = "pcr") -> Figure:
    """What share of each group responded? Whiskers are 95% Wilson intervals.

    Parameters:
        clinical: A clinical table, as `stats.responses` takes it.
        groups: Each sample's group.
        outcome: The name of a column with two classes, one of which reads as yes.

    Returns:
        The figure.

    Example:
        >>> clinical = se.example().clinical.query("pr in ['Positive', 'Negative']")
        >>> figure = se.plots.response_rates(clinical, clinical["stage"], "pr")
    """
    classes = _classes(groups, "groups", read.table(clinical, "clinical").index)
    outcome = read.spelt_as(outcome, clinical.columns)
    rates = stats.response_rates(stats.responses(clinical, outcome, classes))
    return _plotly(rate_bars(rates, _label(clinical[outcome]), _label(groups), LINKS.colours(classes)))


def roc(scores: pd.Series | pd.DataFrame, event: pd.Series) -> Figure:
    """How well does each score foretell an outcome? The legend gives each curve's AUC.

    Parameters:
        scores: A column for each curve.
        event: Whether each patient had the outcome: true or false, 1 or 0, or Yes or No.

    Returns:
        The figure.

    Example:
        >>> cohort = se.example()
        >>> positive = cohort.clinical["er"].dropna() == "Positive"
        >>> figure = se.plots.roc(cohort.expression[["ESR1", "PGR"]], positive)
    """
    curves = {}
    for _, score in _numbers(scores, "scores").items():
        curve = stats.roc(score, event)
        area = abs(np.trapezoid(curve["sensitivity"], curve["specificity"]))
        curves[f"{_label(score)}, AUC {area:.2f}"] = curve
    return _plotly(roc_curves(curves))


def _column(values: pd.Series) -> Column:
    name = "" if values.name is None else str(values.name)
    return result_columns().get(name) or CLINICAL_COLUMNS.get(name) or Column(name, name, "")


def _label(values: pd.Series | None) -> str:
    return "" if values is None else _column(values).label


def _declared(values: pd.Series) -> list[str]:
    return [display_name(str(values.name), level) for level in _column(values).levels]


def _classes(given: Any, name: str, samples: pd.Index | None = None) -> pd.Series:
    return _as_shown(read.classes(given, name, samples))


def _as_shown(values: pd.Series) -> pd.Series:
    """The classes that occur, under the names and in the order that the app shows."""
    names = {level: display_name(str(values.name), level) for level in values.cat.categories}
    values = values.cat.rename_categories(names).cat.remove_unused_categories()
    order = dict.fromkeys([*_declared(values), *values.cat.categories])
    return values.cat.reorder_categories([level for level in order if level in values.cat.categories])


def _known(values: pd.Series) -> pd.Series:
    """In the order of the ids, so that a table's order does not decide which point lies on top."""
    return values.dropna().sort_index(key=lambda ids: ids.map(str))


def _numbers(given: Any, name: str) -> pd.DataFrame:
    """A Series, or each column of a DataFrame, for the samples that have any value."""
    table = read.matrix(given, name) if isinstance(given, pd.DataFrame) else read.numbers(given, name).to_frame()
    if (known := table.dropna(how="all")).empty:
        raise Unavailable(f"`{name}` has no value for any sample.")
    return known.rename(columns=str).sort_index(key=lambda ids: ids.map(str))


def _plotly(drawn: Mapping[str, Any]) -> Figure:
    return Figure(orjson.loads(to_json(as_text(drawn))))


def _privately(arguments: dict[str, Any]) -> dict[str, Any]:
    return arguments | {"config": PRIVATE | (arguments.get("config") or {})}


LINKS = Links(colours=lambda groups: colours(list(dict.fromkeys([*_declared(groups), *groups.cat.categories]))))
