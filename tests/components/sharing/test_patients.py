import re
from dataclasses import replace

import pandas as pd
import pytest

import subtype_explorer as se

from ....components.panel import attempt
from ....components.sharing.choices import Letterhead, Sharing
from ....components.sharing.patients import Reports
from ....core.analysis.samples.reviews import SETTING
from ....core.dataset import Dataset
from ....core.export.file_names import file_names
from ....core.findings import COLUMNS
from ....core.methods.runner import classify
from ....core.views.scene import Scene
from ....core.views.view import View
from ....pages.sample import TUMOUR
from ...small import example_tumours

IDS = [f"id-MARK{letter}" for letter in "ABCD"]
LETTERHEAD = Letterhead("Ward <7> lab", ("patient", "name", "number", "absent"))


@pytest.fixture(scope="module")
def result():
    """Every text of a sample ends with that sample's own marker."""
    tumours = example_tumours(4)
    planted = {column: [f"{column}-{id[3:]}" for id in IDS] for column in ("patient", "name", "site", "run")}
    clinical = pd.DataFrame(planted | {"number": 12345678.0, "clinician": ["Dr A/B", "Dr A/B", "dr a:b", None]}, IDS)
    return classify(replace(tumours, expression=tumours.expression.set_axis(IDS), clinical=clinical, mutations=None))


@pytest.fixture(scope="module")
def scene(result):
    twins = [(id, "quality", "any", "warning", f"It fits '{other}'") for id, other in zip(IDS, IDS[::-1], strict=True)]
    settings = {SETTING: {id: {"comment": f"<b>comment-{id[3:]}"} for id in IDS}}
    findings = pd.DataFrame(twins, columns=COLUMNS)
    return Scene(Dataset.of(result, "name-MARKZ", findings=findings, settings=settings, input_hash="f" * 64), View())


def test_a_file_is_small_needs_no_script_and_holds_one_patient(scene):
    files = dict(Reports(scene, TUMOUR, Sharing(letterhead=LETTERHEAD)).files(IDS, "clinician"))
    assert [path.partition("/")[0] for path in files] == ["Dr A_B", "Dr A_B", "dr a_b (2)", "No clinician"]
    for id, content in zip(IDS, files.values(), strict=True):
        text, marker = content.decode(), id[3:]
        assert len(content) < 300_000
        assert set(re.findall(r"MARK\w", text)) == {marker}
        for wanted in (
            f"name-{marker}",
            f"&lt;b&gt;comment-{marker}",
            "Ward &lt;7&gt; lab",
            "12345678",
            "research use",
        ):
            assert wanted in text
        assert not re.search('<script|<button|internal error|class="empty', text)
        assert "<b>Risk of recurrence (ROR).</b>" in text or "of 100" in text


def test_no_panel_of_a_report_needs_plotly(scene):
    assert [panel.key for panel in TUMOUR.panels if getattr(attempt(panel, scene), "figure", None)] == []


def test_one_document_has_a_sheet_for_each_chosen_sample(scene):
    sheets = Reports(scene, TUMOUR, Sharing()).document(IDS[1:3]).split("<article")[1:]
    assert [set(re.findall(r"MARK\w", sheet)) for sheet in sheets] == [{"MARKB"}, {"MARKC"}]


def test_the_key_leads_from_a_hidden_id_back_to_its_patient(scene):
    reports = Reports(scene, TUMOUR, Sharing(hide_ids=True, letterhead=LETTERHEAD))
    files, key = dict(reports.files(IDS[2:], "name")), reports.key("name")
    assert list(files) == ["Folder 3/Sample 3.html", "Folder 4/Sample 4.html"]
    assert not any(b"MARK" in content for content in files.values())
    assert key.loc["Sample 3"].tolist() == ["id-MARKC", "patient-MARKC", "name-MARKC", "12345678", "Folder 3", "f" * 64]


def test_python_writes_them_and_refuses_an_unknown_column(result, tmp_path):
    paths = se.reports(result, tmp_path / "new", headings=["name"])
    assert paths == [tmp_path / "new" / f"{id} (patient patient-{id[3:]}).html" for id in IDS]
    assert "name-MARKA" in paths[0].read_text()
    with pytest.raises(se.InputError, match=r"no column 'doctor'.*clinician"):
        se.reports(result, tmp_path, folders_by="doctor")


def test_names_of_files_are_safe_and_distinct():
    names = file_names(["../up", "..", "NUL", "a", "A", "a (2)", "x" * 300, "x" * 301, "Müller"])
    assert list(names.values()) == [
        "_up",
        "_",
        "_NUL",
        "a",
        "A (2)",
        "a (2) (2)",
        "x" * 60,
        "x" * 60 + " (2)",
        "Müller",
    ]


@pytest.mark.parametrize(("hide_ids", "folders_by"), [(False, ""), (False, "clinician"), (True, "clinician")])
def test_a_suspect_report_is_set_apart_until_it_is_released(result, tmp_path, hide_ids, folders_by):
    weak = replace(
        result, findings=pd.DataFrame([(IDS[1], "quality", "low-signal", "warning", "Weak")], columns=COLUMNS)
    )
    asked = {"hide_ids": hide_ids, "folders_by": folders_by}
    usual = se.reports(result, tmp_path, **asked)
    with pytest.warns(UserWarning, match=rf"Held back: {IDS[1]} \(low signal\)"):
        paths = se.reports(weak, tmp_path, **asked)
    assert paths == [usual[0], tmp_path / f"HELD BACK - {usual[1].name}", *usual[2:]]
    assert set(tmp_path.rglob("*.html")) == set(paths)  # the earlier report of that sample is gone
    assert ["not to be sent" in path.read_text("utf-8") for path in paths] == [False, True, False, False]
    assert se.reports(weak, tmp_path, release=[IDS[1]], **asked) == usual
    assert set(tmp_path.rglob("*.html")) == set(usual)
    assert [words in usual[1].read_text("utf-8") for words in ("not to be sent", "Weak")] == [False, True]
    with pytest.warns(UserWarning, match="Held back"):
        alone = se.report(weak, tmp_path / "one.html", sample=IDS[1], hide_ids=hide_ids)
    assert "not to be sent" in alone.read_text("utf-8")


def test_a_metastasis_that_was_stored_with_a_score_is_reported_without_it_when_ids_are_hidden(result):
    sites = result.cohort.clinical.assign(site=["Liver", "Breast", "Ward 7", "Bone"])
    stored = replace(Dataset.of(result), cohort=replace(result.cohort, clinical=sites))
    assert stored.table["ror_genomic"].notna().all()
    files = dict(Reports(Scene(stored, View()), TUMOUR, Sharing(hide_ids=True)).files(IDS))
    assert [b"of 100" in text for text in files.values()] == [False, True, True, False]
    assert not any(re.search(b"Liver|Bone|Ward", text) for text in files.values())


def with_clinicians(result, *names):
    clinical = result.cohort.clinical.assign(clinician=names)
    return classify(replace(result.cohort, clinical=clinical))


def test_a_clinician_has_one_folder_however_her_name_is_typed(result, tmp_path):
    typed = with_clinicians(result, "dr  okafor", "Dr. Okafor", "Dr. Okafor", "Dr Okafor-Li")
    folders = [path.parent.name for path in se.reports(typed, tmp_path, folders_by="clinician")]
    assert folders == ["Dr. Okafor"] * 3 + ["Dr Okafor-Li"]


def test_a_report_that_is_left_in_another_clinicians_folder_is_pointed_out(result, tmp_path):
    first, *_ = se.reports(with_clinicians(result, "A", "B", "B", "B"), tmp_path, folders_by="clinician")
    with pytest.warns(UserWarning, match="Earlier reports") as said:
        se.reports(with_clinicians(result, "B", "B", "B", "B"), tmp_path, folders_by="clinician")
    assert (str(first.relative_to(tmp_path)) in str(said[0].message), IDS[1] in str(said[0].message)) == (True, False)
    with pytest.warns(UserWarning, match="Earlier reports"):
        se.reports(result, tmp_path)
