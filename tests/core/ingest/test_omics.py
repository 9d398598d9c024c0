import numpy as np
import pandas as pd
import pytest

from ....core.errors import InputError
from ....core.ingest import read, read_cohort
from .made import notes, reading, write

MAF = "Hugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\tHGVSp_Short\n"


@pytest.fixture
def folder(table, tmp_path):
    write(tmp_path / "a.txt", table.set_axis(list("ABCD"), axis=1))
    return tmp_path


def test_each_file_is_known_by_its_content(folder):
    write(folder / "b.txt", MAF + "TP53\tMissense_Mutation\tA\tp.R175H\n")
    write(folder / "c.txt", "gene\tA\tB\nERBB2\t2\t0\nPTEN\t-1\t0\n")
    write(folder / "d.txt", "\tA\tB\nhsa-mir-21\t17.5\t16\nhsa-let-7a-1\t12\t13.1\n")
    write(folder / "e.txt", "sample\tage\nA\t50\nB\t61\n")
    roles = {file.name[-5]: file.role for file in reading(folder).files}
    assert roles == {"a": "expression", "b": "mutations", "c": "copy-number", "d": "mirna", "e": "clinical"}


def test_a_sample_absent_from_the_maf_is_unknown_unless_listed_as_sequenced(folder):
    write(
        folder / "m.maf", "#sequenced_samples: A C\n" + MAF + "MLL3\tNonsense_Mutation\tA\tp.Q1*\nTP53\tSilent\tb\t\n"
    )
    mutations = read_cohort([folder]).mutations
    assert mutations.profiled == ("A", "B", "C")
    assert mutations.calls[["sample", "gene", "coding"]].to_numpy().tolist() == [
        ["A", "KMT2C", True],
        ["B", "TP53", False],
    ]


def test_gistic_output_is_read_without_its_annotations(folder):
    header = "Gene Symbol\tLocus ID\tCytoband\tB\tA\n"
    write(folder / "all_thresholded.by_genes.txt", header + "ERBB2\t2064\t17q12\t2\t0\nPTEN\t5728\t10q23\t-2\t1\n")
    calls = read_cohort([folder]).copy_number
    assert calls.to_dict("index") == {"A": {"ERBB2": 0, "PTEN": 1}, "B": {"ERBB2": 2, "PTEN": -2}}


def test_copy_number_that_is_not_gistic_calls_is_left_out(folder):
    write(folder / "log2cna.txt", "gene\tA\tB\nERBB2\t1.31\t0.02\nPTEN\t-0.4\t0.1\n")
    with pytest.raises(InputError, match=r"log2cna.txt.*GISTIC calls"):
        read(folder / "a.txt", roles={"log2cna.txt": "copy-number"}, clinical=folder / "log2cna.txt")
    assert read_cohort([folder]).copy_number is None
    assert "must be GISTIC calls" in notes(folder)


def test_a_row_that_says_there_is_no_mutation_is_none(folder):
    rows = [
        f"TP53\tMissense_Mutation\t{sample}\t\t{status}\n"
        for sample, status in zip("ABCD", ["Wildtype", "LOH", "None", ""], strict=True)
    ]
    write(folder / "m.maf", MAF.replace("\n", "\tMutation_Status\n") + "".join(rows))
    mutations = read_cohort([folder]).mutations
    assert (mutations.calls["sample"].tolist(), mutations.profiled) == (["D"], tuple("ABCD"))


def test_a_study_with_long_copy_number_and_whole_exomes(folder):
    settings = "cancer_study_identifier: s\ngenetic_alteration_type: COPY_NUMBER_ALTERATION\ndatatype: DISCRETE_LONG\n"
    write(folder / "meta_cna_long.txt", settings + "data_filename: data_long.txt\n")
    rows = "ERBB2\t2064\tA\t2\nPTEN\t5728\tA\t-1.5\nERBB2\t2064\tB\t0\nPTEN\t5728\tB\t1\n"
    write(folder / "data_long.txt", "Hugo_Symbol\tEntrez_Gene_Id\tSample_Id\tValue\n" + rows)
    write(folder / "data_mutations.txt", MAF + "TP53\tMissense_Mutation\tA\t\n")
    write(folder / "case_lists/cases_sequenced.txt", "cancer_study_identifier: s\ncase_list_ids: A\tB\n")
    write(folder / "data_gene_panel_matrix.txt", "SAMPLE_ID\tmutations\nA\tIMPACT\nB\tNA\nC\tNA\n")
    cohort = read_cohort([folder])
    assert cohort.copy_number.to_dict("index") == {"A": {"ERBB2": 2, "PTEN": -2}, "B": {"ERBB2": 0, "PTEN": 1}}
    assert cohort.mutations.profiled == ("A", "B")


def test_mirna_counts_become_log_reads_per_million(folder):
    write(folder / "small.tsv", pd.DataFrame({"A": [750, 250]}, ["hsa-mir-21", "hsa-mir-10b"]))
    np.testing.assert_allclose(read_cohort([folder]).mirna.loc["A"], np.log2([750_001, 250_001]), rtol=1e-6)


def test_a_file_of_other_samples_is_left_out_with_a_note(folder):
    write(folder / "m.maf", MAF + "TP53\tMissense_Mutation\tZ9\tp.R175H\n")
    assert read_cohort([folder]).mutations is None
    assert "its samples (Z9) are not the cohort's" in notes(folder)


def test_only_a_mutation_that_changes_the_protein_is_coding(folder):
    kinds = ["stopgain", "stoploss", "startloss", "splicing", "nonsynonymous SNV", "Non-synonymous", "Frame-shift"]
    kinds += ["synonymous SNV", "ncRNA_splicing", "splice_donor_region_variant", "splice_donor_5th_base_variant"]
    kinds += ["5_prime_UTR_premature_start_codon_gain_variant"]
    write(folder / "m.maf", MAF + "".join(f"TP53\t{kind}\tA\t\n" for kind in kinds))
    assert read_cohort([folder]).mutations.calls["coding"].tolist() == [True] * 7 + [False] * 5


@pytest.mark.parametrize("has_samples", [True, False])
def test_annovar_with_its_splicing_apart(has_samples, table, tmp_path):
    sample = table.columns[0]
    rows = [
        ("exonic", "PIK3CA", "nonsynonymous SNV", "PIK3CA:NM_006218:exon21:c.A3140G:p.H1047R"),
        ("splicing", "TP53;TP53", ".", "."),
        ("ncRNA_splicing", "MALAT1", ".", "."),
        ("exonic", "GATA3", "synonymous SNV", "."),
    ]
    variants = pd.DataFrame(rows, columns=["Func.refGene", "Gene.refGene", "ExonicFunc.refGene", "AAChange.refGene"])
    variants = variants.assign(Sample=sample) if has_samples else variants
    path = write(
        tmp_path / f"{'all' if has_samples else sample}.hg38_multianno.txt", variants.to_csv(sep="\t", index=False)
    )
    calls = read_cohort([write(tmp_path / "counts.tsv", table), path]).mutations.calls.query("coding")
    assert calls[["sample", "gene", "protein_change"]].to_numpy().tolist() == [
        [sample, "PIK3CA", "p.H1047R"],
        [sample, "TP53", ""],
    ]
