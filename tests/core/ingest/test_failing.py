"""Small inputs modelled on public files and reports, each beside the same data in plain form."""

from dataclasses import replace

import pandas as pd
import pytest

from ....core.ingest import OpenQuestion, read, read_files
from ....core.methods.runner import classify
from .made import assert_same


@pytest.fixture
def folder(shared):
    return shared / "failing"


def calls(cohort, *columns):
    return classify(cohort).table[list(columns)].astype(object).fillna("none").to_dict("list")


@pytest.mark.parametrize(
    ("file", "clean", "columns"),
    [
        ("pseudobulk-ln-cp10k.tsv.gz", "tpm.tsv.gz", ("bcc", "pam50", "receptor_group", "erbb2_band")),
        ("delta-ct.tsv", "panel.tsv", ("pam50",)),
        ("nanostring-minus-housekeepers.tsv", "nanostring.tsv", ("bcc", "pam50")),
        ("mixed-log-ratios.tsv", "mixed.tsv", ("pam50_cohort",)),
        ("pdx-genome-prefix.tsv.gz", "tpm-some.tsv.gz", ("bcc", "pam50")),
        ("nsolver-export.csv", "nanostring.tsv", ("bcc", "pam50")),
        ("nf-core-folder", "tpm-some.tsv.gz", ("bcc", "pam50")),
    ],
)
def test_a_file_gets_the_calls_of_its_plain_form(file, clean, columns, folder):
    try:
        cohort = read(folder / file)
    except OpenQuestion as asked:  # then the first answer that is offered must be the right one
        cohort = read(folder / file, units=next(iter(asked.question.choices)))
    plain = read(folder / "clean" / clean)
    if "housekeepers" in file:  # they inform the call a little, and this file has lost them
        plain = replace(plain, expression=plain.expression[cohort.expression.columns])
    expected = calls(plain, *columns)
    assert calls(cohort, *columns) == expected
    assert set(expected[columns[0]]) != {"none"}


def test_ratios_around_zero_are_not_taken_for_values_less_housekeepers(folder):
    with pytest.raises(OpenQuestion) as asked:
        read(folder / "centred-read-as-relative")
    assert next(iter(asked.value.question.choices)) == "centred"


def test_the_units_of_cell_lines_are_recognised_without_their_stroma(shared):
    assert read(shared / "cohorts/cell-lines/log2fpkm.tsv.gz").units == "log2-fpkm-0.1"


def test_nanostring_without_its_housekeepers_may_be_stated_as_log2(folder):
    found = read(folder / "nanostring-minus-housekeepers.tsv", units="log2-nanostring").expression
    assert (found - read(folder / "clean/nanostring.tsv").expression[found.columns]).abs().max().max() < 0.001


@pytest.mark.parametrize("files", [["size-row.tsv"], ["matrix.rds"], ["clean/panel.tsv", "gene-annotation.tsv"]])
def test_the_panel_is_read_alone(files, folder):
    cohort = read([folder / file for file in files])
    pd.testing.assert_frame_equal(cohort.expression, read(folder / "clean/panel.tsv").expression, atol=1e-3)
    assert any("gene-annotation.tsv was left out" in note for note in cohort.notes) == (len(files) == 2)


def test_counts_of_probes_in_an_annotation_are_no_entrez_ids(folder):
    found = read(folder / "gene-st-table", units="log2-array").expression
    assert found["NAT1"].tolist() == pytest.approx([10.78, 8.50, 9.14, 9.10, 7.22, 8.75], abs=0.01)
    assert "ABL1" not in found


def test_a_collector_export_may_have_totals_in_its_header(folder):
    cohort = read(folder / "rcc-collector.csv")
    assert (cohort.units, len(cohort.samples), cohort.samples[0]) == ("nanostring", 25, "HW1D-a")
    assert cohort.background.notna().all()


def test_the_size_row_is_clinical(folder):
    assert read(folder / "size-row.tsv").clinical["pt"].tolist() == ["T1", "T2+"] * 4


def test_a_plexset_lane_is_eight_samples(folder):
    clean = read(folder / "clean/nanostring.tsv").expression.iloc[:8]
    assert_same(read(folder / "plexset.RCC").expression.set_axis(clean.index), clean)


def test_a_supplement_with_a_sheet_of_variants(folder):
    cohort = read(folder / "clean/panel.tsv", folder / "supplement.xlsx")
    assert (cohort.clinical["age"].iloc[0], cohort.clinical["er"].iloc[1]) == (40, "Negative")
    assert "HDAC7" in set(cohort.mutations.calls.query("sample == 'S01'")["gene"])


def test_size_as_up_to_or_over_2_cm_gives_the_same_ror(folder):
    coded, measured = (
        classify(read(folder / "clean/panel.tsv", folder / sheet)).table.filter(like="ror")
        for sheet in ("size-over-2cm.csv", "clean/size.csv")
    )
    assert coded["ror"].notna().all()
    assert coded.equals(measured)


def test_no_column_goes_unused_in_silence(folder):
    found = read_files([folder / "clean/panel.tsv", folder / "unused-columns.csv"])
    assert found.cohort.clinical.iloc[2][["pt", "node_group", "os_event"]].tolist() == ["T1", "0", 1]
    assert found.reading.unmapped == ("er_cyt",)
    assert [(each.field, each.column) for each in found.reading.suggestions] == [("er", "er_cyt")]
