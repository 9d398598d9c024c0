"""Any two labellings against each other."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ....core.analysis.groups.comparisons import SMALLEST_GROUP
from ....core.analysis.subtypes.agreement import Agreement, agreement
from ....core.analysis.subtypes.labellings import as_subtypes, as_three_classes, common_scale, is_subtyping
from ....core.errors import Unavailable
from ....core.figures.sankey import sankey
from ....core.methods.method import Role
from ....core.views.once import once_per_scene
from ....core.views.scene import Scene
from ...labellings import KAPPA, agreement_drawing, cross_drawing
from ...linked import links
from ...options import OTHER_SCHEME, SCHEME, Toggle, Variable
from ...panel import Drawing, Fact, Panel

MERGE_HELP = (
    "Basal takes in claudin-low; Luminal is LumA, LumB and Normal-like; HER2-enriched is HER2-high and HER2-low."
)
REFERENCE = Variable(
    "agreement_reference", "Reference", (OTHER_SCHEME, SCHEME), "classes", help="Taken as the truth for sensitivity."
)
COMPARED = Variable("agreement_compared", "Compared with", (SCHEME, "ssp_pam50", "er"), "classes")
MERGE = Toggle("agreement_merge", "Merge subtypes into three classes", help=MERGE_HELP)
SAME = "This compares a labelling with itself. Choose another above."
RATES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}
RATES_READ = (
    "Sensitivity is the share of a class that it finds, and specificity the share of the other samples that it keeps "
    "out. PPV is how often it is right when it calls the class, and NPV when it does not."
)
MEASURES_READ = {
    "Accuracy": "The share of samples with the same class in both.",
    "Kappa": KAPPA,
    "Weighted kappa": "Counts a miss by the square of its distance. It needs ordered classes, such as risk groups.",
    "Cramér's V": "The strength of association, from 0 to 1, whatever the classes are called.",
    "Adjusted Rand": "Whether pairs of samples stay together: 0 is chance, 1 is perfect.",
}
NOTHING_IN_COMMON = "These two name their classes differently, so only their association can be measured."


@dataclass(frozen=True)
class Pair:
    titles: tuple[str, str]
    drawn: list[pd.Series]  # under their own names, unless merged
    matched: list[pd.Series]  # under names that are equal where they mean the same
    ordered: bool
    merged: bool

    @property
    def subtitle(self) -> str:
        return f"{self.titles[1]} against {self.titles[0]}" + (", in three classes" if self.merged else "")


@once_per_scene
def _pair(scene: Scene) -> Pair:
    keys = REFERENCE.value(scene), COMPARED.value(scene)
    subtypings = [key for key in keys if is_subtyping(scene.levels(key))]
    given, merged = [scene.groups(key) for key in keys], bool(subtypings) and MERGE.value(scene)
    matched = [as_subtypes(each, merged) if each.name in subtypings else each for each in given]
    drawn = matched if merged else given
    if subtypings and "receptor_group" in keys:
        matched = list(map(as_three_classes, given))
    numbered = any(scene.column(key).role is Role.TAXONOMY for key in keys)  # IntClust's numbers are no scale
    scale = None if numbered else common_scale([*matched[0].cat.categories, *matched[1].cat.categories])
    if scale:
        matched = [labels.cat.set_categories(scale) for labels in matched]
    return Pair((scene.label(keys[0]), scene.label(keys[1])), drawn, matched, bool(scale), merged)


def draw_crosstab(scene: Scene) -> Drawing:
    pair, keys = _pair(scene), [REFERENCE.value(scene), COMPARED.value(scene)]
    drawing = agreement_drawing(scene, pair.drawn[0], pair.drawn[1], pair.titles, matched=pair.matched)
    notes = scene.caveats(keys) + ([SAME] if keys[0] == keys[1] else [])
    return replace(drawing, facts=(), notes=notes, subtitle=pair.subtitle)


def draw_sankey(scene: Scene) -> Drawing:
    pair = _pair(scene)
    caption = "A ribbon's width is the number of samples that have both its classes. Click one to select them."
    (rows, columns), titles = pair.drawn, pair.titles
    drawing, figure = cross_drawing(scene, rows, columns, titles), sankey(rows, columns, *titles, links(scene))
    return replace(drawing, caption=caption, figure=figure, subtitle=pair.subtitle)


def measures_of(found: Agreement, ordered: bool) -> dict[str, float]:
    weighted = found.weighted_kappa if ordered else np.nan
    values = found.accuracy, found.kappa, weighted, found.cramers_v, found.adjusted_rand
    return dict(zip(MEASURES_READ, values, strict=True))


def written(value: float, name: str) -> str:
    """One of the measures or the rates."""
    return "–" if np.isnan(value) else f"{value:.1%}" if name in ("Accuracy", *RATES.values()) else f"{value:.2f}"


def written_table(table: pd.DataFrame) -> pd.DataFrame:
    names = table.columns.intersection([*MEASURES_READ, *RATES.values()])
    return table.assign(**{name: table[name].apply(written, name=name) for name in names})


def draw_measures(scene: Scene) -> Drawing:
    pair = _pair(scene)
    if (found := agreement(*pair.matched)).n < SMALLEST_GROUP:
        raise Unavailable(f"Too few samples to measure agreement: it needs {SMALLEST_GROUP} with both labels.")
    overall, by_class = measures_of(found, pair.ordered), found.by_class.rename(columns=RATES)
    facts = [Fact(name, written(value, name), MEASURES_READ[name]) for name, value in overall.items()]
    reference, compared = pair.titles
    table = pd.DataFrame.from_dict({"All": {"n": found.n} | overall} | by_class.to_dict("index"), orient="index")
    table = table.rename_axis("class").assign(reference=reference, compared=compared)
    if by_class.empty:
        return Drawing(NOTHING_IN_COMMON, found.n, table, facts=facts, subtitle=pair.subtitle)
    caption = f"{compared} is judged against {reference}. {RATES_READ}"
    if not pair.merged and (matches := _matches(pair)):
        caption += f" Matched here: {matches}."
    if not pair.ordered:
        caption += " These classes have no order, so there is no weighted kappa."
    shown = written_table(by_class).reset_index(names="Class")
    return Drawing(caption, found.n, table, facts=facts, shown=shown, subtitle=pair.subtitle)


def _matches(pair: Pair) -> str:
    """The classes that are counted under another name."""
    renamed = {
        old: new
        for drawn, matched in zip(pair.drawn, pair.matched, strict=True)
        for old, new in pd.DataFrame({"old": drawn, "new": matched}).dropna().drop_duplicates().to_numpy()
        if old != new
    }
    return ", ".join(f"{old} as {new}" for old, new in sorted(renamed.items()))


CROSSTAB = Panel("crosstab", "Cross-tab", draw_crosstab, height=330)
SANKEY = Panel("sankey", "Sankey diagram", draw_sankey, height=364)
MEASURES = Panel("measures", "How well they agree", draw_measures, width=12)
