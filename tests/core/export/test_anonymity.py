from dataclasses import replace

import pandas as pd
import pytest

from ....core.analysis.groups.patients import identify
from ....core.dataset import Outcome
from ....core.export.anonymity import Anonymiser, without_others
from ....core.findings import COLUMNS
from ....core.views.scene import Scene, these
from ....core.views.view import Condition, View
from ....core.vocabulary.occasions import in_order, moment
from ....core.vocabulary.sample_types import not_primary
from ...small import small_dataset


def with_ids(ids, **clinical):
    dataset, index = small_dataset(), pd.Index(ids, name="sample")
    cohort = replace(
        dataset.cohort,
        expression=dataset.cohort.expression.set_axis(index),
        clinical=dataset.cohort.clinical.set_axis(index).assign(**clinical),
    )
    return replace(dataset, cohort=cohort, results=dataset.results.set_axis(index))


def without_ids(scene, *ticked):
    return Anonymiser(scene.dataset, ticked).scene(scene.view)


def test_ids_that_look_like_other_values_are_hidden_and_those_values_are_not():
    dataset = with_ids(list("321654"), grade=list("112233"), again=list("321654"))
    outcome = Outcome(pd.DataFrame({"cluster": ["1"]}, ["3"]), tables={"t": pd.DataFrame({"sample": ["3"]})})
    dataset = replace(dataset, outcomes={"ensemble": outcome}, settings={"groups": {"mine": ["2"]}})
    view = View(filters=(these("321"),), selection=(these("3", "3"),), options={"sample": "1", "cut": "1"})
    hidden = without_ids(Scene(dataset, view))

    assert hidden.table["grade"].to_dict() == {"Sample 3": "1", "Sample 2": "1", "Sample 1": "2"}
    assert hidden.table["cluster"].dropna().to_dict() == {"Sample 3": "1"}
    assert "again" not in hidden.table
    assert hidden.view.selection == (these(["Sample 3"], "Sample 3"),)
    assert hidden.view.options == {"sample": "Sample 1", "cut": "1"}
    assert hidden.saved_groups == {"Group 1": ["Sample 2"]}
    assert hidden.outcome("ensemble").tables["t"]["sample"].tolist() == ["Sample 3"]


def test_only_recognised_fields_and_ticked_columns_are_kept():
    dataset = with_ids(list("abcdef"), record=[7001.0 + number for number in range(6)], ward="East", er="see Dr Lee")
    assert list(Anonymiser(dataset).private) == ["site", "bcc (clinical)", "record", "ward", "er"]
    assert set(without_ids(Scene(dataset, View())).table) == {"bcc", "age", "site"}
    ticked = without_ids(Scene(dataset, View()), "ward", "bcc (clinical)", "site").table
    assert ticked.iloc[0].to_dict() == {"bcc": "LumA", "age": 30, "bcc (clinical)": "u", "ward": "East", "site": "<i>"}


def test_timepoints_lose_their_names_and_keep_their_order():
    names = ["Week 12 (Jan)", "Pre", "Screening", "week 3", "Surgery", "Relapse"]
    hidden = dict(
        zip(
            names, without_ids(Scene(with_ids(list("abcdef"), timepoint=names), View())).table["timepoint"], strict=True
        )
    )
    assert len(set(hidden.values()) - set(names)) == 6
    assert in_order(hidden.values()) == [hidden[name] for name in in_order(names)]
    assert moment(hidden["Pre"]) == moment(hidden["Screening"])


def test_a_run_that_learnt_from_a_column_leaves_only_with_it():
    dataset = with_ids(list("abcdef"), surgeon=["Lee", "Khan"] * 3)
    learnt = Outcome(pd.DataFrame({"label": ["Lee"]}, ["a"]))
    of_deleted_group = Outcome(pd.DataFrame({"score": [1.0]}, ["a"]), facts={"labels": "Group: the Smiths"})
    dataset = replace(dataset, outcomes={"ensemble": learnt, "signature": of_deleted_group})
    assert list(Anonymiser(dataset).anonymous.outcomes) == []
    assert list(Anonymiser(dataset, ["surgeon"]).anonymous.outcomes) == ["ensemble"]


def test_what_barcodes_say_of_patients_and_specimens_outlasts_them():
    dataset = with_ids([f"TCGA-AA-000{patient}-{kind}A" for patient in "12" for kind in ("01", "06", "11")])
    hidden = Anonymiser(dataset).anonymous
    assert [part.tolist() for part in identify(hidden.table)] == [part.tolist() for part in identify(dataset.table)]
    assert "TCGA" not in hidden.table.to_csv()


@pytest.mark.parametrize(
    "sheet",
    [
        {"site": ["Liver", "Bone", "Breast"] * 2, "sample_type": ["Primary", None, None] * 2},
        {"site": ["Liver resection", "Breast", "Post-treatment lymph node"] * 2},
        {"timepoint": ["Baseline", "Progression", "Relapse"] * 2},
    ],
)
def test_hiding_ids_changes_for_no_sample_whether_it_is_a_metastasis(sheet):
    dataset = with_ids(list("abcdef"), **sheet)
    hidden = Anonymiser(dataset).anonymous
    assert not_primary(hidden.table).tolist() == not_primary(dataset.table).tolist()
    assert identify(hidden.table)[1].tolist() == identify(dataset.table)[1].tolist()


def test_a_filter_on_a_patient_keeps_its_samples_without_naming_her():
    dataset = with_ids(list("abcdef"), patient=["Smith"] * 2 + ["Jones"] * 4)
    hidden = without_ids(Scene(dataset, View(filters=(Condition(column="patient", values=("Smith",)),))))
    assert len(hidden.table) == 2
    assert "Smith" not in hidden.view.model_dump_json() + hidden.table.to_csv()


def test_a_duplicate_outside_the_filter_is_not_named():
    dataset = with_ids(["O'Brien", *"bcdef"])
    findings = pd.DataFrame([("b", "quality", "duplicate", "warning", "It's the same as 'O'Brien'")], columns=COLUMNS)
    dataset = replace(dataset, results=dataset.results.assign(flags="O'Brien"), findings=findings)
    for hide in (without_ids, without_others):
        hidden = hide(Scene(dataset, View(filters=(these("b"),))))
        assert [*hidden.table["flags"], *hidden.dataset.findings["text"]] == ["It's the same as another sample"] * 2


@pytest.mark.parametrize("named", ["'O'Brien' or 'Smith'", "'Smith before pooling'"])
@pytest.mark.parametrize("code", ["duplicate", "possible-swap"])
def test_no_partner_is_named_if_there_are_several_or_a_pool_has_renamed_them(code, named):
    findings = pd.DataFrame([("c", "conflicts", code, "warning", f"With {named}: the other's")], columns=COLUMNS)
    dataset = replace(with_ids(["O'Brien", "Smith", *"cdef"]), findings=findings)
    for hide in (without_ids, without_others):
        assert hide(Scene(dataset, View())).dataset.findings["text"].tolist() == ["With another sample: the other's"]


def test_a_filter_or_selection_does_not_name_those_whom_the_filters_leave_out():
    dataset = with_ids(["Smith-1", *"bcdef"], patient=["Smith", "Smith", "Jones", "Jones", "Lee", "Lee"])
    filters = Condition(column="patient", values=("Smith", "Jones")), Condition(column="bcc", values=("Basal",))
    shared = without_others(Scene(dataset, View(filters=filters, selection=(these(["Smith-1"], "Smith-1"),))))
    assert shared.selected.to_dict() == {"c": False, "d": False}
    assert "Smith" not in shared.view.model_dump_json()
