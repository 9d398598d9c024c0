import pytest

from subtype_explorer.errors import Unavailable
from subtype_explorer.scene import GROUPS, SELECTION, Scene
from subtype_explorer.view import Condition, View
from tests.small import small_dataset


def scene(dataset=None, **view):
    return Scene(dataset or small_dataset(), View(**view))


def test_filters_combine_and_a_range_leaves_out_the_unknown():
    filters = [Condition(column="age", low=40), Condition(column="@gene:ESR1", high=8)]
    assert list(scene(filters=filters).table.index) == ["s1", "s2", "s3"]


def test_none_stands_for_a_missing_class():
    assert list(scene(filters=[Condition(column="bcc", values=("LumB", None))]).table.index) == ["s4", "s5"]


def test_the_selection_stays_within_the_filter():
    seen = scene(filters=[Condition(column="age", high=50)], selection=[Condition(column="bcc", values=("Basal",))])
    assert seen.groups(SELECTION).tolist() == ["Rest", "Rest", "Selected"]


def test_a_clinical_column_never_displaces_a_result_of_its_name():
    assert scene().values("bcc").iloc[0] == "LumA"
    assert scene().values("bcc (clinical)").iloc[0] == "u"


def test_numbers_are_cut_at_their_quantiles():
    assert scene().groups("@gene:ERBB2", "tertiles").tolist() == ["T1", "T1", "T2", "T2", "T3", "T3"]


def test_a_missing_column_says_what_would_fill_it():
    with pytest.raises(Unavailable, match=r"clinical file.*Grade"):
        scene().values("grade")


def test_a_relabelled_column_is_picked_by_ids_and_not_by_its_old_classes():
    merged = scene().values("bcc").replace("LumB", "LumA")
    assert scene().conditions(merged)["LumA"].values == ("s0", "s1", "s4")
    assert scene().conditions(scene().groups("bcc"))["LumA"] == Condition(column="bcc", values=("LumA",))


def test_a_sample_in_two_saved_groups_is_compared_in_neither():
    dataset = small_dataset(settings={"groups": {"a": ["s0", "s1"], "b": ["s1", "s2"]}})
    assert scene(dataset).values(GROUPS).dropna().to_dict() == {"s0": "a", "s2": "b"}
