from dataclasses import replace

import pandas as pd

from subtype_explorer.analysis.patients import identify
from subtype_explorer.anonymity import mask_ids, without_ids, without_others
from subtype_explorer.dataset import Outcome
from subtype_explorer.scene import Scene, these
from subtype_explorer.view import Condition, View
from tests.small import small_dataset


def with_ids(ids, **clinical):
    dataset, index = small_dataset(), pd.Index(ids, name="sample")
    cohort = replace(
        dataset.cohort,
        expression=dataset.cohort.expression.set_axis(index),
        clinical=dataset.cohort.clinical.set_axis(index).assign(**clinical),
    )
    return replace(dataset, cohort=cohort, results=dataset.results.set_axis(index))


def test_ids_that_look_like_other_values_are_hidden_and_those_values_are_not():
    dataset = with_ids(list("321654"), grade=list("112233"), again=list("321654"))
    outcome = Outcome(pd.DataFrame({"cluster": ["1"]}, ["3"]), tables={"t": pd.DataFrame({"sample": ["3"]})})
    dataset = replace(dataset, outcomes={"ensemble": outcome}, settings={"groups": {"mine": ["2"]}})
    view = View(filters=(these("321"),), selection=(these("3", "3"),), options={"sample": "1", "cut": "1"})
    hidden = without_ids(Scene(dataset, view))

    assert hidden.table["grade"].to_dict() == {"Sample 3": "1", "Sample 2": "1", "Sample 1": "2"}
    assert hidden.table["cluster"].dropna().to_dict() == {"Sample 3": "1"}
    assert set(hidden.table["again"]) == {"hidden"}
    assert hidden.view.selection == (these(["Sample 3"], "Sample 3"),)
    assert hidden.view.options == {"sample": "Sample 1", "cut": "1"}
    assert hidden.saved_groups == {"mine": ["Sample 2"]}
    assert hidden.outcome("ensemble").tables["t"]["sample"].tolist() == ["Sample 3"]


def test_what_barcodes_say_of_patients_and_specimens_outlasts_them():
    dataset = with_ids([f"TCGA-AA-000{patient}-{kind}A" for patient in "12" for kind in ("01", "06", "11")])
    hidden = without_ids(Scene(dataset, View()))
    assert [part.tolist() for part in identify(hidden.table)] == [part.tolist() for part in identify(dataset.table)]
    assert "TCGA" not in hidden.table.to_csv()


def test_a_filter_on_a_patient_keeps_its_samples_without_naming_her():
    dataset = with_ids(list("abcdef"), patient=["Smith"] * 2 + ["Jones"] * 4)
    hidden = without_ids(Scene(dataset, View(filters=(Condition(column="patient", values=("Smith",)),))))
    assert len(hidden.table) == 2
    assert "Smith" not in hidden.view.model_dump_json() + hidden.table.to_csv()


def test_an_id_inside_other_text_is_masked_but_a_gene_is_not():
    dataset = with_ids(["BC-0017", "ERBB2", "1", "2", "3", "4"])
    drawn = {"name": ["Like BC-0017.", "ERBB2 in grade 1", 0.5]}
    assert mask_ids(drawn, dataset) == {"name": ["Like (hidden).", "ERBB2 in grade 1", 0.5]}


def test_a_duplicate_outside_the_filter_is_not_named():
    dataset = with_ids(["O'Brien", *"bcdef"])
    dataset = replace(dataset, results=dataset.results.assign(flags="It's the same as 'O'Brien'; low"))
    for hide in (without_ids, without_others):
        assert hide(Scene(dataset, View(filters=(these("b"),)))).table["flags"].tolist() == [
            "It's the same as another sample; low"
        ]


def test_a_filter_or_selection_does_not_name_those_whom_the_filters_leave_out():
    dataset = with_ids(["Smith-1", *"bcdef"], patient=["Smith", "Smith", "Jones", "Jones", "Lee", "Lee"])
    filters = Condition(column="patient", values=("Smith", "Jones")), Condition(column="bcc", values=("Basal",))
    shared = without_others(Scene(dataset, View(filters=filters, selection=(these(["Smith-1"], "Smith-1"),))))
    assert shared.selected.to_dict() == {"c": False, "d": False}
    assert "Smith" not in shared.view.model_dump_json()
