"""Screen, Plot, Split by, One gene and the table of models: each equals the special case that it stands for."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from docx import Document
from scipy.stats import fisher_exact, kruskal, spearmanr

from ....components.explore import plot
from ....components.genes import differential, one_gene
from ....components.outcomes.survival import curves, marker, models, response, screen
from ....components.sharing.descriptions import described
from ....components.sharing.downloads import table_file
from ....core.analysis.summary.table_one import INDENT
from ....core.export.model_table import journal_p
from ....core.figures.volcano import volcano
from ....core.views.scene import Scene
from ....core.views.view import Condition
from ....pages.outcomes import PAGE
from .test_outcomes import study

PLACEBO = (Condition(column="arm", values=("placebo",)),)


@pytest.mark.parametrize(
    ("draw", "option"),
    [(curves.draw_full, "survival_split"), (response.draw_rates, "response_split"), (plot.draw, "plot_split")],
)
def test_a_part_of_a_split_equals_the_filter_to_it_and_the_parts_share_their_axes(draw, option):
    options = {"plot_x": "kind", "plot_y": "age"}
    split, alone = draw(study(options=options | {option: "arm"})), draw(study(options=options, filters=PLACEBO))
    part = split.table[split.table["part"] == "Treatment arm: placebo"].drop(columns="part")
    assert part.reset_index(drop=True).equals(alone.table.reset_index(drop=True))
    assert split.n == 90
    layout = split.figure["layout"]
    left, right = (
        layout[f"yaxis{trace['yaxis'][1:]}"] for trace in (split.figure["data"][0], split.figure["data"][-2])
    )
    assert right.get("matches") == "y" or right["range"] == left["range"]
    first, second = (layout[name]["domain"] for name in layout if name.startswith("xaxis"))
    assert first[1] < second[0]


@pytest.mark.parametrize("draw", [curves.draw_rates, curves.draw_pairs])
def test_the_tables_beside_the_curves_follow_the_split(draw):
    split, alone = draw(study(options={"survival_split": "arm"})).table, draw(study(filters=PLACEBO)).table
    column = "part" if "part" in split else "Within"
    part = split[split[column] == "Treatment arm: placebo"].drop(columns=column)
    assert part.reset_index(drop=True).equals(alone)


def test_the_same_patients_have_one_ratio_per_sd_whether_they_are_a_class_or_a_filter():
    options = {"one_gene": "A0", "one_gene_by": "kind", "marker_tested": "@gene:A0", "marker_subgroups": []}
    only_b = study(options=options, filters=(Condition(column="kind", values=("B",)),))
    ratio = one_gene.draw_ratios(study(options=options)).table.set_index("group").loc["B", "ratio"]
    others = (
        one_gene.draw_ratios(only_b).table["ratio"].iloc[0],
        one_gene.draw_cohorts(only_b).table["hazard_ratio_per_sd"].iloc[0],
        marker.draw_subgroups(only_b).table["hazard_ratio"].iloc[0],
    )
    assert others == pytest.approx([ratio] * 3, rel=1e-3)
    assert "only kind: B" in one_gene.draw_cohorts(only_b).caption


@pytest.mark.parametrize("end", ["top", "bottom"])
def test_a_quartile_stands_against_the_rest_in_survival_and_in_one_gene(end):
    options = {"survival_by": "@gene:A0", "split": end, "one_gene": "A0", "one_gene_by": None, "marker_cut": end}
    for draw in (curves.draw_full, one_gene.draw_halves):
        drawing = draw(study(options=options))
        assert drawing.table.groupby("group")["at_risk"].max().to_dict() == {f"{end.title()} quartile": 23, "Rest": 67}
        assert "quartile against Rest" in drawing.caption
    assert list(one_gene.draw_ratios(study(options=options)).table["group"]) == ["All"]


def test_a_group_keeps_its_row_at_risk_where_a_part_lacks_another():
    figure = curves.draw_full(study(options={"survival_split": "half"})).figure
    assert figure["layout"]["yaxis2"]["ticktext"] == figure["layout"]["yaxis5"]["ticktext"]
    assert [set(trace["y"]) for trace in figure["data"] if trace["mode"] == "text"] == [{0, 1, 2}, {0, 1, 2, 3}]


def test_two_curves_show_the_hazard_ratio_of_their_cox_model():
    scene = study(options={"survival_by": "pcr", "cox_reference": "No", "cox_covariates": []})
    ratio = models.draw_univariable(models.patients, scene).table["hazard_ratio"].dropna().item()
    drawing = curves.draw_full(scene)
    assert f"of Yes against No is {ratio:.2f} (" in drawing.caption
    assert f"hazard ratio {ratio:.2f}" in drawing.figure["layout"]["annotations"][-1]["text"]
    assert "hazard ratio" not in curves.draw_full(study()).caption


def test_plot_draws_and_tests_whatever_the_two_variables_are():
    table = study().table.join(study().expression(["A0"]))
    expected = {
        ("age", "@gene:A0"): ("scatter", spearmanr(table["age"], table["A0"]).pvalue),
        ("age", "arm"): ("scatter", kruskal(*(ages for _, ages in table["age"].groupby(table["arm"]))).pvalue),
        ("pcr", "arm"): ("heatmap", fisher_exact(table.groupby(["pcr", "arm"]).size().unstack()).pvalue),
    }
    for (first, second), (kind, p) in expected.items():
        for x, y in ((first, second), (second, first)):
            drawing = plot.draw(study(options={"plot_x": x, "plot_y": y}))
            assert (drawing.figure["data"][0]["type"], drawing.n) == (kind, 90)
            assert f"p = {p:#.2g}" in drawing.caption


def test_the_correlation_is_written_above_the_highest_point_of_a_scatter():
    scene = study(options={"plot_x": "@gene:A0", "plot_y": "age"})
    top = plot.draw(scene).figure["layout"]["yaxis"]["autorangeoptions"]["include"]
    assert top > scene.table["age"].max() + 0.1 * np.ptp(scene.table["age"])


def test_plot_counts_a_patient_once():
    scene = study(options={"plot_x": "age", "plot_y": "@gene:A0"})
    cohort = replace(scene.dataset.cohort, clinical=scene.dataset.cohort.clinical.assign(patient=np.arange(90) // 2))
    assert plot.draw(Scene(replace(scene.dataset, cohort=cohort), scene.view)).n == 45


@pytest.mark.parametrize("outcome", ["os", "pcr"])
def test_the_screens_top_row_equals_the_biomarker_panel_and_a_click_opens_its_marker(outcome):
    options = {
        "screen_of": "genes",
        "marker_outcome": outcome,
        "screen_covariates": ["age"],
        "marker_covariates": ["age"],
    }
    drawing = screen.draw_strongest(study(options=options))
    top, squares = drawing.table.iloc[0], drawing.figure["data"][0]
    single = marker.draw_added_value(study(options=options | {"marker_tested": f"@gene:{top['marker']}"})).table.iloc[0]
    assert top[["lower_95", "upper_95", "p"]].tolist() == pytest.approx(single[["lower_95", "upper_95", "p"]], rel=1e-3)
    assert (len(drawing.table), len(squares["x"])) == (58, 20)
    for clicked in (squares["customdata"][3], drawing.table["marker"].iloc[-1]):
        opened = screen.draw_marker(study(options=options | {squares["meta"]["option"]: clicked}))
        assert f"by {clicked}, split at its median" in opened.subtitle


def test_a_screen_in_each_arm_has_one_fdr_and_names_the_genes_that_it_lacks():
    scene = study(options={"screen_of": "listed", "screen_genes": "A0 N1 BRCA9", "screen_within": "arm"})
    drawing = screen.draw_strongest(scene)
    assert sorted(drawing.table["group"]) == ["new drug", "new drug", "placebo", "placebo"]
    assert drawing.table["fdr"].max() == drawing.table["p"].max()
    assert "BRCA9" in drawing.notes[0]
    assert set(screen.draw_volcano(scene).figure["data"][2]["customdata"]) == {"A0"}


def test_biomarker_opens_on_the_marker_that_was_just_viewed():
    screened = study(options={"screen_of": "listed", "screen_genes": "A0 N1", "screen_marker": "N1"})
    assert screen.SECTION.hands_on(screened) == {"marker_tested": "@gene:N1"}
    assert one_gene.SECTION.hands_on(study(options={"one_gene": "A1"})) == {"marker_tested": "@gene:A1"}
    assert one_gene.SECTION.hands_on(study()) == {}


def test_a_volcano_has_the_boxes_colours_and_names_its_first_gene_inside_the_plot():
    scene = study(options={"differential_by": "kind", "differential_first": "B", "least_change": 20})
    points, boxes = (panel.draw(scene) for panel in differential.PANELS[:2])
    traces = *points.figure["data"][1:], *boxes.figure["data"][:2]
    lower, higher, first, second = (trace["marker"]["color"] for trace in traces)
    assert (higher, lower) == (first, second)
    assert higher == scene.colours("kind")["B"]
    assert [label["text"] for label in points.figure["layout"]["annotations"]] == [points.table.index[0]]
    far = pd.DataFrame({"log2_fold_change": [3, -3], "fdr": 0.001}, ["Hallmark: HYPOXIA", "Pathway: Androgen"])
    assert [label["xanchor"] for label in volcano(far, 0, "")["layout"]["annotations"]] == ["right", "left"]


def test_one_gene_is_tested_and_cut_within_each_group():
    scene = study(options={"one_gene": "A0", "one_gene_by": "kind"})
    ratios = one_gene.draw_ratios(scene).table.set_index("group")
    assert ratios["note"].to_dict() == {"A": "", "B": "", "C": "", "tiny": "Too small", "All": ""}
    assert ratios.loc["All", "lower_95"] > 1 > ratios.loc["A", "lower_95"]  # class A does badly, whatever its A0
    at_start = one_gene.draw_halves(scene).table.query("years == 0 and part == 'kind: A'")
    assert at_start["at_risk"].tolist() == [15, 14]
    assert set(one_gene.draw_correlated(scene).table.index[:5]) == {"A1", "A2", "A3", "A4", "A5"}


def test_one_gene_compares_tumours_with_their_patients_normal_tissue():
    scene = study(options={"one_gene": "A0"})
    clinical = scene.dataset.cohort.clinical
    kinds = np.where(clinical["kind"] == "B", "Normal", "Tumour")
    cohort = replace(scene.dataset.cohort, clinical=clinical.assign(patient=np.arange(90) // 3, sample_type=kinds))
    drawing = one_gene.draw_normal(Scene(replace(scene.dataset, cohort=cohort), scene.view))
    (fact,) = drawing.facts
    assert "29 patients" in fact.label
    assert 2.5 < float(fact.value.split(",")[0]) < 3.5


def test_one_gene_is_shown_by_its_alterations_among_the_profiled():
    scene = study(options={"one_gene": "A0"})
    copies = pd.DataFrame({"A0": np.where(scene.table["kind"] == "A", 2, 0)}, scene.table.index)[:60]
    dataset = replace(scene.dataset, cohort=replace(scene.dataset.cohort, copy_number=copies))
    drawing = one_gene.draw_alterations(Scene(dataset, scene.view))
    assert {fact.label: fact.value for fact in drawing.facts} == {
        "Amplification": "20 of 60",
        "Deep deletion": "0 of 60",
    }
    assert drawing.table.iloc[:, 0].value_counts().to_dict() == {"Not altered": 40, "Amplification": 20}


@pytest.mark.parametrize(("section", "panel"), [("cox", models.TABLE), ("response", models.TABLE_OF_ODDS)])
def test_the_table_of_models_opens_in_word_with_both_forests_numbers(section, panel):
    scene, section = study(filters=(Condition(column="age", low=30),)), PAGE.section(section)
    drawing = described(scene, section, panel)
    document = Document(io.BytesIO(table_file(scene, panel.title, drawing, "docx").content))
    rows = {row.cells[0].text: [cell.text for cell in row.cells[1:]] for row in document.tables[0].rows}
    for column, key in ((1, "univariable"), (4, "multivariable")):
        forest = described(scene, section, next(each for each in section.panels if each.key == key)).table
        term = forest[forest["level"] == "B"].iloc[0]
        assert rows[f"{INDENT}B"][column].endswith(f"({term['lower_95']:.2f}–{term['upper_95']:.2f})")
        assert rows[f"{INDENT}B"][column + 1] == journal_p(term["p"])
    assert rows[f"{INDENT}A"][1] == "Reference"
    assert "Only Age: from 30" in document.paragraphs[-1].text


def test_a_p_value_is_rounded_without_crossing_a_threshold():
    rounded = [journal_p(p) for p in (0.0004, 0.0042, 0.031, 0.0462, 0.0538, 0.47, 0.997)]
    assert rounded == ["< 0.001", "0.004", "0.03", "0.046", "0.054", "0.47", "> 0.99"]
