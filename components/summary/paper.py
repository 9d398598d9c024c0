"""What goes into a paper: Table 1, and the paragraphs of results and of methods."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ...core.analysis.groups.patients import identify, independent
from ...core.analysis.outcomes.endpoint import Patients
from ...core.analysis.outcomes.response import responses
from ...core.analysis.outcomes.survival import endpoints, follow_up
from ...core.analysis.summary.shares import in_sentence, results_paragraph
from ...core.analysis.summary.table_one import TableOne, table_one
from ...core.errors import Unavailable
from ...core.export.provenance import MethodsText, methods_text
from ...core.findings import Severity
from ...core.pool import COHORT
from ...core.views.scene import Scene
from ...core.views.wording import describe
from ...core.vocabulary.barcodes import tcga_patient
from ..grouping import SPLIT, SUBTYPES, Grouping
from ..options import Toggle, Variable
from ..outcomes.survival.choices import PCR, grouped_by, sentences, usual_endpoint, variables_of
from ..panel import Drawing, Panel, Section
from ..sharing.downloads import table_buttons
from .subtypes import FLAGGED, NAMES, OTHER_SHARES, SHARES, calls, flagged, parts

USUAL = (
    "age",
    "size_mm",
    "pt",
    "node_group",
    "stage",
    "clinical_stage",
    "post_treatment_stage",
    "grade",
    "er",
    "pr",
    "her2",
    "ki67",
    "chemo",
    "endocrine",
    "arm",
    PCR,
)
NODES = {"0": "Negative", "1-3": "1-3 positive", "4+": "4 or more positive"}
MOST_ENDPOINTS = 2  # in the results paragraph
IN_TWO_COHORTS = "They stand in both columns, and count once, with the first, in all patients and in the tests."
COPY = {"data-copies": True}  # assets/summary.js

BY = Grouping("table_by", "By (or type a gene)", SUBTYPES, optional=True)
ROWS = Variable("table_rows", "Rows", USUAL, multi=True)
OTHERS = Toggle("methods_others", "Name the field's other classifiers too")


def characteristics(
    scene: Scene, groups: pd.Series | None, rows: Sequence[str], ordered: bool = False, with_fdr: bool = False
) -> tuple[Drawing, TableOne]:
    """Table 1 of these variables, for one tumour per patient. `ordered` groups are tested for a trend."""
    name = None if groups is None else groups.name
    keys = [key for key in rows if key != name and scene.all_values(key)[scene.shown].notna().any()]
    if not keys:
        raise Unavailable("Add a clinical file with age, grade or the like, or choose rows, to fill this in.")
    chosen = independent(scene.table, pd.Series("", scene.table.index, "category") if groups is None else groups)
    if chosen.empty:
        raise Unavailable("No patient here falls in just one of these groups.")
    adjustment, listed = scene.dataset.adjustment(chosen), chosen
    if groups is not None and name == COHORT and scene.dataset.pool:  # each column describes its cohort whole
        listed = groups[
            pd.concat(independent(scene.table, own) for _, own in groups.groupby(groups, observed=True)).index
        ]
    again = list(listed.index.difference(chosen.index))
    values = pd.DataFrame(variables_of(scene, keys)).loc[listed.index]
    if "node_group" in keys:
        values[scene.label("node_group")] = values[scene.label("node_group")].cat.rename_categories(NODES)
    values = values.rename(columns={scene.label("age"): "Age (years)"} if "age" in keys else {})
    made = table_one(values, None if groups is None else listed, adjustment.strata, again, ordered, with_fdr)
    footnote = sentences(
        made.footnote,
        adjustment.note if adjustment.strata is None and name != COHORT else "",
        "" if groups is None else scene.cut_points(groups),
        f"{len(again):,} of the patients are also in an earlier cohort. {IN_TWO_COHORTS}" if again else "",
        _left_out(scene, groups, listed.index),
        _scope(scene),
    )
    by = grouped_by(scene, groups)
    title = f"Table 1. Characteristics of the patients{by and ', by '}{by}"
    drawing = Drawing(f"{title}. {footnote}", len(chosen), made.table, shown=made.table, subtitle=by, title=title)
    return replace(drawing, html=table_buttons(scene, TABLE.key)), made


def _left_out(scene: Scene, groups: pd.Series | None, listed: pd.Index) -> str:
    table = scene.table
    patients, is_listed = identify(table)[0], table.index.isin(listed)
    counted = np.isin(patients, patients[is_listed])
    ungrouped = np.zeros(len(table), dtype=bool) if groups is None else groups.isna().to_numpy()
    reasons = {
        "of patients already counted": counted & ~is_listed,
        "in no group": ~counted & ungrouped,
        "of patients whose tumours fall in different groups": ~counted & ~ungrouped,
    }
    counts = ", ".join(f"{rows.sum():,} {reason}" for reason, rows in reasons.items() if rows.any())
    return counts and f"Samples left out: {counts}."


def draw_table(scene: Scene) -> Drawing:
    key = BY.value(scene)
    return characteristics(scene, scene.groups(key, SPLIT.value(scene)) if key else None, ROWS.value(scene))[0]


def results_text(scene: Scene) -> str:
    """The results paragraph, by the cohort's scheme."""
    groups, tests = scene.groups(scene.scheme), {}
    with suppress(Unavailable):
        made = characteristics(scene, groups, ROWS.value(scene))[1]
        tests = {in_sentence(name): test for name, test in made.tests.items()}
    tests.pop(scene.label(PCR), None)  # it gets sentences of its own
    table, outcomes = scene.dataset.table, list[Patients]()
    with suppress(Unavailable):
        outcomes.append(replace(responses(table, PCR, groups, "Yes", scene.shown), endpoint="pCR"))
    for key in list(dict.fromkeys([*usual_endpoint(scene), *endpoints(table)]))[:MOST_ENDPOINTS]:
        with suppress(Unavailable):
            outcomes.append(follow_up(table, key, groups, among=scene.shown))
    outcomes = [each.stratified(scene.dataset.adjustment(each.groups).strata) for each in outcomes]
    uncalled, own, found = int(groups.isna().sum()), calls(scene), flagged(scene)
    knows_patients = "patient" in table or all(map(tcga_patient, own.index))
    doubted = own.index.isin(found["sample"][found["severity"] == Severity.DOUBT]).sum()
    return sentences(
        _scope(scene),
        f"Samples that were not analysed as tumours: {scene.left_out}." if scene.left_out else "",
        f"No subtype could be assigned to {uncalled:,} of the samples." if uncalled else "",
        results_paragraph(own, in_sentence(NAMES[scene.scheme]), tests, outcomes, knows_patients),
        f"The checks put {doubted:,} of these {len(own):,} calls in doubt; they were kept." if doubted else "",
    )


def draw_results(scene: Scene) -> Drawing:
    text = results_text(scene)
    caption = "Written from the numbers on this page and on Outcomes. No comparison is adjusted for clinical variables."
    html = parts.prose(text, (), {"Copy": COPY} if scene.live else {})
    return Drawing(
        caption, len(calls(scene)), pd.DataFrame({"results": [text]}), html=html, subtitle=NAMES[scene.scheme]
    )


def methods_of(scene: Scene) -> MethodsText:
    """The one paragraph of Summary, of the Share sheet and of the study."""
    return methods_text(scene.dataset_in_use, OTHERS.value(scene))


def draw_methods(scene: Scene) -> Drawing:
    text = methods_of(scene)
    caption = (
        "It names the methods that gave this cohort a result, and the statistics that its data allow. "
        "Delete those that your paper does not use."
    )
    table = pd.DataFrame({"methods": str(text).splitlines()})
    html = parts.prose(text.paragraph, text.references, {"Copy": COPY})
    return Drawing(caption, len(scene.dataset.table), table, html=html)


def _scope(scene: Scene) -> str:
    filters = "; ".join(describe(scene, condition) for condition in scene.view.filters)
    return f"The analysis was restricted to {filters}." if filters else ""


TABLE = Panel("table-one", "Table 1", draw_table, (BY, SPLIT, ROWS), width=12)
RESULTS = Panel("results", "Results paragraph", draw_results, width=12)
METHODS = Panel(
    "methods", "Methods paragraph", draw_methods, (OTHERS,), width=12, when=lambda scene: scene.live, filtered=False
)  # a report ends with it
SECTION = Section("overview", "Overview", [SHARES, OTHER_SHARES, FLAGGED, RESULTS, TABLE, METHODS])
