"""A file that cannot be read gives a message with the file, the place and the remedy."""

import gzip

import h5py
import numpy as np
import pandas as pd
import pytest

from ....core.errors import InputError
from ....core.ingest import text
from .made import counts, expression, notes, write, write_h5ad


def with_cell(table, value):
    table = table.astype(object)
    table.iloc[11, 1] = value
    return table


FAULTS = {
    "empty": (lambda table: b"", "is empty. Export it again"),
    "header alone": (lambda table: table.iloc[:0], "no rows under it"),
    "prose": (lambda table: "Hello\n", "not a table"),
    "binary": (lambda table: bytes(range(256)) * 20, "not text.*Export the table"),
    "cut short": (
        lambda table: table.to_csv().rsplit(",", 2)[0],
        r"row \d+ .*3 cells where the header has 5.*cut short",
    ),
    "gzip cut short": (lambda table: gzip.compress(table.to_csv().encode())[:-200], "cut short.*again"),
    "parquet cut short": (lambda table: table.to_parquet()[:-200], "cut short.*Save it again"),
    "ragged": (lambda table: with_cell(table, "1|2").to_csv().replace("|", ","), "row 13 .*6 cells.*extra separator"),
    "stray word": (lambda table: with_cell(table, "n.d."), "row 13, column 'TCGA-3C-AALI-01': 'n.d.' is not a number"),
    "stray word in parquet": (lambda table: with_cell(table, "n.d.").astype(str).to_parquet(), "row 12, column 'TCGA"),
    "open quotation mark": (
        lambda table: (
            table.assign(note=with_cell(table, "|a").iloc[:, 1].astype(str) + " b").to_csv().replace("|", '"')
        ),
        "row 13: a quotation mark is opened but not closed",
    ),
    "series matrix cut short": (lambda table: "!Series_title\tA\n" + table.to_csv(sep="\t"), "cut short"),
    "infinite": (lambda table: with_cell(table, "Inf"), "sample 'TCGA-3C-AALI-01': a value is infinite"),
    "all zero": (lambda table: table * 0, "no sample has any expression"),
    "no sample ids": (lambda table: table.T.to_csv(index=False), "no column holds sample ids"),
    "one sample logged": (lambda table: table.assign(odd=np.log2(table.iloc[:, 0] + 1)), "odd stay under 25"),
    "tables one under another": (
        lambda table: table.to_csv() + table.iloc[:, ::-1].add_prefix("other ").to_csv(),
        "samples lay one under another",
    ),
    "tables side by side": (
        lambda table: table.reset_index().join(table[::-1].reset_index(), rsuffix=".1").to_csv(index=False),
        "column 6 lists the ids again in another order",
    ),
    "tables side by side, genes in columns": (
        lambda table: pd.concat([table[:99].T.reset_index(), table[99:].T[::-1].reset_index()], axis=1),
        "lists the ids again in another order",
    ),
    "shares that are no expression": (
        lambda table: table * 0 + np.random.default_rng(0).beta(0.5, 0.5, table.shape),
        "the units are not clear",
    ),
    "test results": (lambda table: table.set_axis(["baseMean", "log2FoldChange", "pvalue", "padj"], axis=1), "test"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_message_names_the_file_and_the_cause(fault, table, tmp_path):
    make, message = FAULTS[fault]
    with pytest.raises(InputError, match=f"^faulty.txt.*{message}"):
        expression(write(tmp_path / "faulty.txt", make(table)))


def test_a_foreign_byte_deep_in_a_file_is_located(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "SNIFFED_BYTES", 1000)
    table = counts(every=4)
    content = table.to_csv().encode() + "Protéine,1,2,3,4\n".encode("cp1252")
    with pytest.raises(InputError, match=f"deep.csv, row {len(table) + 2}: a character cannot be read.*UTF-8"):
        expression(write(tmp_path / "deep.csv", content))


def test_a_character_at_the_end_of_what_is_sniffed_does_not_hide_utf8(table, tmp_path, monkeypatch):
    table.columns = ["Åsa", "Zoë", "C", "D"]
    content = table.to_csv().encode()
    monkeypatch.setattr(text, "SNIFFED_BYTES", content.index("ë".encode()) + 1)
    assert expression(write(tmp_path / "file.csv", content)).index.tolist() == ["Åsa", "Zoë", "C", "D"]


def test_a_sample_without_signal_is_named_and_has_no_values(table, tmp_path):
    path = write(tmp_path / "file.tsv", table.assign(blank=0))
    assert expression(path).loc["blank"].isna().all()
    assert "all the same: blank" in notes(path)


def test_a_stray_file_in_a_folder_is_left_out_with_a_note(table, tmp_path):
    write(tmp_path / "counts.tsv", table)
    write(tmp_path / "scan.tiff", bytes(range(256)))
    assert "scan.tiff: this is not text" in notes(tmp_path)


def test_an_h5ad_cannot_draw_on_other_files(table, tmp_path):
    other, path = write_h5ad(tmp_path / "other.h5ad", table), write_h5ad(tmp_path / "linked.h5ad", table)
    with h5py.File(path, "a") as file:
        del file["X"]
        file["X"] = h5py.ExternalLink(other, "X")
    with pytest.raises(InputError, match="lie in other files"):
        expression(path)
