import pandas as pd
import pytest

from ....core.errors import InputError
from ....core.profile.centroids import pam50_genes
from ....core.training.labels import ncn_labels
from ....core.training.references import References, folds
from ....core.training.unmixing import fit_profile_model


def with_own_cohort(tmp_path, references, er=None, offsets=0):
    """The public cohorts, and expO's tumours once more as a user's own, two samples to a patient."""
    for path in references.folder.iterdir():
        (tmp_path / path.name).symlink_to(path)
    if not (beside := tmp_path.with_name("example")).exists():
        beside.symlink_to(references.folder.with_name("example"))
    expo, folder = references.tumours("expo"), tmp_path / "own/mine"
    folder.mkdir(parents=True)
    (expo.expression + offsets).T.rename_axis("gene").to_csv(folder / "expression.csv")
    clinical = pd.DataFrame({"patient": [f"p{row // 2}" for row in range(len(expo.samples))]}, expo.samples)
    clinical.assign(er=er or expo.clinical["er"]).rename_axis("sample").to_csv(folder / "clinical.csv")
    extended = References(tmp_path)
    extended._read |= references._read  # saves reading the public files again
    return extended


def test_a_patient_has_one_fold_in_every_file():
    assert len(set(folds(pd.Index(["TCGA-A2-A25E-01", "TCGA-A2-A25E-11", "TCGA-A2-A25E-01A-11R"])))) == 1
    assert len(set(folds(pd.Index([f"MB-{number}" for number in range(50)])))) == 5


def test_a_missing_cohort_is_named(tmp_path):
    with pytest.raises(
        InputError, match=r"lacks .*calgb9741/counts.tsv.gz, .*cell-lines/log2fpkm.tsv.gz, .*tcga/counts.parquet"
    ):
        References(tmp_path).check()


def test_an_own_cohort_is_labelled_and_becomes_a_known_platform(tmp_path, references):
    genes = references.tumours("expo").expression.columns
    extended = with_own_cohort(tmp_path, references, offsets=pd.Series(genes.map(len) % 3, genes))
    mine = extended.tumours("own/mine")
    assert extended.labelled[-1] == "own/mine"
    assert mine.clinical["patient"].is_unique
    ours, expo = ncn_labels(extended, "own/mine")["pam50"], ncn_labels(references, "expo")["pam50"]
    assert (ours == expo[ours.index]).mean() > 0.85
    before, after = (fit_profile_model(extended, None, without).estimate(mine) for without in (("own/mine",), ()))
    assert before.specimen.familiar.mean() < 0.1 < 0.9 < after.specimen.familiar.mean()
    assert after.centred.shape == (len(mine.samples), len(pam50_genes()))


def test_a_one_sided_own_cohort_is_refused(tmp_path, references):
    with pytest.raises(InputError, match="177 ER-positive and 0 ER-negative"):
        with_own_cohort(tmp_path, references, er="Positive").check()
