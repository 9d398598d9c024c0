from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ....core.cohort import Mutations
from ....core.errors import InputError
from ....core.export.anonymity import Anonymiser
from ....core.export.provenance import methods_text
from ....core.views.drafts import checked, draft
from ....core.views.own_variables import Definition, Recipe, read_cuts
from ....core.views.scene import Scene
from ....core.views.view import Condition, View
from ...small import small_dataset

KEY = "@own:a1"


def made(dataset, names=None, key=KEY, name="Mine", **recipe):
    """The scene after she has typed these names over the rows of the form, and saved. The last is the reference."""
    scene = Scene(dataset, View())
    rows = draft(scene, Recipe(**recipe)).rows
    rows = [row.model_copy(update={"name": new}) for row, new in zip(rows, names, strict=True)] if names else rows
    definition = checked(scene, key, Definition(**recipe, name=name, rows=rows, reference=rows[-1].name))
    kept = dataset.settings.get("variables", {}) | {key.removeprefix("@own:"): definition.model_dump(mode="json")}
    return Scene(replace(dataset, settings={**dataset.settings, "variables": kept}), View())


def classes(scene, key=KEY):
    return scene.all_values(key).fillna("?").tolist()


def test_classes_are_merged_renamed_and_left_out():
    scene = made(small_dataset(), ["", "Luminal", "Other"], source="bcc")
    assert classes(scene) == ["Luminal", "Luminal", "?", "?", "Other", "?"]
    assert (scene.levels(KEY), scene.variables.reference(KEY)) == (["Luminal", "Other"], "Other")


@pytest.mark.parametrize(("below", "expected"), [(False, "abbcc?"), (True, "aabbc?")])
def test_a_number_is_cut_at_the_typed_values(below, expected):
    scene = made(small_dataset(), "abc", source="age", cuts=read_cuts("60; 40"), cut_goes_below=below)
    assert "".join(classes(scene)) == expected


def test_two_variables_are_crossed_and_a_group_is_a_source():
    dataset = small_dataset(settings={"groups": {"Trial": ["s0", "s2"]}})
    scene = made(dataset, source="bcc", crossed="@group:Trial")
    assert classes(scene)[:3] == [f"{each}, Group: Trial {side}" for each, side in zip(
        ("BCC-LumA", "BCC-LumA", "Basal"), ("Trial", "Rest", "Trial"), strict=True)]  # fmt: skip
    with pytest.raises(InputError, match="'Mine' is made from this"):
        scene.variables.require_unused("@group:Trial")


def test_an_edit_starts_from_what_she_entered_and_cannot_go_round_in_a_circle():
    scene = made(small_dataset(), ["B", "L", "L"], source="bcc")
    again = draft(scene, Recipe(source="bcc"), scene.variables.own[KEY])
    assert ([row.name for row in again.rows], again.sizes, again.reference) == (["B", "L", "L"], [2, 2, 1], "L")
    dataset = made(scene.dataset, key="@own:b2", name="Second", source=KEY).dataset
    with pytest.raises(InputError, match="made from itself"):
        made(dataset, source="@own:b2")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"source": "bcc", "names": "aaa"}, "from 2 to 30 classes"),
        ({"source": "bcc", "name": " "}, "Give the variable a name"),
        ({"source": "bcc", "names": ["a", "b", ""]}, "Choose a reference"),
        ({"source": "bcc", "crossed": "bcc"}, "another variable"),
        ({"source": "@selection"}, "as a group first"),
    ],
)
def test_a_variable_that_makes_no_sense_is_refused_with_the_reason(given, message):
    with pytest.raises(InputError, match=message):
        made(small_dataset(), **given)


@pytest.mark.parametrize("typed", ["50 years", "nan", "1e999"])
def test_a_cut_that_is_no_number_is_refused(typed):
    with pytest.raises(InputError, match="is not a number"):
        read_cuts(typed)


def test_a_cut_may_be_a_centile():
    assert read_cuts("75%, 2", pd.Series([0, 4, 8, 12, 16, None])) == (2, 12)
    with pytest.raises(InputError, match="'175%'"):
        read_cuts("175%", pd.Series([0, 4]))


@pytest.mark.parametrize("below", [False, True])
@pytest.mark.parametrize("centile", [33, 50, 67])  # the median is one of the values
def test_a_centile_is_named_in_few_digits_and_parts_the_samples_as_it_would_in_full(centile, below):
    values = pd.Series(np.random.default_rng(0).normal(6, 1, 151), dtype="float32")
    [cut], exact = read_cuts(f"{centile}%", values, below), np.percentile(values.astype(float), centile)
    parts = Recipe(source="score", cuts=(cut,), cut_goes_below=below).parts([values])
    lower = values.astype(float) <= exact if below else values.astype(float) < exact
    assert len(str(cut)) <= len("5.409")
    assert [part[0].startswith(("under", "up to")) for part in parts] == list(lower)


def test_it_is_defined_in_the_methods_paragraph_and_keeps_a_label_of_its_own():
    scene = made(small_dataset(), ["Young", "Old"], name="Age", source="age", cuts=(50,))
    defined = "Age was made from Age, with the classes Young (under 50); Old (50 or more)."
    assert defined in methods_text(scene.dataset).paragraph
    assert defined not in methods_text(scene.dataset, shown="Survival by Age").paragraph
    assert scene.label(KEY) == "Age (your variable)"


def test_with_ids_hidden_it_leaves_only_if_ticked_and_without_its_sources():
    dataset = made(small_dataset(), ["Ward one", "Ward two"], source="site").dataset
    view = View(filters=(Condition(column=KEY, values=("Ward one",)),))
    hidden, ticked = (Anonymiser(dataset, ticks).scene(view) for ticks in ((), (KEY,)))
    assert (hidden.has(KEY), len(hidden.table), "Ward" in f"{hidden.view}{hidden.dataset.settings}") == (
        False,
        3,
        False,
    )
    assert classes(ticked) == ["Ward one", "Ward two"] * 3
    assert "<i>" not in f"{ticked.dataset.settings}{methods_text(ticked.dataset)}"


def test_an_alteration_is_unknown_where_it_was_not_profiled():
    dataset = small_dataset()
    calls = pd.DataFrame({"sample": ["s0", "s1"], "gene": "TP53", "coding": [True, False]})
    mutations = Mutations(calls.assign(classification=["Missense_Mutation", "Silent"]), ("s0", "s1", "s2"))
    copies = pd.DataFrame({"TP53": [2, -2, 1, np.nan]}, ["s0", "s1", "s2", "s3"])
    scene = Scene(replace(dataset, cohort=replace(dataset.cohort, mutations=mutations, copy_number=copies)), View())
    assert classes(scene, "@mutation:TP53") == ["Mutated", "Wild type", "Wild type", *"???"]
    assert classes(scene, "@amplification:TP53") == ["Amplified", "Not amplified", "Not amplified", *"???"]
    assert classes(scene, "@deletion:TP53") == ["Not deleted", "Deleted", "Not deleted", *"???"]
    assert not scene.has("@mutation:PIK3CA")
