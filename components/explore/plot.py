"""Any variable against any other: a scatter, boxes or a cross-tab, with the test that fits."""

import pandas as pd
from pandas.api.types import is_numeric_dtype

from ...core.analysis.groups.patients import independent
from ...core.analysis.groups.relations import SPEARMAN, relation
from ...core.errors import Unavailable
from ...core.figures.base import Figure
from ...core.methods.catalogue import method_of
from ...core.views.menus import MOST_CODES
from ...core.views.scene import GENE, Scene
from ...core.views.wording import sentences, variable_in_words
from ..genes.choices import counted
from ..genes.features import ABOVE_RIGHT, BOXES
from ..grouping import SPLIT, Part, joined, split, split_classes, split_option
from ..labellings import cross_drawing
from ..linked import boxes, scatter
from ..options import SCHEME, Variable
from ..panel import Drawing, Panel, Section
from ..samples import finding_notes

HEIGHT, PART_HEIGHT = 480, 330
REMARK_ROOM = 0.12  # above a scatter's points, as a share of their range
READING = {  # by how many of the two are numbers
    0: "Shading is the share of the row; with a selection, cells read selected / all. Click a cell to select it.",
    1: BOXES,
    2: "Lasso points to select them.",
}


def _is_number(scene: Scene, key: str) -> bool:
    """A column of her file with a few values, such as 0 and 1, is drawn as classes."""
    is_coded = scene.variables.is_from_sheet(key) and scene.dataset.distinct.get(key, 0) <= MOST_CODES
    return scene.is_numeric(key) and not is_coded


def _is_scatter(scene: Scene) -> bool:
    return all(_is_number(scene, option.value(scene)) for option in (X, Y))


Y = Variable("plot_y", "Plot (or type a gene)", ("proliferation", f"{GENE}MKI67", f"{GENE}ESR1"))
X = Variable("plot_x", "Against", (SCHEME,))
COLOUR = Variable("plot_colour", "Colour", (SCHEME,), "classes", optional=True, when=_is_scatter)
SPLIT_BY = split_option("plot_split")


def draw(scene: Scene) -> Drawing:
    return plot_drawing(scene, (X.value(scene), Y.value(scene)), COLOUR.value(scene), split_classes(scene, SPLIT_BY))


def plot_drawing(
    scene: Scene, keys: tuple[str, str], colour: str | None = None, by: pd.Series | None = None
) -> Drawing:
    """The second variable against the first. `colour` is for a scatter, and each class of `by` gets a figure."""
    across, up = (scene.values(key) if _is_number(scene, key) else scene.groups(key) for key in keys)
    numbers = sum(map(is_numeric_dtype, (across, up)))
    if (known := across.index[across.notna() & up.notna()]).empty:
        raise Unavailable(f"No sample here has both {scene.label(keys[0])} and {scene.label(keys[1])}.")
    genes = [key.removeprefix(GENE) for key in keys if key.startswith(GENE)]
    scores = {key: meaning for key in keys if (meaning := scene.meaning(key))}
    (classes, split_words), parts, notes, drawn = split(scene, known, by), {}, scene.caveats(keys), list[pd.Series]()
    for name, samples in classes.items():
        groups = _one_per_patient(scene, across[samples], up[samples])
        if groups.empty:
            continue
        x, y = across[groups.index], up[groups.index]
        adjustment = scene.dataset.adjustment(x if numbers == 2 else groups, genes, bool(scores))
        test = relation(x, y, adjustment.strata)
        rho = f"ρ = {test.statistic:.2f}" if test.name.endswith(SPEARMAN) and not test.reason else ""
        figure, table = _figure_and_table(scene, x, y, colour)
        remark = {"text": "" if test.reason else test.headline.replace(SPEARMAN, f"Spearman {rho},"), **ABOVE_RIGHT}
        if numbers == 2:  # a scatter's legend stands above it, so the remark gets a band within
            remark["yanchor"] = "top"
            top = up[known].max() + REMARK_ROOM * (up[known].max() - up[known].min())
            figure["layout"]["yaxis"]["autorangeoptions"] = {"include": float(top)}
        figure["layout"] |= {"annotations": [remark], "margin": {"t": 24}}
        parts[name], drawn = Part(figure, table, sentences(rho and f"{rho}.", test.sentence)), [*drawn, groups]
        notes += filter(None, [adjustment.note])
    if not parts:
        raise Unavailable("No patient here falls in just one of these groups.")
    figure, table, result = joined(parts, 3, PART_HEIGHT)
    compared = f"{variable_in_words(scene, keys[1])} against {variable_in_words(scene, keys[0])}."
    subtitle, who = sentences(compared, split_words, result), max((counted(scene, each) for each in drawn), key=len)
    alike = "Two scores that share genes always correlate, so go by ρ and not by p." if len(scores) == 2 else ""
    caption = sentences(subtitle, *scores.values(), alike, who, READING[numbers])
    for method in filter(None, map(method_of, scores)):
        notes += finding_notes(scene, known, method.key, "approximate")
    return Drawing(caption, sum(map(len, drawn)), table, figure, notes=list(dict.fromkeys(notes)), subtitle=subtitle)


def _one_per_patient(scene: Scene, x: pd.Series, y: pd.Series) -> pd.Series:
    """The classes of the samples to draw. Those of timepoints or of tissues keep a patient's sample in each."""
    labellings = [each for each in (x, y) if not is_numeric_dtype(each)] or [pd.Series("", x.index)]
    return max((independent(scene.table, groups) for groups in labellings), key=len)


def _figure_and_table(scene: Scene, x: pd.Series, y: pd.Series, colour: str | None) -> tuple[Figure, pd.DataFrame]:
    x, y = (y, x) if is_numeric_dtype(x) and not is_numeric_dtype(y) else (x, y)  # boxes stand upright
    x_title, y_title = (scene.label_with_units(str(each.name)) for each in (x, y))
    if not is_numeric_dtype(y):
        crossed = cross_drawing(scene, y, x, (y_title, x_title))
        return crossed.figure or {}, crossed.table
    table = pd.DataFrame({x_title: x, y_title: y}).rename_axis("sample")
    if is_numeric_dtype(x):
        return scatter(scene, x, y, colour, x_title, y_title), table
    figure = boxes(scene, y, x, y_title)
    figure["layout"]["xaxis"]["title"] = {"text": x_title}
    return figure, table


SECTION = Section(
    "plot",
    "Plot",
    [Panel("plot", "Any variable against any other", draw, width=12, height=HEIGHT)],
    (Y, X, SPLIT_BY, COLOUR, SPLIT),
)
