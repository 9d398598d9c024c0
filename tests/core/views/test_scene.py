from dataclasses import replace

import pytest

from ....core.errors import Unavailable
from ....core.views.menus import matching
from ....core.views.scene import GROUPS, SELECTION, Scene
from ....core.views.view import Condition, View
from ...planted import planted, scene_of
from ...small import small_dataset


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
    assert scene().values("bcc").iloc[0] == "BCC-LumA"
    assert scene().values("bcc (clinical)").iloc[0] == "u"


@pytest.mark.parametrize(("column", "typed"), [("pathways", "pathway"), ("scorable sets", "adipose")])
def test_a_clinical_column_is_not_taken_for_what_a_search_has_kept(column, typed):
    cohort = small_dataset().cohort
    cohort = replace(cohort, clinical=cohort.clinical.assign(**{column: list("ababab")}))
    seen = scene(replace(small_dataset(), cohort=cohort))
    matching(seen, "any", typed)
    assert seen.values(column).tolist() == list("ababab")


def test_numbers_are_cut_at_their_quantiles():
    assert scene().groups("@gene:ERBB2", "tertiles").tolist() == ["T1", "T1", "T2", "T2", "T3", "T3"]


def test_a_missing_column_says_what_would_fill_it():
    with pytest.raises(Unavailable, match=r"clinical file.*Grade"):
        scene().values("grade")


def test_a_relabelled_column_is_picked_by_ids_and_not_by_its_old_classes():
    merged = scene().values("bcc").replace("BCC-LumB", "BCC-LumA")
    assert scene().conditions(merged)["BCC-LumA"].values == ("s0", "s1", "s4")
    assert scene().conditions(scene().groups("bcc"))["BCC-LumA"] == Condition(column="bcc", values=("LumA",))


def test_a_sample_in_two_saved_groups_is_compared_in_neither():
    dataset = small_dataset(settings={"groups": {"a": ["s0", "s1"], "b": ["s1", "s2"]}})
    assert scene(dataset).values(GROUPS).dropna().to_dict() == {"s0": "a", "s2": "b"}


def with_normal_tissue(**more):
    """s0 is normal tissue, which BCC calls LumA."""
    dataset = small_dataset(**more)
    dataset.cohort.clinical["sample_type"] = ["Normal"] + ["Tumour"] * 5
    return dataset


def test_normal_tissue_is_in_no_table_selection_variable_or_matrix():
    seen = scene(with_normal_tissue(), selection=[Condition(column="age", high=45)])
    assert list(seen.selected.index[seen.selected]) == ["s1"]
    for part in (seen.table, seen.values("age"), seen.groups("site"), seen.expression(), seen.whole.table):
        assert list(part.index) == ["s1", "s2", "s3", "s4", "s5"]
    assert (seen.left_out, seen.let_in) == ("1 of normal tissue", "")


def test_normal_tissue_counts_where_it_has_a_class_of_its_own_and_never_as_a_subtype():
    dataset = with_normal_tissue()
    both = Condition(column="sample_type", values=("Normal", "Tumour"))
    for asking in (scene(dataset, filters=[both]), scene(dataset).comparing(["sample_type"]), scene(dataset).everyone):
        assert asking.groups("bcc").tolist()[:2] == ["Normal tissue", "BCC-LumA"]
        assert (asking.left_out, asking.let_in) == ("", "1 of normal tissue")
    assert "s0" not in scene(dataset).comparing(["site", "bcc", "age"]).table.index


def test_what_is_not_breast_does_not_count():
    dataset = small_dataset()
    dataset.results["tissue"] = ["Breast tumour"] * 5 + ["Not breast"]
    assert scene(dataset).left_out == "1 unlike breast tissue"
    assert list(scene(dataset).only(["s4", "s5"]).table.index) == ["s4", "s5"]


def test_a_sample_that_got_no_subtype_for_want_of_tumour_does_not_count():
    dataset = small_dataset()
    dataset.results["tissue"] = ["Breast tumour"] * 4 + ["Resembles normal breast"] * 2
    dataset.results["pam50_cohort"] = "Normal"
    assert scene(dataset).left_out == "1 with too little tumour"


def test_the_scheme_is_a_links_or_else_the_cohorts_or_else_bcc():
    def with_pam50(**more):
        dataset = small_dataset(**more)
        dataset.results["pam50"] = "LumA"
        return dataset

    switched = with_pam50(settings={"scheme": "pam50"})
    assert [scene(with_pam50()).scheme, scene(switched).scheme] == ["bcc", "pam50"]
    assert Scene(switched, scene(with_pam50()).linked_view).scheme == "bcc"
    assert scene(small_dataset(settings={"scheme": "pam50"})).scheme == "bcc"


def test_bccs_luminal_classes_are_shown_under_their_own_names_and_stored_under_the_released_ones():
    assert list(scene().groups("bcc").cat.categories) == ["Basal", "BCC-LumA", "BCC-LumB"]
    assert scene().table["bcc"].iloc[0] == "LumA"


def test_numbered_classes_are_in_the_order_of_their_numbers():
    expression, clinical = planted()
    names = ["0.25", "0.5", "2", "4ER+", "10", "Batch 2", "Batch 10", "None", "b"]
    assert scene_of(expression, clinical.assign(batch=names[::-1] * 10)).levels("batch") == names


def test_a_variable_counts_as_read_by_each_panel_that_groups_by_it():
    shown = scene()
    shown.groups("bcc")
    shown.used.clear()
    shown.groups("bcc")
    assert list(shown.used.variables) == ["bcc"]
