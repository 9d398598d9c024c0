"""Which column fills a field, and when other data speak against it."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import subtype_explorer as se

from ....core.cohort import Scale
from ....core.errors import InputError
from ....core.ingest import Corrections, read_files
from ....core.ingest.clinical import read_clinical
from ....core.ingest.findings import Findings, Role
from ....core.ingest.labelled import Catalogue, LabelledTable
from ....core.ingest.table import FrameTable
from .made import write
from .test_clinical import N, P, read, values

YES, NO = "Yes", "No"


@pytest.mark.parametrize(
    ("field", "columns"),
    [
        ("chemo", {"Adjuvant chemotherapy": [YES, NO, NO], "Neoadjuvant chemotherapy": [NO, YES, NO]}),
        ("chemo", {"Chemo": [YES, NO, NO], "Chemo before surgery": [NO, YES, NO]}),
        ("grade", {"Tumor grade": ["3", "3", "2"], "Nottingham grade": ["2", "3", "1"]}),
        ("er", {"ER": ["pos", "neg", "pos"], "ER, central review": ["pos", "neg", "neg"]}),
        ("er", {"ER (core)": ["pos", "neg", "pos"], "ER (excision)": ["pos", "neg", "neg"]}),
        ("os_event", {"Death": ["1", "0", "0"], "Outcome": ["Alive", "Dead", "Dead"]}),
        ("size_mm", {"Size (mm)": ["12", "30", "9"], "Invasive size (mm)": ["12", "18", "4"]}),
    ],
)
def test_columns_that_disagree_are_asked_about(field, columns):
    clinical, findings = read(columns)
    (question,) = findings.questions
    assert (field in clinical, question.key, set(question.choices)) == (False, field, set(columns))
    first, second = (read(columns, columns={field: heading}) for heading in columns)
    assert values(first[0], field) != values(second[0], field)
    assert first[1].questions == second[1].questions == []


@pytest.mark.parametrize(
    ("field", "columns", "expected"),
    [
        ("er", {"ER": ["pos", "neg"], "ER %": ["90", "0"]}, [P, N]),
        ("er", {"ER": ["pos (24 hr fixation)", "neg"]}, [P, N]),
        ("er", {"er": ["1", "2"], "ER status": ["pos", "neg"]}, [P, N]),
        ("er", {"ER": ["pos", "neg"], "ER in metastasis": ["neg", "pos"]}, [P, N]),
        ("er", {"ER": ["pos", ""], "ER status": ["", "neg"]}, [P, N]),
        ("her2", {"HER2": ["pos", "neg"], "Anti-HER2 therapy": [NO, NO]}, [P, N]),
        ("her2", {"HER2 IHC": ["3+", "0", "0"], "IHC group": ["HER2+", "ER+", "ER+"]}, [P, N, N]),
        ("grade", {"Grade": ["1", "2"], "Nuclear grade": ["2", "3"]}, ["1", "2"]),
        ("grade", {"grade": ["7", "5"], "Histologic grade": ["2", "1"]}, ["2", "1"]),
        ("age", {"Age": ["50", "60"], "Age at menarche": ["12", "14"], "Age at surgery": ["51", "60"]}, [50, 60]),
        ("os_days", {"OS days": ["731", "10"], "OS months": ["24", "0"]}, [731, 10]),
        ("positive_nodes", {"Lymph nodes": ["0", "0", "0", "7", "1"]}, [0, 0, 0, 7, 1]),
        ("positive_nodes", {"Nodes examined": ["0", "0", "5"]}, [0, 0, 5]),
        ("positive_nodes", {"Nodes examined": ["12", "3", "9"], "Nodes positive": ["0", "0", "4"]}, [0, 0, 4]),
    ],
)
def test_the_better_evidence_is_taken_without_a_question(field, columns, expected):
    clinical, findings = read(columns)
    assert (values(clinical, field), findings.questions) == (expected, [])


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Clinical stage": ["IIA", "III"]}, {"clinical_stage": ["II", "III"]}),
        (
            {"pStage": ["I", "II"], "cStage": ["II", "II"]},
            {"stage": ["I", "II"], "pathological_stage": ["I", "II"], "clinical_stage": ["II", "II"]},
        ),
        ({"stage after NAC": ["0", "II"]}, {"post_treatment_stage": ["0", "II"]}),
        ({"pathologic_stage:ch1": ["I", "II"], "pcr": ["0", "0"]}, {"post_treatment_stage": ["I", "II"]}),
        ({"Stage": ["0", "II"], "RCB": ["0", "II"]}, {"post_treatment_stage": ["0", "II"]}),
        ({"Stage": ["III", "II"], "pcr": ["1", "0"]}, {"stage": ["III", "II"]}),
        ({"RCB class": ["RCB-0", "RCB-III"]}, {}),
    ],
)
def test_each_stage_goes_by_its_name(columns, expected):
    clinical, findings = read(columns)
    assert {
        name: values(clinical, name) for name in clinical if name.endswith("stage") and name not in columns
    } == expected
    assert findings.questions == findings.suggestions == []


@pytest.mark.parametrize(
    ("field", "columns"),
    [
        ("her2", {"HER2": ["pos", "pos", "pos", "neg"], "HER2 IHC": ["0", "1+", "3+", "0"]}),
        ("positive_nodes", {"pN": ["N0", "N0", "N1"], "Positive nodes": ["12", "3", "9"]}),
        ("size_mm", {"pT": ["T2", "T3", "T1"], "Size (mm)": ["2.5", "6", "1.2"]}),
        ("stage", {"Stage": ["0", "0", "II"], "pT": ["T2", "T3", "T2"]}),
        ("os_event", {"OS": ["0", "0", "1"], "days_to_death": ["90", "400", ""]}),
        ("pr", {"ER": ["neg"] * 6 + ["pos"], "PR": ["1"] * 6 + ["0"]}),
        ("rfs_days", {"OS days": ["900", "1200"], "RFS days": ["30", "39"], "RFS status": ["0", "0"]}),
    ],
)
def test_a_field_that_the_others_contradict_waits(field, columns):
    clinical, findings = read(columns)
    assert (field in clinical, findings.questions[0].correction, findings.questions[0].key) == (False, "confirm", field)
    assert field in read(columns, confirm={field: "keep"})[0]


@pytest.fixture(scope="module")
def scanb(shared):
    folder = shared / "cohorts/scanb"
    cohort = se.read(folder / "log2fpkm.tsv.gz", folder / "clinical.csv")
    return cohort.genes(["ESR1", "ERBB2"]), cohort.clinical[["er", "her2"]].dropna()


def against_rna(genes, columns, scale=Scale.ARRAY, **corrections):
    table, findings = FrameTable("sheet", columns.reset_index(), Role.CLINICAL), Findings()
    ids = list(columns.index)
    return read_clinical([table], ids, Corrections(**corrections), findings, genes.loc[ids], scale), findings.questions


@pytest.mark.parametrize("scale", [Scale.ARRAY, Scale.TPM])
@pytest.mark.parametrize("size", [24, 380])
def test_a_field_that_the_rna_contradicts_waits(scanb, size, scale):
    genes, true = scanb[0], scanb[1].sample(size, random_state=0)
    assert against_rna(genes, true, scale)[1] == []
    clinical, (question,) = against_rna(genes, true.assign(her2=true["er"]), scale)
    assert (question.key, "her2" in clinical, "er" in clinical) == ("her2", False, True)
    inverted = true.assign(er=true["er"].map({P: 0, N: 1}))
    clinical, (question,) = against_rna(genes, inverted, scale)
    assert ("er" in clinical, "ESR1 is lower" in question.text, "reverse" in question.choices) == (False, True, True)
    assert values(against_rna(genes, inverted, scale, confirm={"er": "reverse"})[0], "er") == list(true["er"])
    clinical, questions = against_rna(genes, inverted, scale, confirm={"er": "drop"})
    assert ("er" in clinical, questions) == (False, [])


def test_true_sheets_of_a_week_are_seldom_doubted(scanb):
    genes, true = scanb
    assert sum(bool(against_rna(genes, true.sample(12, random_state=seed))[1]) for seed in range(40)) <= 1


def test_rows_that_were_sorted_apart_from_their_ids_are_doubted(scanb):
    genes, true = scanb
    assert "er" not in against_rna(genes, true.sample(frac=1, random_state=0).set_axis(true.index))[0]


MERGED = {
    "few groups": "id,Age,Sex,Ward,Site,Nottingham grade,,,,ER,\n,,,,,Tubules,Nuclei,Mitoses,Grade,%,Intensity\n",
    "many groups": "id,Age,Other,,,Nottingham grade,,,,ER,\n,,Sex,Ward,Site,Tubules,Nuclei,Mitoses,Grade,%,Intensity\n",
    "groups above": ",,,,,Nottingham grade,,,,ER,\nid,Age,Sex,Ward,Site,Tubules,Nuclei,Mitoses,Grade,%,Intensity\n",
}


@pytest.mark.parametrize("layout", [*MERGED, "no second row"])
def test_a_score_under_a_merged_heading_is_not_the_grade(layout, table, tmp_path):
    scores = ["3,1,1,1,90,3", "3,2,1,2,80,2", "2,3,3,3,70,2", "3,2,2,2,95,3"]
    rows = "".join(f"{id},50,F,w,s,{score}\n" for id, score in zip(table.columns, scores, strict=True))
    headings = MERGED.get(layout, "id,Age,Sex,Ward,Site,Nottingham grade,,,,ER %,Intensity\n")
    found = read_files([write(tmp_path / "counts.tsv", table), write(tmp_path / "sheet.csv", headings + rows)])
    clinical = found.cohort.clinical
    assert (values(clinical, "er"), values(clinical, "age")) == ([P] * 4, [50] * 4)
    if layout in MERGED:
        assert (values(clinical, "grade"), found.reading.questions) == (["1", "2", "3", "2"], ())
    else:
        assert ("grade" in clinical, found.reading.questions[0].key) == (False, "grade")


def test_two_columns_in_one_unknown_coding_are_compared_in_it():
    (question,) = read({"Adjuvant chemo": ["1", "2"], "Neoadjuvant chemo": ["2", "1"]})[1].questions
    assert question.correction == "columns"


def tables(*frames):
    return [FrameTable(f"sheet {place}", pd.DataFrame(frame), Role.CLINICAL) for place, frame in enumerate(frames)]


def test_tables_join_through_any_chain_of_shared_ids():
    sheets = tables(
        {"Case": ["c2", "c1"], "Age": [60, 50]},
        {"Block": ["B-9", "B-7"], "Case": ["c1", "c2"], "Ward": ["x", "y"]},
        {"sample": ["a", "b"], "Block": ["B-9", "B-7"]},
    )
    assert values(read_clinical(sheets, ["a", "b"], Corrections(), Findings()), "age") == [50, 60]


def test_a_shared_column_that_is_no_id_joins_nothing():
    sheets = tables({"sample": ["a", "b"], "Age": [50, 60]}, {"sample": ["x", "y"], "Age": [50, 60], "ER": [P, N]})
    assert "er" not in read_clinical(sheets, ["a", "b"], Corrections(), Findings())


def test_a_later_upload_counts_under_any_heading():
    first = {"sample": ["a", "b"], "er": ["1", "1"], "age": [50, 60], "Size (cm)": [1, 2]}
    sheets = tables(first, {"sample": ["a"], "patient": ["p"], "ER status": ["neg"], "Age": [55], "Size (mm)": [33]})
    sheets[1].arrival = 1
    clinical = read_clinical(sheets, ["a", "b"], Corrections(), Findings())
    assert [values(clinical, name) for name in ("er", "age", "size_mm")] == [[N, P], [55, 60], [33, 20]]


@pytest.mark.parametrize("kind", ["sav", "dta", "xport"])
def test_a_statistics_package_gives_its_labels(kind, table, tmp_path):
    sheet = pd.DataFrame(
        {"id": table.columns, "v1": [2.0, 1, 7, np.nan], "time": [12.0, 24, 6, 3], "status": [1.0, 0, 0, 1]}
    )
    labels = {"column_labels": {"v1": "Chemotherapy", "time": "Follow-up (months)"}}
    if kind == "xport":  # it holds no labels of codes
        sheet["v1"] = [NO, YES, "", ""]
    else:
        labels["variable_value_labels"] = {"v1": {1: YES, 2: NO} | ({7: "Not known"} if kind == "dta" else {})}
    getattr(pyreadstat, f"write_{kind}")(
        sheet, tmp_path / "sheet", **labels, **({"missing_ranges": {"v1": [7]}} if kind == "sav" else {})
    )
    counts = write(tmp_path / "counts.tsv", table)
    clinical = se.read(counts, tmp_path / "sheet").clinical
    assert (values(clinical, "chemo"), values(clinical, "os_days")[0]) == ([NO, YES, None, None], 365.25)
    with pytest.raises(InputError, match="damaged or cut short"):
        se.read(counts, write(tmp_path / "cut", (tmp_path / "sheet").read_bytes()[:200]))


def counts_of(cohort, name):
    return cohort.clinical[name].value_counts().to_dict()


def test_the_sheets_that_a_release_misread(shared):
    def cohort(name, sheet="clinical.csv", expression="expression.tsv"):
        return se.read(shared / "failing" / name / expression, shared / "failing" / name / sheet)

    groups = se.classify(cohort("ihc-subtype-read-as-her2")).table["receptor_group"]
    assert groups.value_counts().loc[["HR+/HER2-", "HR-/HER2-", "HR-/HER2+"]].tolist() == [6, 4, 2]
    report = cohort("pathology-report-cells")
    assert [counts_of(report, name)[P] for name in ("er", "pr", "her2")] == [6, 5, 2]
    assert report.clinical[["ki67", "pt", "node_group"]].notna().all(axis=None)
    ish = cohort("", "her2-ish-groups.csv", "clean/panel.tsv").clinical["her2"]
    assert ish.tolist() == [N, N, N, P, P, P, N, N]
    assert cohort("depmap-model-id", "Model.csv", "expression.csv").clinical["age"].count() == 8
    spss = cohort("spss-sav", "clinical.sav")
    assert (counts_of(spss, "er"), counts_of(spss, "os_event")[1]) == ({P: 5, N: 5}, 4)
    assert values(spss.clinical, "size_mm")[:3] == [12, 21, None]


def test_a_sas_catalogue_labels_the_codes_of_its_data():
    data = LabelledTable("data", pd.DataFrame({"id": ["a", "b"], "er": [2.0, 1.0]}), ["", ""], {"er": "STATUS"})
    sheets = [Catalogue("formats", {"STATUS": {1.0: P, 2.0: N}}), data]
    assert values(read_clinical(sheets, ["a", "b"], Corrections(), Findings()), "er") == [N, P]


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("hr", ["1", "0", "1"], [P, N, P]),
        ("HR status", ["HR+", "HR-", "HR+"], [P, N, P]),
        ("Hormone receptor (HR)", ["yes", "no", "yes"], [P, N, P]),
        ("HR", ["0.62", "1", "1"], None),  # hazard ratios
        ("HR", ["72", "88", "64"], None),  # heart rates
        ("hr", ["0", "1", "24"], None),  # hours
    ],
)
def test_hr_is_the_hormone_receptors_only_if_its_cells_are_a_status(heading, cells, expected):
    clinical, findings = read({heading: cells})
    assert (list(clinical), findings.questions) == (["hormone_receptor" if expected else heading], [])
    assert not expected or values(clinical, "hormone_receptor") == expected


def test_the_hormone_receptors_give_the_receptor_group_unless_the_rna_contradicts_them(shared):
    sheet = pd.read_csv(shared / "cohorts/ispy2/clinical.csv", dtype={"sample": str})
    matrix = pd.read_csv(shared / "cohorts/ispy2/log2.tsv.gz", sep="\t", index_col=0)
    table = se.classify(se.read(matrix, sheet), methods=["receptor_group"]).table.loc[sheet["sample"]]
    assert table["receptor_group"].tolist() == sheet["hr"].map({1: "HR+/HER2-", 0: "HR-/HER2-"}).tolist()
    assert "hormone_receptor" not in se.read(matrix, sheet.assign(hr=1 - sheet["hr"])).clinical
