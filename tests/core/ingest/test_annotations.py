"""Annotation is told from data by its content, and ids are checked against the values."""

import numpy as np
import pandas as pd
import pytest

from ....core.errors import InputError
from ....core.ingest import read
from ....core.ingest.tpm import kilobases
from .made import assert_same, counts, expression, hgnc, notes, write
from .test_layouts import gct, series, tsv


def before(table, **columns):
    return table.assign(**columns)[[*columns, *table.columns]]


def under_header(table, *rows):
    return tsv(table).replace("\n", "\n" + "".join(row + "\n" for row in rows), 1)


def entrez(table):
    return hgnc()["entrez"][table.index].to_numpy()


def gct_with_row_annotations(table):
    header, body = tsv(before(table, a=np.arange(len(table)) % 7, b=table.iloc[:, 0] + 3)).split("\n", 1)
    return f"#1.3\n{len(table)}\t4\t2\t1\n{header}\nER\tna\tna\t1\t0\t1\t0\n{body}"


def collector(table):
    """NanoString's RCC Collector."""
    rows = {
        "File name": [f"{sample}.RCC" for sample in table],
        "ID": table.columns,
        "Owner": [""] * 4,
        "Lane ID": "1234",
    }
    above = "".join("\t".join([name, "", "", *cells]) + "\n" for name, cells in rows.items())
    probes = table.reset_index().assign(kind="Endogenous", accession="NM_000001.1")
    body = tsv(probes[["kind", table.index.name, "accession", *table.columns]], header=False, index=False)
    heading = "Code Class\tName\tAccession\t\t\t\t\nPositive\tPOS_A(128)\tERCC_1\t9\t9\t9\t9\n"
    return f"File Attributes\n{above}Reporter Counts\n{heading}{body}"


LAYOUTS = {
    "ids headed NCBI ID": lambda table: table.set_axis(pd.Index(entrez(table), name="NCBI ID")),
    "NCBI ID beside symbols": lambda table: before(table, **{"NCBI ID": entrez(table)}),
    "ids under any heading": lambda table: before(table, Kennung=entrez(table)),
    "lengths under any heading": lambda table: table.assign(
        bp=np.nan_to_num(kilobases(list(table.index)), nan=2) * 1000
    ),
    "positions": lambda table: before(table, tss=np.arange(len(table)) * 7919 % 1009 * 10**5),
    "a text column in the midst": lambda table: table.assign(x="a kinase").iloc[:, [0, 1, 4, 2, 3]],
    "an average": lambda table: before(table, Flag="", Mittel=table.mean(axis=1).round(1)),
    "a total": lambda table: table.assign(Summe=table.sum(axis=1)),
    "a label row with an empty cell": lambda table: under_header(table, "Subtype\tLumA\t\tBasal\tHer2"),
    "a label row at the end": lambda table: tsv(table) + "Group\ta\ta\tb\tb\n",
    "an empty label row": lambda table: under_header(table, "Subtype\t\t\t\t"),
    "an empty row above the header": lambda table: "\t\t\t\t\n" + tsv(table),
    "an empty row that names the ids": lambda table: under_header(table.rename_axis(None), "gene\t\t\t\t"),
    "a p-value beside each sample": lambda table: table.join(1 / (table.add_suffix("_pval") + 1)).sort_index(axis=1),
    "two tables side by side, in one order": lambda table: table.assign(again=table.index).iloc[:, [0, 1, 4, 2, 3]],
    "no corner cell, and a tab after the header": lambda table: table.to_csv(sep="\t", index_label=False).replace(
        "\n", "\t\n", 1
    ),
    "the whole table twice": lambda table: tsv(table) * 2,
    "GCT 1.3 with row annotations": gct_with_row_annotations,
    "mouse rows in their own case": lambda table: pd.concat(
        [table, table.rename(index=str.capitalize).filter(regex="^(?!.*orf).*[a-z]", axis=0) * 9]
    ),
    "mouse rows by Ensembl id": lambda table: pd.concat(
        [table.set_axis([f"ENSMUSG{row:011}" for row in range(len(table))]), table.rename(index=hgnc()["ensembl"])]
    ),
    "genomes as prefixes": lambda table: pd.concat(
        [table.rename(index="GRCh38_{}".format), table.rename(index="mm10___{}".format) * 9]
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_annotated_matrix_reads_as_the_clean_file(layout, table, clean, tmp_path):
    assert_same(expression(write(tmp_path / "file.tsv", LAYOUTS[layout](table))), clean)


def test_mouse_rows_are_counted(table, tmp_path):
    path = write(tmp_path / "file.tsv", LAYOUTS["genomes as prefixes"](table))
    assert f"{len(table)} rows of the mouse" in notes(path)


def test_a_shuffled_or_shallow_sample_at_the_edge_is_still_a_sample(table, tmp_path):
    odd = before(table, shuffled=table.iloc[::-1, 0].to_numpy()).assign(shallow=table.iloc[:, 0] // 30)
    assert len(expression(write(tmp_path / "file.tsv", odd))) == 6


def test_the_means_of_two_groups_take_no_samples_with_them(tmp_path):
    table = counts(samples=6)
    with_means = table.assign(control=table.iloc[:, :3].mean(axis=1), treated=table.iloc[:, 3:].mean(axis=1))
    assert list(expression(write(tmp_path / "file.tsv", with_means)).index) == list(table)


def test_a_long_table_keeps_the_timepoints_of_a_patient_apart(table, clean, tmp_path):
    names = pd.MultiIndex.from_product([["P1", "P2"], ["pre", "post"]], names=["patient", "time"])
    rows = table.set_axis(names, axis=1).rename_axis("gene").melt(value_name="count", ignore_index=False)
    found = expression(write(tmp_path / "file.tsv", rows))
    assert_same(found, clean.set_axis(pd.Index(map(" ".join, names), name="sample")))


def test_rows_that_describe_the_samples_become_clinical_data(table, clean, tmp_path):
    rows = "T\t0\t1\t0\t1", "age\t41\t52\tunknown\t74", "ER\tpos\t\tneg\tpos", "HER2\t0\t1+\t3+\t0", "batch\t1\t1\t2\t2"
    cohort = read(write(tmp_path / "file.tsv", under_header(table, *rows)))
    assert_same(cohort.expression, clean)
    assert cohort.clinical.iloc[3].to_dict() == {
        "age": 74, "pt": "T2+", "er": "Positive", "her2": "Negative", "her2_ihc": "0", "batch": 2,
    }  # fmt: skip
    assert read(write(tmp_path / "file.gct", gct(table, "1.3"))).clinical["batch"].tolist() == [1, 1, 2, 2]


def test_clinical_numbers_beside_genes_in_columns_become_clinical_data(table, clean, tmp_path):
    cohort = read(write(tmp_path / "file.tsv", before(table.T, age=[41, 52, 63, 74], ER=[1, 0, 1, 1])))
    assert_same(cohort.expression, clean)
    assert cohort.clinical.iloc[1].to_dict() == {"age": 52, "er": "Negative"}


def test_a_spreadsheet_error_is_an_empty_cell(table, tmp_path):
    table = table.astype(object)
    table.loc["ESR1"] = ["#DIV/0!", "#VALUE!", "#REF!", 900]
    assert expression(write(tmp_path / "file.tsv", table))["ESR1"].isna().tolist() == [True, True, True, False]


def test_the_rcc_collectors_sheet(table, tmp_path):
    assert_same(expression(write(tmp_path / "file.tsv", collector(table))), read(table, units="nanostring").expression)


def test_a_gene_that_a_merge_filled_with_zeros_was_not_measured():
    table = counts(samples=6)
    table.loc["ERBB2"] = 0
    cohort = read(table)
    assert "ERBB2" not in cohort.expression
    assert "every sample has one value: ERBB2" in cohort.notes[0]


@pytest.fixture(scope="module")
def array():
    """Intensities under feature numbers, the gene of each feature, and what they read as under their symbols."""
    logs = np.log2(counts(samples=4, every=10) + 1).sample(frac=1, random_state=0) * 0.6 + 3
    numbers = pd.Index(np.arange(len(logs)) + np.arange(len(logs)) // 9 + 12, name="ID")
    return logs.set_axis(numbers), pd.Series(logs.index, numbers), read(logs, units="log2-array").expression


@pytest.mark.parametrize("centred", [False, True])
def test_feature_numbers_are_not_taken_for_entrez_ids(centred, array, tmp_path):
    values = array[0].sub(array[0].mean(axis=1) * centred, axis=0)
    with pytest.raises(InputError, match=r"number the features of an array.*GPL"):
        expression(write(tmp_path / "series.txt", series(values)))


def gpl(genes):
    columns = {"COL": genes.index % 60, "ROW": genes.index // 60 + 1, "NAME": "A_23_P" + genes.index.astype(str)}
    return tsv(
        pd.DataFrame(columns | {"GENE_SYMBOL": genes, "DESCRIPTION": "a protein", "SEQUENCE": "ACGT"}, genes.index)
    )


PLATFORMS = {
    "GPL table": lambda genes: "#ID = Agilent feature number\n#COL = Column\n" + gpl(genes),
    "SOFT": lambda genes: "^PLATFORM = GPL1\n" + "!Platform_sample_id = GSM1\n" * 3000 + "!platform_table_begin\n"
    + gpl(genes).replace("a protein", '"5 end', 1) + "!platform_table_end\n^SAMPLE = GSM1\n",
    "probe and gene": lambda genes: tsv(genes.rename("symbol").rename_axis("probe").sort_values().to_frame()),
    "several genes for a probe": lambda genes: tsv((genes + " /// MIR4640").rename("Gene Symbol").to_frame()),
}  # fmt: skip


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_platforms_annotation_opens_its_array(platform, array, tmp_path):
    values, genes, clean = array
    files = write(tmp_path / "series.txt", series(values)), write(tmp_path / "GPL.txt", PLATFORMS[platform](genes))
    assert_same(expression(*files), clean)


@pytest.mark.parametrize("tumours_in", ["12", "21"])
@pytest.mark.parametrize("varied", [False, True])
def test_the_reference_channel_does_not_describe_the_tumours(tumours_in, varied, table, tmp_path):
    tumour, reference = (f"!Sample_characteristics_ch{channel}" for channel in tumours_in)
    rows = [tumour + "\ttissue type: tumour" * 4, reference + "\ttissue type: normal" * 4, "!series_matrix_table_begin"]
    content = (
        series(table)
        .replace("!Sample_characteristics_ch1", tumour if varied else "!Other")
        .replace(rows[-1], "\n".join(rows))
    )
    assert set(read(write(tmp_path / "series.txt", content)).clinical["tissue type"]) == {"tumour"}


@pytest.mark.parametrize("numbered", [False, True])
def test_an_annotation_serves_features_in_columns(numbered, table, clean, tmp_path):
    features = [f"{7890000 + 3 * row}" if numbered else f"A_23_P{row}" for row in range(len(table))]
    matrix = write(tmp_path / "matrix.tsv", table.set_axis(features).T.rename_axis("sample"))
    platform = write(tmp_path / "platform.tsv", pd.DataFrame({"symbol": table.index}, pd.Index(features, name="ID")))
    assert_same(read([matrix, platform], units="counts").expression, clean)
