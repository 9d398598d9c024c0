import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ....core.errors import InputError
from ....core.ingest import Corrections, read_cohort, read_files
from ....core.ingest.clinical import read_clinical
from ....core.ingest.findings import Findings, Role
from ....core.ingest.table import FrameTable
from ....core.resources import DATA

nan = np.nan
P, N, E = "Positive", "Negative", "Equivocal"


def read(columns, /, samples=None, **corrections):
    rows = len(next(iter(columns.values())))
    ids = [f"s{row}" for row in range(rows)]
    table = FrameTable("sheet.csv", pd.DataFrame({"sample": ids} | columns), Role.CLINICAL)
    table.stated, findings = True, Findings()
    return read_clinical([table], samples or ids, Corrections(**corrections), findings), findings


def values(frame, name):
    return [None if pd.isna(value) else value for value in frame[name]]


@pytest.mark.parametrize(
    ("heading", "cells", "field", "expected"),
    [
        ("ER", ["Positive", "pos", "+", "ER+", "NEG", "[Not Available]"], "er", [P, P, P, P, N, None]),
        ("ER status", ["+", "-", "−", "ER-"], "er", [P, N, N, N]),
        ("ER status", ["Positive", "Negative", "-"], "er", [P, N, None]),
        ("ER_IHC", ["Positve", "Positive (90%)", "weakly positive"], "er", [P, P, P]),
        ("er", ["1", "0", "1.0"], "er", [P, N, P]),
        ("Oestrogen receptor", ["95%", "0%", "<1%", "1%", "10-19%"], "er", [P, N, N, P, P]),
        ("PgR (%)", ["80", "0", "0,5", "1"], "pr", [P, N, N, P]),
        ("pr", ["0.9", "0", "0.005", "1"], "pr", [P, N, N, P]),
        ("ER Allred", ["8", "2", "0", "3"], "er", [P, N, N, P]),
        ("HER2", ["0", "1+", "2+", "3+"], "her2", [N, N, E, P]),
        ("HER2", ["0", "1", "2", "3"], "her2_ihc", ["0", "1+", "2+", "3+"]),
        ("HER2", ["0", "1"] * 5, "her2", [N, P] * 5),
        ("HER2 status", ["1"], "her2", [P]),
        ("HER2/CEP17 ratio", ["1.2", "3"], "her2", [N, P]),
        ("er status:ch1", ["pos", "neg"] * 10 + ["positive, then negative"], "er", [P, N] * 10 + [None]),
        ("ER (1=pos, 2=neg)", ["1", "2", "9"], "er", [P, N, None]),
        ("HER2", ["2+ (FISH amplified)", "2+/ISH-", "2+ FISH neg", "Negative (1+)"], "her2", [P, N, N, N]),
        ("HER2 status", ["HER2+", "HER2-", "HER2-low", "equivocal"], "her2", [P, N, N, E]),
        ("HER2", ["HER2+", "1+", "-"], "her2", [P, N, None]),
        ("HER2", ["0", "+", "++", "+++"], "her2_ihc", ["0", "1+", "2+", "3+"]),
        ("Ki-67 (%)", ["20", "21", "5%", ">30%"], "ki67", ["Low", "High", "Low", "High"]),
        ("Ki67", ["high", "Low"], "ki67", ["High", "Low"]),
        ("Tumour size (cm)", ["2,1", "1.5", "12 mm"], "size_mm", [21, 15, 12]),
        ("size", ["22", "15", "999", "8"], "size_mm", [22, 15, None, 8]),
        ("size", ["2.2", "1.5", "3"] * 4, "size_mm", [22, 15, 30] * 4),
        ("Tumor size", ["pT1c", "T2", "TX"], "pt", ["T1c", "T2", None]),
        ("Positive nodes", ["0", "3/12", "4", "99"], "node_group", ["0", "1-3", "4+", None]),
        ("node", ["0", "1"], "node_group", ["0", P]),
        ("pN", ["N0 (i+)", "pN1mi", "2a", "NX"], "node_group", ["0", "1-3", "4+", None]),
        ("Grade", ["G1", "II", "3.0", "poorly differentiated"], "grade", ["1", "2", "3", "3"]),
        ("stage", ["Stage IIA", "3", "iv", "Stage X"], "stage", ["II", "III", "IV", None]),
        ("age_at_diagnosis", ["18262.5", "21915"], "age", [50, 60]),
        ("os_event", ["0", "1"], "os_event", [0, 1]),
        ("status", ["1", "2", "1"], "os_event", [0, 1, 0]),
        ("OS_STATUS", ["0:LIVING", "1:DECEASED"], "os_event", [0, 1]),
        ("Vital status", ["Alive", "DEAD", "2: dead", "1: alive"], "os_event", [0, 1, 1, 0]),
        ("alive", ["yes", "no"], "os_event", [0, 1]),
        ("DSS status", ["Died of disease", "Died of other causes", "Living"], "dss_event", [1, 0, 0]),
        ("OS (months)", ["12", "-1"], "os_days", [365.25, -30.4375]),
        ("Overall survival, years", ["2"], "os_days", [730.5]),
        ("OS.time", ["1,234", "87", "2,000.5"], "os_days", [1234, 87, 2000.5]),
        ("OS (months)", ["12", "24", "999"], "os_days", [365.25, 730.5, None]),
        ("Months of disease-specific survival", ["12"], "dss_days", [365.25]),
        ("Status (0=dead, 1=alive)", ["0", "1"], "os_event", [1, 0]),
        ("demographic.vital_status", ["Dead", "AWD"], "os_event", [1, 0]),
        (
            "DSS status",
            ["0:ALIVE OR DEAD TUMOR FREE", "1:DEAD WITH TUMOR", "died without disease"],
            "dss_event",
            [0, 1, 0],
        ),
        ("RFS status", ["RecurrenceFree", "Relapse"], "rfs_event", [0, 1]),
        ("size", ["0", "22", "15", "30"], "size_mm", [None, 22, 15, 30]),
        ("Positive nodes", ["0/0", "0/12", "-"], "node_group", [None, "0", None]),
        ("Nodal status", ["+", "-"], "node_group", [P, "0"]),
        ("lymph_nodes_examined_he_count", ["0", "1"], "positive_nodes", [0, 1]),
        ("t.dmfs", ["1460", "274"], "dmfs_days", [1460, 274]),
    ],
)
def test_field_is_understood(heading, cells, field, expected):
    clinical, findings = read({heading: cells})
    assert values(clinical, field) == expected
    assert findings.questions == []


@pytest.mark.parametrize(
    ("heading", "cells", "field", "answer", "expected"),
    [
        ("size", ["1", "2", "4"], "size_mm", "cm", [10, 20, 40]),
        ("er", ["1", "2"], "er", "1-positive", [P, N]),
        ("er", ["0", "1", "9", "1"], "er", "0-1", [N, P, None, P]),
        ("HER2", ["0", "1", "2"], "her2", "score", [N, N, E]),
        ("OS time", ["3", "12.5"], "os_days", "years", [1095.75, 4565.625]),
        ("censored", ["0", "1"], "os_event", "0-event", [1, 0]),
        ("os_event", ["0", "1", "2"], "os_event", "any-event", [0, 1, 1]),
        ("nodes", ["0", "2", "3"], "positive_nodes", "count", [0, 2, 3]),
        ("Node status", ["0", "1", "9"], "node_group", "status", ["0", P, None]),
        ("Node status", ["1", "2"], "node_group", "1-negative", ["0", P]),
        ("size", ["1.5", "2", "3", "22"] * 3, "size_mm", "mm", [1.5, 2, 3, 22] * 3),
        ("er", ["0", "1", "99", "-9"], "er", "0-1", [N, P, None, None]),
        ("er", ["5", "291", "0"], "er", "fmol", [N, P, N]),
        ("ER %", ["0.5", "0"], "er", "percent", [N, N]),
        ("HER2", ["1"], "her2", "score", [N]),
        ("HER2 status", ["1", "2", "9"], "her2", "1-positive", [P, N, None]),
        ("FISH", ["1.0"], "her2_ish", "ratio", [N]),
        ("Ki67", ["1"], "ki67", "percent", ["Low"]),
        ("Chemotherapy", ["1", "2"], "chemo", "1-no", ["No", "Yes"]),
        ("Relapse free", ["yes", "no"], "rfs_event", "0-event", [0, 1]),
        ("alive", ["1", "2"], "os_event", "2-event", [0, 1]),
        ("OS time", ["12", "24", "999"], "os_days", "months", [365.25, 730.5, None]),
    ],
)
def test_ambiguous_field_waits_for_an_answer(heading, cells, field, answer, expected):
    clinical, findings = read({heading: cells})
    (question,) = findings.questions
    assert field not in clinical
    assert (question.key, answer in question.choices, question.blocking) == (field, True, False)
    assert values(read({heading: cells}, codings={field: answer})[0], field) == expected


@pytest.mark.parametrize(
    ("heading", "opening"),
    [
        ("os_years", "Read as years, and converted to days. 3 values from 548"),
        ("Tumour size (cm)", "Read as centimetres, and converted to mm. 3 values from 15"),
        ("os_days", "Read as days. 3 values"),
    ],
)
def test_a_conversion_of_units_is_named(heading, opening):
    _, findings = read({heading: ["1.5", "2", "3"], "os_event": ["0", "1", "0"]})
    assert any(each.summary.startswith(opening) for each in findings.fields)


def test_ish_settles_an_equivocal_score():
    clinical, _ = read({"HER2 IHC": ["2+", "2+", "2+", "3+", "0"], "FISH": ["amplified", "not amplified", "", "", ""]})
    assert values(clinical, "her2") == [P, N, E, P, N]


def test_a_count_of_nodes_replaces_a_bare_positive():
    clinical, _ = read({"node status": ["pos", "pos", "neg"], "positive_nodes": ["5", "", ""]})
    assert values(clinical, "node_group") == ["4+", P, "0"]


def test_survival_from_dates():
    dates = {
        "Date of diagnosis": ["13/01/2020", "01/02/2020", "2020-03-01"],
        "Date of death": ["23/01/2020", "", ""],
        "Last follow-up": ["", "01/03/2020", "5 March 2020"],
    }
    clinical, findings = read(dates)
    assert (values(clinical, "os_days"), values(clinical, "os_event")) == ([10, 29, 4], [1, 0, 0])
    assert findings.questions == []


def test_a_relapse_date_is_censored_at_the_survival_time():
    columns = {"diagnosis_date": ["2020-01-01"] * 2, "relapse_date": ["2020-01-11", ""], "os_days": ["900", "700"]}
    clinical, _ = read(columns)
    assert (values(clinical, "rfs_days"), values(clinical, "rfs_event")) == ([10, 700], [1, 0])


def test_the_dates_of_events_alone_give_no_endpoint():
    clinical, _ = read({"diagnosis_date": ["2020-01-01"] * 2, "death_date": ["2020-01-11", ""]})
    assert not {"os_days", "os_event"} & set(clinical)


def test_dates_that_read_both_ways_are_asked_about():
    dates = {"diagnosis_date": ["01/02/2020"], "last_contact": ["01/03/2020"], "vital_status": ["Alive"]}
    clinical, findings = read(dates)
    assert ("os_days" in clinical, [question.key for question in findings.questions]) == (False, ["dates"])
    assert values(read(dates, codings={"dates": "month-first"})[0], "os_days") == [1]


def test_survival_as_the_gdc_gives_it():
    columns = {"vital_status": ["Dead", "Alive"], "days_to_death": ["90", "'--"], "days_to_last_follow_up": ["5", "30"]}
    clinical, _ = read(columns)
    assert (values(clinical, "os_days"), values(clinical, "os_event")) == ([90, 30], [1, 0])


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"time": "900", "status": "1", "relapse": "0"}, {"os_days": 900, "os_event": 1, "rfs_event": 0}),
        ({"rfstime": "900", "status": "1"}, {"rfs_days": 900, "rfs_event": 1}),
        ({"rfstime": "900", "status": "Dead"}, {"rfs_days": 900, "os_event": 1}),
        ({"time": "900", "status": "Relapse"}, {"rfs_days": 900, "rfs_event": 1}),
        ({"time": "900", "relapse": "1"}, {"rfs_days": 900, "rfs_event": 1}),
        ({"DRFS.time": "900", "DRFS": "1"}, {"drfs_days": 900, "drfs_event": 1}),
    ],
)
def test_a_time_is_paired_with_its_own_status(columns, expected):
    clinical, _ = read({heading: [cell] for heading, cell in columns.items()})
    assert clinical.iloc[0].to_dict() == expected


def test_a_status_that_fits_two_endpoints_is_given_to_neither():
    clinical, findings = read({"rfs_days": ["500"], "status": ["1"], "os_days": ["900"]})
    assert not {"os_event", "rfs_event"} & set(clinical)
    assert "'status' could be os_event or rfs_event" in findings.notes[0]


def test_an_event_without_a_usable_date_has_no_time():
    columns = {
        "Surgery date": ["2020-01-05"] * 4,
        "Diagnosis date": ["2020-01-01"] * 4,
        "Last contact": ["2020-01-21"] * 4,
        "Death date": ["2020-01-31", "2020-01-31", "2021", ""],
        "Relapse date": ["2020-01-11", "", "", ""],
        "Relapse": ["yes", "yes", "no", "no"],
    }
    assert "os_days" not in read(columns)[0]
    clinical, _ = read(columns, meanings={"death_date": {"2021": "Unknown"}})
    assert (values(clinical, "os_days"), values(clinical, "os_event")) == ([30, 30, None, 20], [1, 1, None, 0])
    assert values(clinical, "rfs_days") == [10, None, None, 20]


def test_those_without_a_time_to_relapse_are_censored_at_their_follow_up():
    clinical, _ = read({"Time to relapse (days)": ["50", ""], "Relapse": ["1", "0"], "Follow-up days": ["70", "80"]})
    assert values(clinical, "rfs_days") == [50, 80]


def test_a_death_after_the_last_follow_up_is_timed_by_the_death():
    columns = {"follow_up_days": ["5", "100"], "days_to_death": ["900", ""], "vital_status": ["Dead", "Alive"]}
    assert values(read(columns)[0], "os_days") == [900, 100]


def test_a_plus_in_an_id_is_not_punctuation():
    clinical, _ = read({"sample": ["CD44-", "b"], "age": ["50", "60"]}, samples=["CD44+", "b"])
    assert values(clinical, "age") == [None, 60]


def test_an_endpoint_of_the_users_own_is_decoded_too():
    clinical, _ = read({"ibtr_months": ["12", "24"], "ibtr_event": ["1", "2"]})
    assert (values(clinical, "ibtr_days"), values(clinical, "ibtr_event")) == ([365.25, 730.5], [0, 1])


def test_a_value_that_is_not_understood_is_named_and_kept():
    clinical, findings = read({"er": ["pos", "neg"] * 10 + ["see notes"]})
    assert values(clinical, "er")[-3:] == [P, N, None]
    assert values(clinical, "er (as typed)")[-3:] == ["pos", "neg", "see notes"]
    assert findings.fields[0].unknown == ("see notes",)


def test_other_columns_keep_their_values():
    columns = {"BMI": ["21,5", "NA"], "ward": ["007", "12"], "note": ["<script>", "=SUM(A1)"], "year": ["2001", "2002"]}
    clinical, _ = read(columns)
    assert {name: values(clinical, name) for name in clinical} == {
        "BMI": [21.5, None],
        "ward": ["007", "12"],
        "note": ["<script>", "=SUM(A1)"],
        "year": [2001, 2002],
    }


def test_the_user_can_name_a_column_or_withdraw_one():
    clinical, _ = read({"er": ["pos"], "Rezeptor": ["neg"], "age": ["50"]}, columns={"er": "Rezeptor", "age": ""})
    assert (values(clinical, "er"), "age" in clinical, values(clinical, "age (as typed)")) == ([N], False, [50])


def test_a_coding_that_the_field_lacks_is_refused():
    with pytest.raises(InputError, match="months"):
        read({"er": ["pos"]}, codings={"er": "months"})


def test_ids_match_loosely_and_the_unmatched_are_listed():
    columns = {"sample": ["1-a", "Åsa 2", "003", "extra"], "age": ["41", "42", "43", "44"]}
    clinical, findings = read(columns, samples=["X1.A", "åsa_2", "3", "lonely"])
    assert values(clinical, "age") == [41, 42, 43, None]
    assert (findings.matches[0].unmatched, findings.without_clinical) == (("extra",), ["lonely"])


def test_rows_that_disagree_give_no_value():
    columns = {"sample": ["a", "a", "b"], "age": ["50", "", "60"], "er": ["pos", "neg", "neg"]}
    clinical, findings = read(columns, samples=["a", "b"])
    assert (values(clinical, "age"), values(clinical, "er")) == ([50, 60], [None, N])
    assert "disagree about a" in findings.notes[0]


def test_a_table_of_patients_joins_through_the_table_of_samples():
    patients = FrameTable("patients", pd.DataFrame({"PATIENT_ID": ["p2", "p1"], "AGE": [60, 50]}))
    samples = FrameTable("samples", pd.DataFrame({"PATIENT_ID": ["p1", "p1", "p2"], "SAMPLE_ID": ["a", "b", "c"]}))
    clinical = read_clinical([patients, samples], ["a", "b", "c"], Corrections(), Findings())
    assert (values(clinical, "patient"), values(clinical, "age")) == (["p1", "p1", "p2"], [50, 50, 60])


def test_a_sheet_with_samples_in_columns():
    table = FrameTable("sheet", pd.DataFrame({"field": ["age", "ER"], "a": ["50", "pos"], "b": ["60", "neg"]}))
    clinical = read_clinical([table], ["b", "a"], Corrections(), Findings())
    assert (values(clinical, "age"), values(clinical, "er")) == ([60, 50], [N, P])


def test_a_sheet_of_other_patients_is_refused(tmp_path):
    (tmp_path / "wrong.csv").write_text("sample,age,er\nA1,50,pos\nA2,60,neg\n")
    with pytest.raises(InputError, match=r"wrong\.csv: none of its ids \(A1, A2\).*TCGA"):
        read_cohort([DATA / "templates/expression.csv", tmp_path / "wrong.csv"])


HEADINGS = ["age", "size", "er", "her2", "ki67", "nodes", "grade", "os_days", "status", "date of death", "dx date", "x"]


@given(
    st.dictionaries(
        st.sampled_from(HEADINGS), st.lists(st.text("0129.,+-/%<e dT", max_size=8), min_size=3, max_size=3), min_size=1
    )
)
def test_any_cells_are_read_without_an_exception(columns):
    assert len(read(columns)[0]) == 3


def test_the_same_tumours_keep_their_own_rows_in_tcga(shared):
    files = [shared / "cohorts/tcga" / name for name in ("pam50_star_log2fpkm.tsv.gz", "clinical.csv")]
    ingested, sheet = read_files(files), pd.read_csv(files[1], index_col=0)
    clinical = ingested.cohort.clinical
    assert ingested.reading.matches[0].id_column == "sample"
    assert values(clinical, "sample_type") == values(sheet.reindex(clinical.index), "sample_type")
    assert values(clinical, "os_days") == values(sheet.reindex(clinical.index), "OS_days")


def test_metabric_with_bare_carriage_returns(shared):
    matrix = shared / "cohorts/metabric/data_mrna_illumina_microarray.txt"
    clinical = read_files([matrix, shared / "formats/metabric_clinical_cr_line_ends.txt"]).cohort.clinical
    assert clinical.loc["MB-0008", ["age", "size_mm", "node_group", "er", "os_event"]].tolist() == [
        76.97,
        40,
        "4+",
        P,
        1,
    ]
