"""The Runs section: each run's quality over time, and a control sample from run to run."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from ...core.analysis.memory import remembered
from ...core.analysis.samples import runs as series
from ...core.analysis.samples.runs import DEPTH, HOUSEKEEPING, MEASURES, NORMAL, SIGNAL, Measure
from ...core.errors import Unavailable
from ...core.figures.base import ACCENT, VERMILION, Figure, axis, line_at
from ...core.figures.points import scatter
from ...core.findings import needing_a_look
from ...core.views.scene import Scene
from ..linked import boxes, sample_points, stacked_bars
from ..options import Choice, Variable
from ..panel import Drawing, Fact, Panel, Pick, Section

RUN, DATE = "run", "run_date"
NO_RUNS = "This cohort is one run. Add another expression file under Files, or a clinical column headed 'run'."
NO_CONTROL = "No sample comes back from run to run. Give a control the same word in its id each time, such as CTRL."
CONTROL_WORDS = re.compile(r"control|ctrl|ctl|ref|qc|standard", re.IGNORECASE)
PIXELS_FOR_A_RUN, MOST_CONTROLS, MOST_PICKS = 34, 30, 6

LATEST = Choice("runs_shown", "Show", {str(n): f"The last {n} runs" for n in (12, 26, 52)} | {"0": "All runs"}, ("12",))


def all_runs(scene: Scene) -> pd.Series:
    """The run of each shown sample, in the order of time."""
    if not scene.has(RUN):
        raise Unavailable(NO_RUNS)
    return series.in_time(scene.values(RUN), scene.table.get(DATE))


def latest_runs(scene: Scene) -> pd.Series:
    """The same for the samples of the runs that are drawn. A run is judged against earlier ones that may not be."""
    runs = all_runs(scene)
    return runs.cat.set_categories(runs.cat.categories[-int(LATEST.value(scene)) :]).dropna()


def _measures(scene: Scene) -> pd.DataFrame:
    return series.measures_of(scene.dataset.cohort, scene.dataset.results)[scene.shown]


def _flagged(scene: Scene) -> pd.Series:
    return scene.table.index.to_series().isin(needing_a_look(scene.dataset.findings)["sample"])


def _subtypes(scene: Scene) -> pd.Series:
    return scene.groups(scene.scheme) if scene.has(scene.scheme) else pd.Series(dtype="category")


def _remarks(scene: Scene, runs: pd.Series) -> dict[str, list[str]]:
    """For each run that stands apart, how."""
    remarks: dict[str, list[str]] = {}
    measures, subtypes = _measures(scene), _subtypes(scene).dropna()
    for measure in MEASURES:
        name = measure.label.partition(" (")[0].lower()
        for run, shift in series.shifts(measures[measure.key], runs, measure.least).items():
            remarks.setdefault(str(run), []).append(f"{'higher' if shift > 0 else 'lower'} {name}")
    shares = {"flagged samples": _flagged(scene)} | {level: subtypes == level for level in subtypes.cat.categories}
    for name, marked in shares.items():
        for run in series.excesses(marked, runs):
            remarks.setdefault(run, []).append(f"more {name}")
    return remarks


def warning_of(scene: Scene, run: str) -> list[str]:
    """A sentence if that run stands apart from those before it."""
    remarks = _remarks(scene, all_runs(scene)).get(run) if scene.has(RUN) else None
    advice = "See Runs. If it failed, measure its samples again, and add them as repeats under Files."
    return [f"{run} stands apart from the runs before it: {', '.join(remarks)}. {advice}"] if remarks else []


def _drift(label: str, values: pd.Series, runs: pd.Series, least: float) -> list[str]:
    if not (found := series.drift(values, runs, least)):
        return []
    change, count = found
    return [
        f"Drift: {label} has {'risen' if change > 0 else 'fallen'} by {abs(change):.2g} over the last {count} runs."
    ]


def draw_overview(scene: Scene) -> Drawing:
    runs, drawn = all_runs(scene), latest_runs(scene)
    remarks, medians = _remarks(scene, runs), _measures(scene).groupby(drawn, observed=True).median()
    table = pd.DataFrame({"Samples": drawn.value_counts(sort=False)}).rename_axis("Run")
    if DATE in scene.table:
        table.insert(0, "Date", scene.table[DATE].groupby(drawn, observed=True).first())
    for measure in MEASURES:
        if medians[measure.key].notna().any():
            table[measure.label] = medians[measure.key].round(2)
    table["Flagged"] = _flagged(scene).groupby(drawn, observed=True).sum()
    table["Stands apart by"] = [", ".join(remarks.get(run, ())) for run in table.index]
    table = table.set_axis(table.index.astype(object)).iloc[::-1]
    apart, picking = [run for run in table.index if run in remarks], scene.conditions(runs)
    newest = table.index[0]
    is_judged = runs.count() - table.loc[newest, "Samples"] >= series.FEWEST_EARLIER
    verdict = "Stands apart" if newest in remarks else "Like the earlier runs" if is_judged else "Too early to judge"
    notes = [f"{run} stands apart from the runs before it: {', '.join(remarks[run])}." for run in apart[:MOST_PICKS]]
    values = _measures(scene)
    notes += [note for each in MEASURES for note in _drift(each.label, values[each.key], runs, each.least)]
    caption = (
        "Medians of each run, the newest first. A run stands apart if it differs from the runs before it by far more "
        "than chance, and by enough to matter. A flagged sample has a warning or a call in doubt."
    )
    shown = table.reset_index().replace({"Date": "-"}, "\N{NON-BREAKING HYPHEN}", regex=True)
    picks = [Pick(f"Select {run}", [picking[run]]) for run in dict.fromkeys([newest, *apart[:MOST_PICKS]])]
    facts = [Fact(f"Newest run, {newest}", verdict)]
    return Drawing(caption, len(drawn), table, facts=facts, shown=shown, notes=notes, picks=picks)


def _over_time(*measures: Measure, lacking: str) -> Callable[[Scene], Drawing]:
    """Draws the first of these measures that the samples have."""

    def draw(scene: Scene) -> Drawing:
        drawn, every = latest_runs(scene), _measures(scene)
        measure = next((each for each in measures if every.loc[drawn.index, each.key].notna().any()), None)
        if measure is None:
            raise Unavailable(lacking)
        apart = series.shifts(every[measure.key], all_runs(scene), measure.least).index
        values = every.loc[drawn.index, measure.key].dropna()
        figure = boxes(scene, values, drawn, measure.label)
        for trace in figure["data"]:
            if trace.get("customdata"):
                trace["marker"]["color"] = VERMILION if drawn[trace["customdata"][0]] in apart else ACCENT
        caption = f"{measure.help} Boxes show the median and quartiles. A run in orange stands apart in this."
        table = pd.DataFrame({"Run": drawn[values.index], measure.label: values.round(3)}).rename_axis("sample")
        return Drawing(caption, len(values), table, _wide_enough(figure, drawn))

    return draw


def _shares(scene: Scene, parts: pd.Series, caption: str) -> Drawing:
    drawn = latest_runs(scene)
    parts = parts.reindex(drawn.index).dropna().cat.remove_unused_categories()
    drawn = drawn[parts.index].cat.remove_unused_categories()
    if parts.empty:
        raise Unavailable("No sample of these runs has a subtype.")
    table = pd.crosstab(drawn.astype(object), parts.astype(object)).loc[list(drawn.cat.categories)]
    figure = _wide_enough(stacked_bars(scene, drawn, parts, ""), drawn)
    return Drawing(caption, len(parts), table.rename_axis(index="Run", columns=None), figure)


def draw_flagged(scene: Scene) -> Drawing:
    flagged = _flagged(scene).map({True: "Flagged", False: "Rest"}).astype(pd.CategoricalDtype(["Flagged", "Rest"]))
    return _shares(scene, flagged.rename(None), "The share of each run that has a warning or a call in doubt.")


def draw_subtypes(scene: Scene) -> Drawing:
    return _shares(scene, _subtypes(scene), "The subtypes of each run. In ten tumours they vary widely by chance.")


def _wide_enough(figure: Figure, runs: pd.Series) -> Figure:
    layout = figure["layout"]
    layout["meta"] = layout.get("meta", {}) | {"min_width": PIXELS_FOR_A_RUN * len(runs.cat.categories)}
    return figure


@remembered
def _controls(table: pd.DataFrame) -> dict[str, pd.Index]:
    found = series.possible_controls(table[RUN], table.get("patient")) if RUN in table else {}
    likeliest = sorted(found, key=lambda name: not CONTROL_WORDS.search(name))[:MOST_CONTROLS]
    return {name: found[name] for name in likeliest}


CONTROL = Choice(
    "control_sample",
    "Control sample",
    lambda scene: {name: f"{name} ({len(ids)} samples)" for name, ids in _controls(scene.table).items()},
    # Only a name that says so is taken for a control unasked: a patient may come back too.
    lambda scene: list(filter(CONTROL_WORDS.search, _controls(scene.table))),
    optional=True,
    help="A word that its id has in every run, or its patient.",
)
SCORE = Variable("control_score", "Score", ("ror_genomic", "proliferation"), "numbers")


def draw_control(scene: Scene) -> Drawing:
    runs, name = all_runs(scene), CONTROL.value(scene)
    if name is None:
        raise Unavailable("Choose the control sample above." if _controls(scene.table) else NO_CONTROL)
    key = SCORE.value(scene)
    runs = runs[_controls(scene.table)[name]].sort_values(kind="stable")
    values = scene.values(key)[runs.index].dropna()
    runs, label = runs[values.index].cat.remove_unused_categories(), scene.label_with_units(key)
    if values.empty:
        raise Unavailable(f"{name} has no value for {label}.")
    calls = {scene.label(scheme): scene.all_values(scheme)[values.index] for scheme in scene.schemes[:2]}
    table = pd.DataFrame({"Run": runs.astype(object), **calls, label: values}).rename_axis("sample")
    departs, spread = series.departures(values), values.std()
    notes = [
        f"In {run}, {label} is over 3 standard deviations from its earlier mean." for run in runs[departs].unique()
    ]
    notes += [
        f"Its {scheme} has not always been the same: {', '.join(called.dropna().unique())}."
        for scheme, called in calls.items()
        if called.nunique() > 1
    ]
    notes += _drift(label, values, runs, least=0)
    marker = {"color": np.where(departs, VERMILION, ACCENT).tolist(), "size": 9}
    points = sample_points(scene, runs.cat.codes, values, marker, hovertemplate="%{hovertext}<br>%{y}<extra></extra>")
    names = list(runs.cat.categories)
    xaxis = axis(tickvals=list(range(len(names))), ticktext=names, range=[-0.6, len(names) - 0.4])
    figure = scatter([points], "", label, xaxis=xaxis, shapes=[line_at("y", values.mean(), "Mean")])
    facts = [Fact("Mean", f"{values.mean():.3g}"), *([Fact("Standard deviation", f"{spread:.2g}")] * (len(values) > 1))]
    caption = "The control in each run. From its fifth value on, one that departs from the earlier ones is orange."
    return Drawing(caption, len(values), table, _wide_enough(figure, runs), facts, notes=notes)


NO_SIGNAL = "Signal needs probe counts, such as NanoString's, and depth needs read counts."
NO_LEVEL = "It needs three of the PAM50 assay's housekeeping genes, in values that are not centred."
PANELS = [
    Panel("runs-overview", "Runs", draw_overview, width=12),
    Panel("runs-signal", "Signal or depth", _over_time(SIGNAL, DEPTH, lacking=NO_SIGNAL)),
    Panel("runs-housekeeping", "Housekeeping genes", _over_time(HOUSEKEEPING, lacking=NO_LEVEL)),
    Panel("runs-normal", "Normal tissue", _over_time(NORMAL, lacking="These genes do not show the normal tissue.")),
    Panel("runs-flagged", "Flagged samples", draw_flagged),
    Panel("runs-subtypes", "Subtypes", draw_subtypes),
    Panel("runs-control", "Control sample", draw_control, (CONTROL, SCORE)),
]
RUNS = Section("runs", "Runs", PANELS, (LATEST,), every_sample=True, needs=all_runs)
