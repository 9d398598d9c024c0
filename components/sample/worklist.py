"""The worklist: a run or a small cohort on one table, and the review of each of its samples."""

from contextlib import suppress
from typing import Any

import pandas as pd
from flask import g

from ...core.analysis.samples.reviews import (
    LONGEST_COMMENT,
    SETTING,
    holds,
    review_of,
    suspicions,
    with_holds,
    with_review,
)
from ...core.errors import Unavailable
from ...core.export.provenance import RELATIVE
from ...core.ingest.findings import some
from ...core.views.scene import Scene
from ..commands import command
from ..current import library, scene_of
from ..options import Choice
from ..panel import Drawing, Fact, Panel
from .call import calls_of, headline_of, warnings_of
from .outlook import WHO_HAS_A_GROUP, risk_group, risk_score
from .receptors import marker_row
from .runs import warning_of
from .tumour import IN_THE_HEADLINE, SAMPLE, Tumour, render, tumours

SECTION = "worklist"
MOST_ROWS = 200  # more are a study, for which Explore has the sample table
EVERY_RUN = "@every run"
RECEPTORS = ("er", "pr", "her2")


def _runs(scene: Scene) -> dict[str, str]:
    """The latest first."""
    runs = scene.all_values("run")[scene.shown].dropna().unique()[::-1] if scene.has("run") else ()
    return {run: run for run in runs if len(runs) > 1} | {EVERY_RUN: "All samples"}


RUN = Choice("worklist_run", "Run", _runs, when=lambda scene: len(_runs(scene)) > 1)


def current(table: pd.DataFrame) -> pd.DataFrame:
    """Without the first attempts that a repeat has superseded."""
    return table[table["superseded"] != "Yes"] if "superseded" in table else table


def listed(scene: Scene) -> pd.Index:
    """The samples on the worklist: those of the chosen run that pass the filters."""
    run, samples = RUN.value(scene), current(scene.table)
    return samples.index if run == EVERY_RUN else samples.index[samples["run"] == run]


def _row(tumour: Tumour) -> dict[str, Any]:
    """What its report says, in the same words."""
    calls, (review, changes) = calls_of(tumour), review_of(tumour.scene.dataset, tumour.id)
    headline, names = headline_of(tumour, calls), {call.key: call.name for call in calls}
    looks = warnings_of(tumour)
    if tumour.has(RELATIVE):  # its headline says that of the whole study, in place of how close the call is
        looks += [f"{each.text}." for each in tumour.findings if each.code == IN_THE_HEADLINE]
    elif headline.doubtful and not looks:
        looks = [f"{headline.certainty}. {headline.meaning}"]
    looks[:0] = [f"Review it again: {change}." for change in changes]
    row = {"patient": tumour.get("patient"), "bcc": names.get("bcc"), "pam50": names.get("pam50"), "ror": None}
    row |= {"ror_group": risk_group(tumour) if calls else None, "primary": tumour.get("is_primary")}
    with suppress(Unavailable):
        row |= {"ror": risk_score(tumour), "genes_alone": tumour.get("ror") is None}
    row |= {key: tumour.get(key) for name in RECEPTORS for key in (name, f"rna_{name}")}
    return row | {"needs_a_look": " ".join(looks), "reviewed": review.on, "comment": review.comment}


def _changed_in_other_runs(scene: Scene) -> list[str]:
    """A corrected sheet can change reports that were sent weeks ago, while the worklist opens on the latest run."""
    others = current(scene.table).drop(listed(scene))
    changed = [f"{id} ({others.at[id, 'run']})" for id in others.index if review_of(scene.dataset, id)[1]]
    return [f"Reviewed reports of other runs have changed: {some(changed)}. Review them again."] if changed else []


def draw(scene: Scene) -> Drawing:
    samples = listed(scene)
    rows, held, suspect = list(map(_row, tumours(scene, samples))), holds(scene.dataset), suspicions(scene.dataset)
    table = pd.DataFrame(rows, samples.rename("sample"))
    shown = [
        row
        | {"sample": each.id, "held": held.get(each.id), "suspect": each.id in suspect}
        | {"receptors": [marker_row(each, key) for key in RECEPTORS]}
        | {"doubted": [key for key in ("bcc", "pam50") if row[key] and each.is_doubted(key)]}
        for each, row in zip(tumours(scene, samples[:MOST_ROWS]), rows, strict=False)
    ]
    facts = [
        Fact("Reports that need a look", f"{sum(bool(row['needs_a_look']) for row in rows):,}"),
        Fact("Reviewed", f"{sum(bool(row['reviewed']) for row in rows):,} of {len(rows):,}"),
    ]
    notes = [f"These are the first {MOST_ROWS} samples. Filter to see the others."] * (len(table) > MOST_ROWS)
    notes += [] if (run := RUN.value(scene)) == EVERY_RUN else warning_of(scene, run)
    notes += _changed_in_other_runs(scene) if scene.live else []
    caption = "A receptor is shaded where pathology and RNA disagree. " + WHO_HAS_A_GROUP
    html = render("worklist", shown, scene.live, template="worklist.html")
    return Drawing(caption, len(table), table, facts=facts, notes=notes, html=html)


WORKLIST = Panel("worklist", "Worklist", draw, width=12)


def _neighbours(scene: Scene, sample: str) -> tuple[int, int, str, str]:
    """Its place, the count, and the samples before and after it, in the shortest list that has it."""
    samples = listed(scene)
    selected = samples if scene.selected is None else samples[scene.selected[samples]]
    samples = next(each for each in (selected, samples, scene.table.index) if sample in each)
    place, padded = samples.get_loc(sample), ["", *samples, ""]
    return place + 1, len(samples), padded[place], padded[place + 2]


def draw_review(scene: Scene) -> Drawing:
    sample = SAMPLE.value(scene)
    review, changes = review_of(scene.dataset, sample)
    if scene.live:
        held, steps = holds(scene.dataset).get(sample), _neighbours(scene, sample)
        html = render("form", sample, review, held, *steps, LONGEST_COMMENT, template="worklist.html")
    else:
        html = render("said", review, template="worklist.html")
    notes = [f"A new analysis changed what was reviewed, and cleared the mark: {'; '.join(changes)}."] * bool(changes)
    table = pd.DataFrame({"comment": review.comment, "reviewed": review.on}, pd.Index([sample], name="sample"))
    return Drawing("", 1, table, notes=notes, html=html)


def _is_wanted(scene: Scene) -> bool:
    """A report has it only if there is something to say."""
    review, changes = review_of(scene.dataset, SAMPLE.value(scene))
    return bool(scene.live or review.comment or review.on or changes)


@command("review")
def save(asked: dict[str, Any], view: dict[str, Any]) -> None:
    """Keeps the comment. `mark` is true or false to set or clear the mark, and otherwise absent."""
    dataset, mark = scene_of(view).dataset, asked.get("mark")
    said = str(asked["sample"]), str(asked["comment"]), None if mark is None else bool(mark), g.user_name or ""
    library().change_setting(dataset.id, SETTING, lambda stored: with_review(stored, dataset, *said))


@command("hold")
def hold(asked: dict[str, Any], view: dict[str, Any]) -> None:
    """Holds back or releases one sample's report, or else the worklist's. A suspect one is only released alone."""
    scene, held = scene_of(view).everyone, bool(asked["held"])
    kept = () if held else suspicions(scene.dataset)
    samples = [str(asked["sample"])] if "sample" in asked else [id for id in listed(scene) if id not in kept]
    library().change_setting(scene.dataset.id, SETTING, lambda stored: with_holds(stored, scene.dataset, samples, held))


REVIEW = Panel("sample-review", "The laboratory's review", draw_review, width=12, when=_is_wanted)
