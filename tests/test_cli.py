import io
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest

from .. import cli
from ..core.ingest.specimens import STROMA
from ..core.resources import DATA
from .small import RSEM_FILE

CLI = Path(__file__).resolve().parents[1] / "subtype_explorer.py"
EXPRESSION, CLINICAL = DATA / "templates/expression.csv", DATA / "templates/clinical.csv"
CONTRACT = (
    "bcc bcc_confidence pam50 pam50_4class pam50_confidence pam50_cohort ssp_pam50 ssp_4class ror_genomic ror "
    "ror_group rna_er rna_pr rna_her2 rna_ki67 rna_grade erbb2_log2tpm erbb2_band p_luma p_lumb p_her2 p_basal "
    "entropy drc cm1 ihc_signature flags"
)


@pytest.fixture
def process(tmp_path, monkeypatch):
    """The command in a process of its own, for the tests of all that it prints and of what it leaves to the next."""
    monkeypatch.setenv("SUBTYPES_DATA_DIR", str(tmp_path / "store"))
    return lambda *arguments: subprocess.run([sys.executable, CLI, *arguments], capture_output=True, text=True)


@pytest.fixture
def subtypes(monkeypatch, capsys):
    """The command in this process, which saves a second of imports each time."""
    monkeypatch.setattr(cli, "gc", Mock())  # its settings are for a process that is about to end

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["subtypes", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            cli.main()
        return subprocess.CompletedProcess(arguments, end.value.code, *capsys.readouterr())

    return run


def test_classify_prints_the_contracts_columns_in_input_order(process):
    done = process("classify", EXPRESSION, "--clinical", CLINICAL)
    results = pd.read_csv(io.StringIO(done.stdout), index_col="sample")
    assert list(results.index) == list(pd.read_csv(EXPRESSION, index_col=0))
    assert set(CONTRACT.split()) <= set(results)
    assert results[["bcc", "ror_group"]].notna().all(axis=None)
    assert "5 of 5 rows matched" in done.stderr


def test_an_open_question_names_the_option_that_answers_it(subtypes, tmp_path):
    sheet, out = tmp_path / "sheet.csv", tmp_path / "out.csv"
    pd.read_csv(CLINICAL).drop(columns="pT").assign(size=[1, 2, 3, 4, 2]).to_csv(sheet, index=False)
    asked = subtypes("classify", EXPRESSION, "--clinical", sheet, "--out", out)
    assert "--coding size_mm=pt|cm|mm" in asked.stderr
    assert pd.read_csv(out)["ror"].isna().all()
    subtypes("classify", EXPRESSION, "--clinical", sheet, "--out", out, "--coding", "size_mm=cm")
    assert pd.read_csv(out)["ror"].notna().all()


def test_unusable_input_exits_with_2_and_leaves_the_output_file(process, tmp_path):
    (tmp_path / "list.csv").write_text("item,price\nmilk,1.2\nbread,2.5\n")
    (tmp_path / "out.csv").write_text("earlier")
    done = process("classify", tmp_path / "list.csv", "--out", tmp_path / "out.csv")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert "milk" in done.stderr
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_the_output_never_replaces_an_input(subtypes, tmp_path):
    (copy := tmp_path / "e.csv").write_bytes(EXPRESSION.read_bytes())
    assert subtypes("classify", copy, "--out", copy).returncode == 2
    assert copy.read_bytes() == EXPRESSION.read_bytes()


def test_report_writes_one_file_that_can_hide_the_ids(subtypes, tmp_path):
    out = tmp_path / "report.html"
    assert subtypes("report", EXPRESSION, "--clinical", CLINICAL, "--out", out).returncode == 0
    assert "TCGA-3C-AALK" in out.read_text("utf-8")
    assert "internal error" not in out.read_text("utf-8")
    (signature := tmp_path / "Unpublished.txt").write_text("ESR1 NOSUCH")
    subtypes("report", EXPRESSION, "--clinical", CLINICAL, "--signature", signature, "--out", out, "--hide-ids")
    assert not any(word in out.read_text("utf-8") for word in ("AALK", "Unpublished"))


def test_report_writes_a_file_for_each_sample_and_the_key(subtypes, tmp_path):
    out, key = tmp_path / "reports", tmp_path / "key.csv"
    assert "--each-sample" in subtypes("report", EXPRESSION, "--out", tmp_path).stderr
    done = subtypes("report", EXPRESSION, "--each-sample", "--out", out, "--hide-ids", "--key", key)
    assert done.returncode == 0, done.stderr
    samples = pd.read_csv(key, index_col="Hidden id")["Sample"]
    assert sorted(samples) == sorted(pd.read_csv(EXPRESSION, index_col=0, nrows=1).columns)
    assert {path.stem for path in out.iterdir()} == set(samples.index)


def test_imported_sspbc_calls_equal_those_of_r(process, shared):
    assert process("import-sspbc", shared / "formats/sspbc.models.rda").returncode == 0
    done = process("classify", shared / "expected/sspbc_input_tpm.tsv.gz")
    ours = pd.read_csv(io.StringIO(done.stdout), index_col="sample")
    theirs = pd.read_csv(shared / "expected/sspbc_calls.csv", index_col=0)
    assert ours["sspbc_pam50"].tolist() == theirs.loc[ours.index, "ssp.pam50"].tolist()


def test_methods_are_listed_and_chosen_by_key(subtypes):
    keys = [line.split()[0] for line in subtypes("methods").stdout.splitlines()]
    assert {"bcc", "pam50", "ror"} <= set(keys)
    results = pd.read_csv(io.StringIO(subtypes("classify", EXPRESSION, "--methods", "ror,bcc").stdout))
    assert {"bcc", "ror_genomic"} <= set(results)
    assert "pam50" not in results
    refused = subtypes("classify", EXPRESSION, "--methods", "pam")
    assert (refused.returncode, refused.stderr.split(".")[0]) == (2, "Error: 'pam' is not a method")


def test_what_holds_for_all_is_said_once_and_a_run_without_subtypes_ends_by_saying_why(process, tmp_path):
    pd.read_csv(EXPRESSION, index_col=0).loc[["ESR1", "ERBB2", "PGR", "MKI67"]].to_csv(tmp_path / "few.csv")
    done = process("classify", tmp_path / "few.csv", "--units", "rsem", "--findings", tmp_path / "found.csv")
    assert done.stderr.splitlines()[-1].startswith("No sample got a subtype. ")
    assert "BCC" in done.stderr.splitlines()[-1]
    assert done.stderr.count("withheld: too few genes (4 of 50") == 1
    assert pd.read_csv(io.StringIO(done.stdout))["flags"].isna().all()
    found = pd.read_csv(tmp_path / "found.csv").query("method == 'bcc'")
    assert found[["code", "severity"]].values.tolist() == [["too-few-genes", "withheld"]]


def test_a_signature_becomes_a_column_under_its_name(subtypes, tmp_path):
    (tmp_path / "mine.gmt").write_text("Oestrogen\t\tESR1\tPGR\nOnly ESR1\t\tESR1\n")
    done = subtypes("classify", EXPRESSION, "--signature", tmp_path / "mine.gmt")
    results = pd.read_csv(io.StringIO(done.stdout))
    assert results["Oestrogen"].notna().all()
    assert results["Only ESR1"].tolist() == pytest.approx(results["esr1_log2tpm"].tolist(), abs=0.01)


def test_training_names_its_folder_and_an_empty_folder_of_models_is_refused(process, tmp_path):
    assert "subtypes --models FOLDER train" in process("train", "--cohorts", tmp_path).stderr
    refused = process("--models", tmp_path, "classify", EXPRESSION)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert refused.stderr.startswith(f"Error: There are no models in {tmp_path}.")


def test_a_few_samples_of_a_cohort_get_reports(subtypes, tmp_path):
    sample, out = pd.read_csv(EXPRESSION, index_col=0, nrows=1).columns[2], tmp_path / "reports"
    done = subtypes("report", EXPRESSION, "--each-sample", "--sample", sample, "--out", out, "--data-dir", tmp_path)
    assert [path.stem for path in out.glob("*")] == [sample], done.stderr


def test_the_command_holds_back_the_reports_that_the_app_would(subtypes, tmp_path):
    values, out = pd.read_csv(EXPRESSION, index_col=0), tmp_path / "reports"
    first = values.columns[0]
    values.assign(twin=values[first]).to_csv(tmp_path / "e.csv")
    done = subtypes("report", tmp_path / "e.csv", "--each-sample", "--out", out, "--release", first)
    assert "Held back: twin (may be a duplicate)" in done.stderr
    assert {path.stem for path in out.iterdir()} == {*values.columns, "HELD BACK - twin"}


def test_the_question_about_stroma_comes_first_and_stops_nothing(process, tmp_path):
    values = pd.read_csv(RSEM_FILE, sep="\t", index_col=0).iloc[:, :3]
    values.loc[values.index.isin(STROMA)] /= 10_000
    values.to_csv(tmp_path / "e.csv")
    done = process("classify", tmp_path / "e.csv", "--methods", "pam50")
    assert (done.returncode, done.stderr[:37]) == (0, "These specimens have almost no stroma")
