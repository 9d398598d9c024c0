"""Units that users bring, made from TCGA's RSEM counts. Each is read rightly or asked about."""

import numpy as np
import pandas as pd
import pytest

from ....core.cohort import Scale
from ....core.errors import InputError
from ....core.ingest import read, read_cohort
from ....core.ingest.recognition import recognise
from ....core.ingest.tpm import MILLION, kilobases
from ....core.ingest.units import UNITS, Units
from ....core.methods import runner
from ....core.models import shipped
from ....core.profile.centroids import pam50_genes
from .made import counts, expression, reading, write


@pytest.fixture(scope="module")
def reads():
    table = counts(samples=12, every=3)
    return table[kilobases(list(table.index)) > 0]


def cpm(reads):
    return reads / 20


def tpm(reads):
    return reads.div(kilobases(list(reads.index)), axis=0) / 25


def vst(reads):
    """DESeq2's closed form, for a dispersion of 0.2 + 10 / mean."""
    return np.log2((11 + 0.4 * reads + 2 * np.sqrt(0.2 * reads * (11 + 0.2 * reads))) / 0.8)


def array(reads):
    noise = np.random.default_rng(0).normal(0, 0.8, (len(reads), 1))
    return 0.65 * np.log2(tpm(reads) + 1) + 4.5 + noise


def centred(reads):
    logs = np.log2(reads + 1)
    return logs.sub(logs.median(axis=1), axis=0)


RNA_SEQ = {
    "counts": lambda reads: reads,
    "normalised counts": lambda reads: reads * 1.37,
    "log2 counts": lambda reads: np.log2(reads + 1),
    "log10 counts": lambda reads: np.log10(reads + 1),
    "CPM": cpm,
    "edgeR log-CPM": lambda reads: np.log2(cpm(reads) + 0.25),
    "DESeq2 vst": vst,
    "TPM": tpm,
    "log2(TPM + 0.001)": lambda reads: np.log2(tpm(reads) + 0.001),
    "log2(FPKM + 0.1)": lambda reads: np.log2(tpm(reads) / 3 + 0.1),
    "FPKM-UQ": lambda reads: tpm(reads) * 6000,
    "3' tag counts": lambda reads: (tpm(reads) * 40).round(),
}
OTHERS = {
    "RMA": (array, "log2-array"),
    "MAS5": (lambda reads: 2 ** array(reads), "array"),
    "background subtracted": (lambda reads: 2 ** (array(reads) + 2) - 250, "array"),
    "median-centred": (centred, "centred"),
    "z-scores": (lambda reads: centred(reads).div(centred(reads).std(axis=1), axis=0), "centred"),
    "log10 ratios": (lambda reads: (centred(reads) + array(reads).iloc[:, :1].to_numpy() / 4 - 1.8) * 0.3, "centred"),
}


@pytest.mark.parametrize("name", RNA_SEQ)
def test_rna_seq_in_any_units_gives_the_same_tpm(name, reads, tmp_path):
    expected = expression(write(tmp_path / "counts.tsv", reads), units="counts")
    found = expression(write(tmp_path / "file.tsv", RNA_SEQ[name](reads).round(2)))
    assert (found - expected).abs().stack().quantile(0.99) < 0.1


@pytest.mark.parametrize("samples", [1, 12])
@pytest.mark.parametrize("name", OTHERS)
def test_arrays_and_centred_values_are_recognised(name, samples, reads, tmp_path):
    make, units = OTHERS[name]
    found = reading(write(tmp_path / "file.tsv", make(reads).iloc[:, :samples].round(1)))
    assert (found.expression[0].units, found.questions) == (units, ())


@pytest.mark.parametrize("genes", [50, 770])
@pytest.mark.parametrize("name", ["counts", "log2 counts", "CPM", "TPM", "log2(FPKM + 0.1)"])
def test_a_panel_is_converted_as_its_whole_matrix_is(name, genes, reads, tmp_path):
    table = RNA_SEQ[name](reads).round(2)
    panel = table[table.index.isin(pam50_genes()) | (np.arange(len(table)) % 4 == 0) * (genes > 50)]
    whole, part = reading(write(tmp_path / "whole.tsv", table)), reading(write(tmp_path / "panel.tsv", panel))
    assert Units.parse(part.expression[0].units).treatment == Units.parse(whole.expression[0].units).treatment
    assert (part.scale, part.questions) == (Scale.RNA_SEQ_PANEL, ())


def test_doubtful_units_are_asked_about(reads, tmp_path):
    path = write(tmp_path / "file.tsv", reads.sample(frac=1, random_state=0).set_axis(reads.index))
    (question,) = reading(path).questions
    assert question.correction == "file_units"
    with pytest.raises(InputError, match=r"file\.tsv: the units are not clear.*--units"):
        expression(path)


def less_housekeepers(reads):
    logs = np.log2(tpm(reads) + 1)
    return logs - logs.quantile(0.9)


RARER = {
    "ln-tpm": lambda reads: np.log1p(tpm(reads)),
    "ln-counts": np.log1p,
    "ln-cp10k": lambda reads: np.log1p(tpm(reads) / 20),
    "cp10k": lambda reads: tpm(reads) / 20,
    "ct": lambda reads: 35 - np.log2(tpm(reads) + 1),
    "delta-ct": lambda reads: -less_housekeepers(reads),
    "relative-log2-tpm": less_housekeepers,
    "ratio": lambda reads: 2 ** centred(reads),
}


@pytest.mark.parametrize("panel", [False, True])
@pytest.mark.parametrize("units", RARER)
def test_rarer_units_are_recognised_or_offered(units, panel, reads, tmp_path):
    table = RARER[units](reads).round(4)
    found = reading(write(tmp_path / "file.tsv", table[table.index.isin(pam50_genes()) | (not panel)]))
    offered = found.questions[0].choices if found.questions else [found.expression[0].units]
    assert Units.parse(units).treatment in {Units.parse(key).treatment for key in offered}


@pytest.mark.parametrize("units", [units for units in RARER if units != "ratio"])
def test_rarer_units_give_the_same_tpm(units, reads):
    difference = read(RARER[units](reads), units=units).expression - read(reads).expression
    assert difference.abs().stack().quantile(0.95) < 0.1


def test_batch_correction_below_zero_does_not_change_the_offset(reads):
    logs = np.log2(tpm(reads) + 1)
    assert read(logs + np.random.default_rng(0).normal(0, 0.3, logs.shape)).units in ("log2-tpm", "log2-fpkm")


def test_stated_units_that_the_values_contradict_are_refused(reads, tmp_path):
    with pytest.raises(InputError, match=r"no logged value does.*Check page"):
        expression(write(tmp_path / "file.tsv", reads), units="log2-tpm")


def test_centred_linear_values_are_not_read_as_expression(reads, tmp_path):
    with pytest.raises(InputError, match=r"file\.tsv.*units"):
        expression(write(tmp_path / "file.tsv", tpm(reads).sub(tpm(reads).mean(axis=1), axis=0) + 0.1))


def test_part_of_the_transcriptome_is_not_scaled_to_a_million(reads, tmp_path):
    cohort = read_cohort([write(tmp_path / "file.tsv", reads)])
    assert cohort.scale is Scale.ESTIMATED_TPM
    assert "TPM is estimated" in " ".join(cohort.notes)
    assert ((2**cohort.expression - 1).sum(axis=1) < MILLION / 2).all()


def test_a_sample_with_too_many_empty_cells_alone_has_no_call(reads, tmp_path):
    table = reads.astype(float)
    table.loc[table.index.isin(pam50_genes()), table.columns[0]] = np.nan
    results = runner.classify(read_cohort([write(tmp_path / "file.tsv", table)])).table
    assert results["bcc"].isna().tolist() == [True] + [False] * 11
    assert "too few genes" in results["flags"].iloc[0]


def test_every_unit_on_offer_can_be_stated():
    assert [Units.parse(key).key for key in UNITS] == list(UNITS)
    with pytest.raises(InputError, match="'furlongs' is not a unit"):
        Units.parse("furlongs")


def test_values_that_would_add_up_to_far_more_than_10000_are_not_counts_per_10000(shared):
    logs = pd.read_csv(shared / "cohorts/metastases/log2.tsv.gz", sep="\t", index_col=0)
    over_housekeepers = 2 ** (logs - logs.quantile(0.9))
    for samples in np.array_split(logs.columns, 10):
        found = recognise(over_housekeepers[samples].T.to_numpy(), list(logs.index), shipped()["tpm"], probes=False)
        assert "ln-cp10k" not in (found.units.key, *found.rivals)
        assert found.rivals or found.units.key == "relative-array"
