import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

from .....components.subtypes.admixture.groups import draw_features
from .....components.subtypes.admixture.options import chosen_purity
from .....core.analysis.groups.comparisons import TOO_SMALL, format_p
from .....core.analysis.subtypes.purity_groups import exclusive_top_quartile, mean_by_two_quartiles, purity
from .....core.analysis.summary.table_one import table_one
from .....core.cohort import Cohort, Mutations, Scale
from .....core.dataset import Dataset
from .....core.errors import Unavailable
from .....core.views.scene import Scene, these
from .....core.views.view import View

LUMINAL_A = [f"s{number:02}" for number in range(40)]


def scene_of(*filters):
    """Forty LumA tumours from most admixed to purest, then a second sample of the first patient, and a LumB."""
    samples = pd.Index([*LUMINAL_A, "second", "other"], name="sample")
    share, to_her2 = np.linspace(0.4, 0.9, 42), np.arange(42) % 2
    results = pd.DataFrame(
        {
            "pam50": ["LumA"] * 41 + ["LumB"],
            "pam50_4class": ["LumA"] * 41 + ["LumB"],
            "p_luma": share,
            "p_lumb": (1 - share) * (1 - to_her2),
            "p_her2": (1 - share) * to_her2,
            "p_basal": 0.0,
            "drc": 1.5 - share,
            "drc_alternate": np.where(to_her2, "Her2", "LumB"),
        },
        samples,
    )
    clinical = pd.DataFrame({"patient": [*LUMINAL_A, "s00", "other"], "age": 80.0 - np.arange(42)}, samples)
    calls = pd.DataFrame({"sample": LUMINAL_A[:4], "gene": "TP53", "classification": "", "coding": True})
    cohort = Cohort(pd.DataFrame(index=samples), Scale.TPM, clinical, Mutations(calls, tuple(samples.delete([8, 9]))))
    return Scene(Dataset("", "", cohort, results), View(filters=filters))


def luminal_a(scene, key):
    return purity(scene.table, scene.table["pam50"], "LumA", key)


@pytest.mark.parametrize("measure", ["proportion", "drc"])
def test_a_filter_moves_no_tumour_to_another_class(measure):
    def chosen(*filters):
        return chosen_purity(Scene(scene_of().dataset, View(filters=filters, options=options)))

    options = {"admixture_measure": measure}
    whole, admixed = chosen(), chosen(these(LUMINAL_A[:10]))
    assert set(admixed.classes()) == {"Q1 most admixed"}
    assert admixed.alternates().dropna().to_dict() == whole.alternates()[LUMINAL_A[:10]].dropna().to_dict()


@pytest.mark.parametrize("key", ["p_luma", "drc"])
def test_quartiles_are_within_the_subtype_one_tumour_a_patient_and_start_with_the_most_admixed(key):
    classes = luminal_a(scene_of(), key).classes()
    assert list(classes.index) == LUMINAL_A
    assert classes.tolist() == list(np.repeat(["Q1 most admixed", "Q2", "Q3", "Q4 purest"], 10))


def test_exclusive_top_quartile_leaves_out_a_tumour_that_is_high_in_two():
    proportions = pd.DataFrame({"a": [9, 8, 0, 0, 0, 0, 0, 0], "b": [9, 0, 8, 0, 0, 0, 0, 0]}) / 20
    exclusive = exclusive_top_quartile(proportions)
    assert {name: list(np.flatnonzero(values)) for name, values in exclusive.items()} == {"a": [1], "b": [2]}


def test_by_drc_the_most_admixed_quartile_is_split_by_nearest_subtype():
    groups = luminal_a(scene_of(), "drc").alternates()
    assert groups.value_counts().to_dict() == {"Pure LumA": 10, "With LumB": 5, "With Her2": 5}
    assert groups[["s00", "s01", "s39"]].tolist() == ["With LumB", "With Her2", "Pure LumA"]


def test_too_few_tumours_get_a_reason():
    with pytest.raises(Unavailable, match="this cohort has 3"):
        luminal_a(scene_of(these(LUMINAL_A[:3])), "p_luma")


def test_features_show_a_trend_and_unsequenced_tumours_are_not_wild_type():
    table = draw_features(scene_of()).table
    table = table.set_axis(table["Characteristic"].str.strip()).rename(columns=lambda name: name.partition(" (n")[0])
    assert table.loc["Age (years)", ["Q1 most admixed", "Q4 purest"]].str[:4].tolist() == ["75.5", "45.5"]
    assert table.loc[["Mutated", "Missing"], "Q1 most admixed"].tolist() == ["4 (50%)", "2"]
    tested = table.loc[["Age (years)", "TP53 mutation"]]
    assert set(tested["Test"]) == {"Trend"}
    assert (tested["FDR"].str.lstrip("< ").astype(float) < 0.01).all()


def test_features_have_an_fdr_and_no_test_of_small_groups():
    scene = scene_of()
    values = scene.table[["age", "p_her2"]].assign(even=np.where(scene.table["age"] % 2, "No", "Yes"))
    made = table_one(values, luminal_a(scene, "p_luma").classes(), ordered=True, with_fdr=True)
    adjusted = false_discovery_control([test.p for test in made.tests.values()])
    assert [text for text in made.table["FDR"] if text] == list(map(format_p, adjusted))
    few = scene_of(these(LUMINAL_A[:12]))
    made = table_one(values, luminal_a(few, "p_luma").classes(), ordered=True)
    assert {test.reason for test in made.tests.values()} == {TOO_SMALL}


def test_tumours_whose_drc_is_of_another_subtype_are_counted_as_left_out():
    scene = scene_of()
    scene.table.loc[LUMINAL_A[5:8], "pam50_4class"] = "LumB"
    found = luminal_a(scene, "drc")
    assert (len(found.values), found.left_out) == (37, 3)


def test_means_by_two_quartiles():
    first, second = pd.Series(np.repeat(range(4), 4), name="a"), pd.Series(np.tile(range(4), 4), name="b")
    cells = mean_by_two_quartiles(10 * first + second, pd.concat([first, second], axis=1)).set_index(["a", "b"])
    assert cells.loc[("Q3", "Q2"), ["mean", "count"]].tolist() == [21, 1]
