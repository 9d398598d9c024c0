from dataclasses import replace

import numpy as np

from ...components.options import OTHER_SCHEME, SCHEME, Variable
from ...components.panel import Drawing, Panel, Section, attempt
from ...core.pool import Member, Pool
from ...core.views.menus import dropdown
from ...core.views.scene import Scene
from ...core.views.view import View
from ..small import small_dataset

BY = Variable("by", "By", (SCHEME,))


def with_pam50(**more):
    dataset = small_dataset(**more)
    dataset.results["pam50"] = dataset.results["pam50_4class"] = dataset.results["bcc"]
    dataset.results["bcc_p_basal"] = np.linspace(0, 1, 6)
    return dataset


def test_a_member_of_a_pool_that_lacks_a_panels_variable_is_named():
    def reading(key):
        return Panel(key, key, lambda scene: Drawing("", 0, scene.values(key).to_frame()))

    dataset = small_dataset()
    parts = {"Most": dataset.cohort.expression[:5], "Last": dataset.cohort.expression[5:]}
    members = tuple(Member(name, replace(dataset.cohort, expression=part), 0) for name, part in parts.items())
    scene = Scene(replace(dataset, pool=Pool(members)), View())
    assert attempt(reading("age"), scene).notes == ["Last has no value for Age."]
    assert attempt(reading("site"), scene).notes == []


def test_grouping_by_the_specimen_brings_normal_tissue_into_that_section_alone():
    dataset = small_dataset()
    dataset.cohort.clinical["sample_type"] = ["Normal"] + ["Tumour"] * 5
    scene = Scene(dataset, View(options={"by": "@specimen"}))
    assert [len(Section("", "", [], options).scene(scene).table) for options in ((BY,), ())] == [6, 5]


def test_menus_follow_the_scheme():
    other = Variable("other", "Other", (OTHER_SCHEME,))
    for settings, expected in (({}, ["bcc", "pam50"]), ({"scheme": "pam50"}, ["pam50", "bcc"])):
        scene = Scene(with_pam50(settings=settings), View())
        assert [BY.value(scene), other.value(scene)] == expected


def test_a_heading_goes_with_its_last_entry():
    labels = [entry["label"] for entry in dropdown(Scene(with_pam50(), View()), "any", without="@selection")]
    assert "Clinical" in labels
    assert "Yours" not in labels


def test_a_menu_has_headings_with_the_scheme_first_and_details_only_when_searched_for():
    def labels(typed):
        return [entry["label"] for entry in BY.props(scene, typed)["options"]]

    scene = Scene(with_pam50(settings={"scheme": "pam50"}), View())
    assert labels("")[:4] == ["Subtypes", "PAM50", "BCC subtype", "Yours"]
    assert labels("").index("Age") < labels("").index("PAM50 (four classes)")
    assert set(labels("probability")) - set(labels("")) >= {"BCC probability of Basal"}


def test_other_cohorts_are_asked_only_for_what_this_one_lacks():
    asked = []

    def needing(key):
        def needs(scene):
            return scene.has(key) or scene.beyond(key, lambda: asked.append(key) or True) or scene.values(key)

        return Section(key, "", [], needs=needs)

    dataset = small_dataset()
    assert [needing(key).lack(Scene(dataset, View(), opens_others=True)) for key in ("age", "pcr")] == ["", ""]
    assert asked == ["pcr"]
    assert "Add a clinical file" in needing("pcr").lack(Scene(dataset, View()))
