"""The UMAP: the cohort's own once it has been computed, or its samples placed on the example's."""

import pandas as pd

from subtype_explorer.analysis.embedding import GENE_SETS
from subtype_explorer.analysis.reference_map import reference_map
from subtype_explorer.components.linked import scatter
from subtype_explorer.components.options import SCHEME, Choice, GeneList, Variable
from subtype_explorer.components.panel import Drawing, Launcher, Panel
from subtype_explorer.errors import Unavailable
from subtype_explorer.figures.base import axis
from subtype_explorer.methods.reference_space import AXES
from subtype_explorer.scene import Scene

OWN, REFERENCE = "own", "reference"


def _maps(scene: Scene) -> dict[str, str]:
    return ({OWN: "This cohort's"} if "embedding" in scene.dataset.outcomes else {}) | {REFERENCE: "Reference (TCGA)"}


COLOUR = Variable("colour", "Colour by (or type a gene)", (SCHEME,), optional=True)
MAP = Choice("map", "Map", _maps, (OWN,), help="A UMAP of these samples, or their places on the example cohort's.")
NEW_MAP = Launcher(
    "embedding",
    "Compute for the filtered samples",
    (Choice("map_genes", "Genes", GENE_SETS, ("subtype",)), GeneList("map_pasted", "Pasted genes")),
    folded="New UMAP",
)


def draw(scene: Scene) -> Drawing:
    colour, own = COLOUR.value(scene), MAP.value(scene) == OWN
    places = scene.table[AXES] if own else scene.dataset.space.loc[scene.table.index, AXES]
    if places.isna().all(axis=None):
        raise Unavailable("A place on the map takes breast tissue and half of the PAM50 genes.")
    bare = {"showticklabels": False, "ticks": ""}
    figure = scatter(
        scene, places["umap_1"], places["umap_2"], colour, "", "",
        xaxis=axis("UMAP 1", **bare), yaxis=axis("UMAP 2", **bare), margin={"l": 22, "r": 4, "t": 24, "b": 22},
    )  # fmt: skip
    if own:
        facts = scene.outcome("embedding").facts
        caption = f"Nearby tumours are alike in {facts['genes']:,} {facts['gene_set'].lower()}."
    else:
        figure["data"].insert(0, _backdrop(reference_map(scene.dataset.models)))
        caption = "Each sample stands by the TCGA tumours (pale) that it most resembles."
    n = int(places["umap_1"].notna().sum())
    notes = [f"Not on this map: {len(places) - n:,} of the samples."] if n < len(places) else []
    table = (
        places.join(scene.all_values(colour).rename(scene.label(colour))) if colour and scene.has(colour) else places
    )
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
