"""A few tumours cannot be compared with each other, so they are shown against the reference tumours."""

import numpy as np
import pandas as pd

from ...core.analysis.explore.reference_map import reference_map
from ...core.analysis.samples.percentiles import SCORES, USUAL, percentiles, percentiles_among_all, ranges_of
from ...core.errors import Unavailable
from ...core.figures.reference import MOST_NAMED, in_words, numbered_names, on_reference_map, percentile_table
from ...core.methods.reference_space import AXES
from ...core.profile.centroids import pam50_genes
from ...core.views.scene import Scene
from ...core.vocabulary.schemes import display_name, displayed
from ..linked import links
from ..options import Gene
from ..panel import Drawing, Panel, Section
from ..samples import doubted
from .call import calls_of, luminal_answer, name_of
from .tumour import Tumour, render, tumour_panel

GENES = Gene("percentile_genes", "More genes (type to search)", multi=True)
NO_PLACE = "A place on the map takes breast tissue and half of the PAM50 genes."
OWN_LABELS = SCORES | {"ror_genomic": "ROR, genes alone"}
COMPARABLE = (
    "A gene must be measured, and not centred. Beyond the PAM50 genes it also needs RNA-seq, and a level that carries "
    "over between laboratories."
)


def reference_scheme(scene: Scene) -> str:
    """Cohort-centred PAM50 has no reference of its own."""
    return scene.scheme if scene.scheme in ranges_of(scene.dataset).quantiles else "pam50"


def _chosen(scene: Scene) -> pd.Index:
    selected = scene.selected
    return selected.index[selected] if selected is not None and selected.any() else scene.table.index


def map_caption(scene: Scene, count: int) -> str:
    return (
        f"Each coloured dot is one of {count:,} public tumours (TCGA), by {scene.label(reference_scheme(scene))}. A "
        "tumour stands beside those that it most resembles."
    )


def draw_map(scene: Scene) -> Drawing:
    samples = _chosen(scene)
    places, known = scene.dataset.space.loc[samples, AXES].dropna(), reference_map(scene.dataset.models)
    if places.empty:
        raise Unavailable(NO_PLACE)
    scheme = reference_scheme(scene)
    subtypes = displayed(known[scheme]).astype("category")
    caption = map_caption(scene, len(known))
    notes = [f"Not on this map: {len(samples) - len(places):,} of the samples."] if len(places) < len(samples) else []
    drawn = on_reference_map(places, known, subtypes, links(scene))
    return Drawing(caption, len(places), places, drawn, notes=notes, subtitle=f"Among TCGA, by {scene.label(scheme)}")


def _comparable(found: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Without the measures that have no percentile, and with notes on those and on the uncorrected ones."""
    absent = found.columns[found.isna().all()]
    names = ", ".join(SCORES.get(name, name) for name in absent)
    notes = [f"No percentile for {names}. {COMPARABLE}"] if names else []
    if uncorrected := [name for name in found if name not in (*absent, *SCORES, *pam50_genes())]:
        notes.append(f"Not corrected for the laboratory, which can shift a percentile: {', '.join(uncorrected)}.")
    return found.drop(columns=absent), notes


def draw_percentiles(scene: Scene) -> Drawing:
    scheme = reference_scheme(scene)
    placed = scene.dataset.space.loc[_chosen(scene), AXES].dropna().index  # numbered as on the map
    found = percentiles(scene.dataset, [*USUAL, *GENES.value(scene)], scheme, list(placed))
    if found.isna().all(axis=None):
        raise Unavailable("Percentiles take a single-sample subtype, and there is none here.")
    found, notes = _comparable(found)
    doubts = np.where(placed.isin(doubted(scene, scheme)), ", in doubt", "")
    calls = displayed(scene.table.loc[placed, scheme]).fillna("no subtype") + doubts
    found = found.rename(columns=SCORES)
    shown = found.head(MOST_NAMED)
    names = [f"{name}: {call}" for name, call in zip(numbered_names(shown.index), calls, strict=False)]
    if len(shown) < len(found):
        notes.append(f"These are the first {len(shown)} of {len(found):,} tumours.")
    caption = (
        "Each number is the percentage of TCGA tumours of the same subtype that have a lower value: 50 is typical. "
        "ROR is the score from genes alone."
    )
    table = pd.concat([calls, found.map(in_words).add_suffix(", percentile within subtype")], axis=1)
    drawn = percentile_table(shown.set_axis(names))
    return Drawing(caption, len(shown), table, drawn, notes=notes, subtitle=f"Within {scene.label(scheme)}")


def draw_own_percentiles(tumour: Tumour) -> Drawing:
    """Within its subtype, a HER2-high tumour could have a low ERBB2. So the subtype only gives a range."""
    scene, ranges, answer = tumour.scene, ranges_of(tumour.scene.dataset), luminal_answer(calls_of(tumour))
    scheme = answer.key if answer and answer.key in ranges.quantiles else reference_scheme(scene)
    subtype = tumour.require(scheme, "percentiles")
    measures = [name for name in (*USUAL, *GENES.value(scene)) if tumour.get("is_primary") or name != "ror_genomic"]
    found, notes = _comparable(percentiles_among_all(scene.dataset, measures, [tumour.id]))
    tumours, usual = sum(ranges.sizes["bcc"].values()), {}
    caption = f"Its rank among {tumours:,} public breast tumours (TCGA): the 50th is the middle."
    if subtype in ranges.quantiles[scheme] and not tumour.is_doubted(scheme):
        usual = {name: ranges.usual_range(name, scheme, subtype) for name in found}
        caption += f" Eight in ten {name_of(display_name(scheme, subtype))} tumours lie in the shaded range."
    places = found.iloc[0].items()
    rows = [(OWN_LABELS.get(name, name), place, _ordinal(place), usual.get(name)) for name, place in places]
    table = found.rename(columns=SCORES).map(in_words).add_suffix(", percentile among breast tumours")
    return Drawing(caption, 1, table, notes=notes, html=render("percentiles", rows))


def _ordinal(place: float) -> str:
    """So that a percentile is not taken for a score."""
    return in_words(place) + ("th" if 10 < place < 20 else {1: "st", 2: "nd", 3: "rd"}.get(int(place) % 10, "th"))


OWN_PERCENTILES = tumour_panel("percentiles", "Percentile among breast tumours", draw_own_percentiles, options=(GENES,))
REFERENCE = Section(
    "reference",
    "Against the reference",
    [
        Panel("reference-map", "On the reference map", draw_map, height=420),
        Panel("percentiles", "Percentile within the subtype", draw_percentiles, (GENES,), height=160),
    ],
    introduction=f"Your tumours among public ones. A cohort or a selection of up to {MOST_NAMED} is named.",
)
