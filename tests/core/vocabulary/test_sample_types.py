import pandas as pd
import pytest

from ....core.vocabulary.sample_types import not_primary


@pytest.mark.parametrize(
    ("sites", "events", "later"),
    [
        (["Bone", "Liver", None, None], [1, 1, 0, 0], []),  # where each primary came back
        (["Bone", "Liver", "None", "None"], [1, 1, 0, 0], []),
        (["Bone", None, "Liver", None, None], [1, 1, 1, 1, 0], [0, 2]),  # two pairs, and a primary alone
        (["Bone", "Liver", "Breast"], [1, 0, 0], [0, 1]),  # follow-up from the biopsy of a metastasis
        (["Bone", "Liver"], [1, 1], [0, 1]),
    ],
)
def test_a_site_of_relapse_does_not_make_its_primary_a_metastasis(sites, events, later):
    """Or the patients who relapse would be the ones without a risk score."""
    sheet = pd.DataFrame({"site": sites, "dmfs_event": events})
    assert sheet.index[not_primary(sheet)].tolist() == later


@pytest.mark.parametrize("heading", ["Specimen", "sample_type"])
def test_a_specimen_that_is_named_by_another_organ_is_no_primary(heading):
    elsewhere = ["Liver biopsy", "Lymph node", "core biopsy, left axillary node", "Pleural effusion", "Bone"]
    breast = ["Core biopsy", "Skin-sparing mastectomy", "WLE + sentinel node", "Breast and axilla", "Skin punch", None]
    sheet = pd.DataFrame({heading: elsewhere + breast})
    assert list(sheet[heading][not_primary(sheet)]) == elsewhere


@pytest.mark.parametrize(
    "site", ["No metastasis", "no distant metastasis", "Non-metastatic", "Axillary tail", "Liverpool"]
)
def test_a_site_that_denies_a_metastasis_or_lies_in_the_breast_marks_none(site):
    assert not_primary(pd.DataFrame({"site": [site, "Liver"]})).tolist() == [False, True]


@pytest.mark.parametrize(
    "site",
    ["Pretracheal lymph node", "Pre-treatment liver biopsy", "chest_wall", "soft_tissue", "Rib", "Sternum", "Stomach"],
)
def test_a_site_outside_the_breast_marks_a_metastasis_however_it_begins_or_is_joined(site):
    assert not_primary(pd.DataFrame({"site": [site, "Pre-treatment biopsy"]})).tolist() == [True, False]
