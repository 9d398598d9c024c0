"""`import subtype_explorer as se`, as its users call it."""

import inspect
import subprocess
import sys
from pathlib import Path

import anndata
import pandas as pd
import pytest
from scipy import sparse

import subtype_explorer as se

from ..core.export.tables import to_csv
from ..core.resources import DATA
from .stats.examples import FUNCTIONS

ROOT = Path(__file__).resolve().parents[1]
EXPRESSION, CLINICAL = DATA / "templates/expression.csv", DATA / "templates/clinical.csv"
MATRIX, SHEET = pd.read_csv(EXPRESSION, index_col=0), pd.read_csv(CLINICAL, index_col=0)


@pytest.fixture(scope="module")
def result():
    return se.classify(EXPRESSION, clinical=CLINICAL)


def annotated():
    data = anndata.AnnData(obs=SHEET.copy(), var=pd.DataFrame(index=MATRIX.index))
    data.layers["counts"] = sparse.csr_matrix(MATRIX.T.to_numpy())
    return data


def test_every_public_name_is_there():
    assert all(getattr(se, name) is not None for name in se.__all__)
    assert se.list_methods().loc["bcc", "columns"][0] == "bcc"


def test_the_table_is_the_commands(result):
    command = [sys.executable, ROOT / "subtype_explorer.py", "classify", EXPRESSION, "--clinical", CLINICAL]
    assert subprocess.run(command, capture_output=True, check=True).stdout == to_csv(result.table)
    assert list(result.findings) == ["sample", "method", "code", "severity", "text"]


def test_frames_either_way_round_and_anndata_give_the_files_numbers(result):
    for other in (
        se.classify(MATRIX, clinical=SHEET),
        se.classify(se.read(MATRIX.T, SHEET)),
        se.classify(annotated(), layer="counts"),
    ):
        pd.testing.assert_frame_equal(other.table, result.table)


def test_a_correction_for_a_cohort_that_is_read_already_is_not_ignored(result):
    with pytest.raises(se.InputError, match="Pass units= to read"):
        se.classify(result.cohort, units="tpm")


def test_a_result_is_written_into_anndata_by_name_and_can_be_saved(result, tmp_path):
    data = annotated()[::-1].copy()
    result.write_to(data)
    result.write_to(data)  # its own columns may be replaced
    data.write_h5ad(tmp_path / "saved.h5ad")
    saved = anndata.read_h5ad(tmp_path / "saved.h5ad")
    assert saved.obs["bcc"].to_dict() == result.table["bcc"].to_dict()
    assert saved.obsm["X_reference_map"].tolist() == result.places[::-1].to_numpy().tolist()
    assert saved.obsm["pam50_profile"].shape == (5, 50)


def test_a_users_own_column_is_never_overwritten(result):
    data = annotated()
    data.obs["pam50"] = "published"
    with pytest.raises(se.InputError, match="prefix="):
        result.write_to(data)
    assert "bcc" not in data.obs
    result.write_to(data, prefix="se_")
    assert set(data.obs["pam50"]) == {"published"}
    assert data.obs["se_pam50"].notna().all()


def test_a_result_shows_its_counts_and_keeps_ids_as_text():
    shown = se.classify(MATRIX.rename(columns={MATRIX.columns[0]: "<b>one"}), ["bcc"])
    assert "BCC subtype: " in repr(shown)
    assert f"; {se.stats.needing_a_look(shown.findings)['sample'].nunique()} need a look" in repr(shown)
    assert repr(shown.cohort).startswith("Cohort: 5 samples x ")
    assert "&lt;b&gt;one" in shown._repr_html_()


def test_a_report_is_written_from_a_result_of_some_methods(tmp_path):
    page = se.report(se.classify(MATRIX, ["bcc"], clinical=SHEET), tmp_path / "report.html").read_text("utf-8")
    assert MATRIX.columns[0] in page
    assert "internal error" not in page


@pytest.mark.parametrize("name", FUNCTIONS)
def test_no_function_ignores_an_argument(name, result, tmp_path, monkeypatch):
    monkeypatch.setenv("SUBTYPES_ARCHIVE_URL", "off")
    function = FUNCTIONS[name]
    needed = [p for p in inspect.signature(function).parameters.values() if p.default is p.empty and p.kind < 2]
    for source in (EXPRESSION, result.cohort, result):
        given = [source, *[tmp_path / "out"] * len(needed)][: len(needed)]
        with pytest.raises(TypeError, match="argument 'hide_id'"):
            function(*given, hide_id=True)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("write", ["report", "reports"])
@pytest.mark.parametrize("unused", [{"clinical": SHEET}, {"signatures": {"a": ["ESR1"]}}, {"key": "key.csv"}], ids=min)
def test_a_report_refuses_an_argument_that_does_not_apply(write, unused, result, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(se.InputError, match=min(unused)):
        getattr(se, write)(result, "out", **unused)
    assert not any(tmp_path.iterdir())


def test_chosen_samples_get_reports_by_numeric_ids_with_her_headings_and_signature(tmp_path):
    ids = range(524763, 524768)
    sheet = pd.DataFrame({"tumor_size_mm": 37}, pd.Index(ids, name="sample"))
    result = se.classify(MATRIX.set_axis(ids, axis=1), ["pam50"], clinical=sheet, signatures={"Mine": ["ESR1", "PGR"]})
    [path] = se.reports(result, tmp_path, samples=[ids[1]], headings=["tumor_size_mm"], folders_by="tumor_size_mm")
    assert path == tmp_path / "37" / "524764.html"
    assert f"Mine is {result.table['Mine'].iloc[1]:.2f}" in path.read_text("utf-8")
    page = se.report(result, tmp_path / "one.html", sample=ids[1], name="Ward 7").read_text("utf-8")
    assert ("524764" in page, "Ward 7" in page, "524763" in page) == (True, True, False)
    for samples in ([ids[0], 7], [], "524763"):
        with pytest.raises(se.InputError, match="sample"):
            se.reports(result, tmp_path / "none", samples=samples)
    assert not (tmp_path / "none").exists()


def test_a_reason_that_withholds_many_methods_is_said_once():
    few = MATRIX.iloc[:, :4].add(1).transform("log2")
    said = repr(se.classify(few.sub(few.mean(axis=1), axis=0), units="centred"))
    assert said.count("undoing the centring") == 1
    assert "No sample got a subtype. Tissue check, BCC, PAM50, " in said
