"""The figures of `core.figures`, tied to a scene: they show its selection, and a gesture makes one."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from ..core.figures import counts, heatmap, points
from ..core.figures.base import Figure, Links
from ..core.figures.histograms import histograms as plain_histograms
from ..core.views.scene import SELECTION, Scene
from ..core.views.view import Condition
from .grouping import class_colours


def links(scene: Scene) -> Links:
    return Links(scene.selected, partial(class_colours, scene), scene.conditions, len(scene.table))


def sample_points(scene: Scene, x: pd.Series, y: pd.Series, marker: dict[str, Any], **more: Any) -> dict[str, Any]:
    return points.sample_points(x, y, marker, links(scene), **more)


def coloured_points(scene: Scene, x: pd.Series, y: pd.Series, colour: str | None) -> list[dict[str, Any]]:
    """`colour` is a variable's key."""
    if colour is None or not scene.has(colour):
        return points.coloured_points(x, y, None, links=links(scene))
    values = scene.all_values(colour).rename(colour)
    if not scene.is_numeric(colour):
        values = values.astype(pd.CategoricalDtype(scene.levels(colour)))
    return points.coloured_points(x, y, values, scene.label_with_units(colour), links(scene))


def scatter(
    scene: Scene, x: pd.Series, y: pd.Series, colour: str | None, x_title: str, y_title: str, **layout: Any
) -> Figure:
    return points.scatter(coloured_points(scene, x, y, colour), x_title, y_title, **layout)


def boxes(scene: Scene, values: pd.Series, groups: pd.Series, y_title: str, **layout: Any) -> Figure:
    return points.boxes(values, groups, y_title, links(scene), **layout)


def stacked_bars(scene: Scene, groups: pd.Series, parts: pd.Series, x_title: str, **layout: Any) -> Figure:
    return counts.stacked_bars(groups, parts, x_title, links(scene), **layout)


def histograms(
    scene: Scene, shades: Mapping[str, str], x_title: str, among: Sequence[Condition] = (), **more: Any
) -> Figure:
    """One histogram per variable key in `shades`. A brush selects those that also meet `among`."""
    values, titles = pd.DataFrame({key: scene.values(key) for key in shades}), {key: scene.label(key) for key in shades}
    drawn = plain_histograms(values, shades, x_title, titles=titles, links=links(scene), **more)
    for trace in drawn["data"]:
        trace["meta"]["among"] = list(among)
    return drawn


def expression_heatmap(scene: Scene, expression: pd.DataFrame, strips: Mapping[str, pd.Series]) -> Figure:
    return heatmap.expression_heatmap(expression, _with_selection(scene, strips), links(scene))


def under_strips(scene: Scene, samples: pd.Index, strips: Mapping[str, pd.Series], *more: Any, **named: Any) -> Figure:
    return partial(heatmap.under_strips, links=links(scene))(samples, _with_selection(scene, strips), *more, **named)


def _with_selection(scene: Scene, strips: Mapping[str, pd.Series]) -> Mapping[str, pd.Series]:
    if scene.selected is None or any(groups.name == SELECTION for groups in strips.values()):
        return strips
    return {**strips, "Selection": scene.groups(SELECTION)}
