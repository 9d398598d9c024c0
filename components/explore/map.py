"""The UMAP: the cohort's own, that of some filtered samples, or the samples' places on the reference map."""

import pandas as pd

from subtype_explorer.analysis.embedding import GENE_SETS
from subtype_explorer.analysis.reference_map import reference_map
from subtype_explorer.components.linked import scatter
from subtype_explorer.components.options import SCHEME, Choice, GeneList, Variable
from subtype_explorer.components.panel import Drawing, Launcher, Panel
from subtype_explorer.figures.base import axis
from subtype_explorer.methods.reference_space import AXES
from subtype_explorer.scene import Scene

OWN, FILTERED, REFERENCE = "own", "filtered", "reference"
OUTCOMES = {OWN: "embedding", FILTERED: "embedding_filtered"}


def _maps(scene: Scene) -> dict[str, str]:
    """The first is the default: the map of some filtered samples for as long as it covers all that are shown."""
    outcomes = scene.dataset.outcomes
    maps = ({OWN: "This cohort's"} if OUTCOMES[OWN] in outcomes else {}) | {REFERENCE: "Reference (TCGA)"}
    if OUTCOMES[FILTERED] not in outcomes:
        return maps
    mapped = outcomes[OUTCOMES[FILTERED]].columns.dropna().index
    filtered = {FILTERED: f"Of {len(mapped):,} filtered samples"}
    return filtered | maps if scene.view.filters and scene.table.index.isin(mapped).all() else maps | filtered


COLOUR = Variable("colour", "Colour by (or type a gene)", (SCHEME,), optional=True)
MAP = Choice("map", "Map", _maps, help="A UMAP of these samples, or their places on the example cohort's.")
NEW_MAP = Launcher(
    "embedding",
    "Compute for the filtered samples",
    (Choice("map_genes", "Genes", GENE_SETS, ("subtype",)), GeneList("map_pasted", "Pasted genes")),
    folded="New UMAP",
    resets=(MAP,),
)


def draw(scene: Scene) -> Drawing:
    colour, which = COLOUR.value(scene), MAP.value(scene)
    coordinates = scene.dataset.space[AXES] if which == REFERENCE else scene.outcome(OUTCOMES[which]).columns
    places = coordinates.reindex(scene.table.index).set_axis(["UMAP 1", "UMAP 2"], axis=1)
    # Plotly keeps the user's zoom for as long as `uirevision` stays the same.
    bare = {"showticklabels": False, "ticks": "", "uirevision": f"{which} {places.sum().sum()}"}
    figure = scatter(
        scene, places["UMAP 1"], places["UMAP 2"], colour, "", "",
        xaxis=axis("UMAP 1", **bare), yaxis=axis("UMAP 2", **bare), margin={"l": 22, "r": 4, "t": 24, "b": 22},
    )  # fmt: skip
    if which == REFERENCE:
        figure["data"].insert(0, _backdrop(reference_map(scene.dataset.models)))
        caption, notes = "Each sample stands by the TCGA tumours (pale) that it most resembles.", []
    else:
        facts = scene.outcome(OUTCOMES[which]).facts
        caption = f"Nearby tumours are alike in {facts['genes']:,} {facts['gene_set'].lower()}."
        notes = list(facts.get("notes", ()))
    n = int(places["UMAP 1"].notna().sum())
    notes += [f"Not on this map: {len(places) - n:,} of the samples."] if n < len(places) else []
    table = places.join(scene.all_values(colour).rename(colour)) if colour and scene.has(colour) else places
    return Drawing(caption, n, table, figure, notes=notes)


def _backdrop(known: pd.DataFrame) -> dict[str, object]:
    marker = {"size": 4, "color": "#e3e8ee"}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": known["umap_1"],
        "y": known["umap_2"],
        "marker": marker,
        "hoverinfo": "skip",
        "showlegend": False,
    }


UMAP = Panel("umap", "UMAP", draw, (COLOUR, MAP), width=4, height=262, launcher=NEW_MAP)
