"""BCC's stepwise clustering of the user's own cohort: a map of each step, and the clusters against the classifier."""

from functools import partial

from ...core.analysis.discover.bcc_clustering import CLUSTER, MAPS, merged_calls, steps
from ...core.errors import Unavailable
from ...core.figures.base import COLOURS, UNKNOWN, axis
from ...core.figures.points import scatter
from ...core.views.scene import GENE, Scene
from ..labellings import agreement_drawing
from ..linked import coloured_points, sample_points
from ..options import Choice
from ..panel import Drawing, Launcher, Panel, Section
from .ensemble_run import until_run

KEY = "bcc_clustering"
LAUNCHER = Launcher(KEY, "Cluster the filtered samples")
COLOUR = Choice(
    "clustering_colour",
    "Colour by",
    {"taken": "Tumours set aside", "marker": "The step's marker gene", "bcc": "The classifier's call"},
)


def step_map(scene: Scene, place: int) -> Drawing:
    step, maps = steps()[place], scene.outcome(KEY).tables["maps"]
    points = maps[(maps["step"] == step.subtype) & maps["sample"].isin(scene.table.index)].set_index("sample")
    if points.empty:
        raise Unavailable("None of the filtered samples was on this map.")
    marker, taken, x, y = points["marker"].iloc[0], points["taken"], points["x"], points["y"]
    if (colour := COLOUR.value(scene)) == "taken":
        parts = (("The rest", ~taken, UNKNOWN), (step.subtype, taken, COLOURS[step.subtype]))
        traces = [
            sample_points(scene, x[rows], y[rows], {"color": shade}, name=f"{name} ({rows.sum():,})", showlegend=True)
            for name, rows, shade in parts
            if rows.any()
        ]
    else:
        traces = coloured_points(scene, x, y, GENE + marker if colour == "marker" else colour)
    bare = {"showticklabels": False, "ticks": ""}
    drawn = scatter(traces, "", "", xaxis=axis("UMAP 1", **bare), yaxis=axis("UMAP 2", **bare))
    caption = (
        f"Each point is a sample, mapped on {points['genes'].iloc[0]} genes. Clusters with "
        f"{'much' if step.high else 'little'} {marker} are set aside, by the majority of {MAPS} maps; one is shown."
    )
    notes = (
        [] if taken.any() else [f"No {step.subtype} cluster stood apart. A small or one-sided cohort often has none."]
    )
    table = points.rename(columns={"x": "umap_1", "y": "umap_2", "level": GENE + marker, "taken": "set_aside"})
    return Drawing(caption, len(points), table, drawn, notes=notes + scene.outcome(KEY).facts.get("notes", []))


def against_classifier(scene: Scene) -> Drawing:
    scene.outcome(KEY)
    both = scene.groups(CLUSTER.name), scene.groups("bcc")
    caption = (
        "The classifier reads each tumour alone, so it can call a subtype that is too rare here to form a cluster. "
        "LumA and LumB count as Luminal."
    )
    titles = CLUSTER.label, "The classifier's call"
    return agreement_drawing(scene, *both, titles, caption, list(map(merged_calls, both)))


SECTION = Section(
    "clustering",
    "BCC clustering",
    until_run(
        LAUNCHER,
        *(
            Panel(f"step-{place + 1}", f"Step {place + 1}: {step.subtype}", partial(step_map, place=place), width=4)
            for place, step in enumerate(steps())
        ),
        Panel("against-classifier", "Clusters against the classifier", against_classifier, width=12, height=240),
    ),
    (COLOUR,),
    LAUNCHER,
    "How BCC's subtypes were first found: map the tumours by UMAP, set aside one subtype's HDBSCAN clusters, and map "
    "the rest again. HER2-low here is the molecular subtype, not the IHC class.",
)
