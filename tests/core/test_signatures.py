import numpy as np
import pandas as pd
import pytest

from ...core.cohort import Cohort, Scale
from ...core.errors import InputError
from ...core.ingest import read_cohort
from ...core.methods.runner import classify
from ...core.resources import DATA
from ...core.signatures import read_signatures, score_signatures, signature_columns, with_signatures
from ...core.vocabulary.signature_text import read_gmt, read_signature_file, read_weights

EXPRESSION = pd.DataFrame({"ESR1": [8.0, 2, 5], "ERBB2": [1.0, 7, np.nan], "KRT5": [0.0, 4, 2]}, list("abc"))
SIGNED, WEIGHTED = {"ESR1": 1, "NKX2-1": 1, "KRT5": -1}, {"ESR1": 0.5, "KRT5": -2}
PLAIN = {"MKI67": 1, "AURKA": 1, "CCNB1": 1}


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("ESR1, +NKX2-1; −KRT5", SIGNED),
        ("ESR1+ NKX2-1 KRT5-", SIGNED),
        ("ESR1\tup\r\nNKX2-1\tUp\r\nKRT5\tdown", SIGNED),
        ("Up: ESR1, NKX2-1\nDown:\nKRT5", SIGNED),
        ("+ ESR1\n+ NKX2-1\n- KRT5", SIGNED),
        ("gene\nESR1\nNKX2-1\n-KRT5\nESR1", SIGNED),
        ("ESR1 0.5 KRT5 -2", WEIGHTED),
        ("ESR1:.5, KRT5=-2e0", WEIGHTED),
        ("ESR1;0,5\nKRT5;-2", WEIGHTED),
        ("0.5*ESR1\n-2*KRT5", WEIGHTED),
        ("Gene symbol\tp\tCoefficient\nESR1\t0.01\t0,5\nKRT5\t0.2\t-2", WEIGHTED),
        ("2099 -3852", {"2099": 1, "3852": -1}),
        ("2099\n9\n25\n3852", dict.fromkeys(["2099", "9", "25", "3852"], 1)),
        ("2099 2\n3852 -1", {"2099": 2, "3852": -1}),
        ("- MKI67\n- AURKA\n- CCNB1", PLAIN),
        ("Genes\n– MKI67\n– AURKA\n– CCNB1", PLAIN),
        ("Triple-negative genes:\n  • MKI67\n  * AURKA\n  •CCNB1", PLAIN),
        ("1. MKI67\n2. AURKA\n3. CCNB1", PLAIN),
        ("1) MKI67 2) AURKA 3) CCNB1", PLAIN),
        ("1\tMKI67\n2\tAURKA\n3\tCCNB1", PLAIN),
        ("1 - MKI67\n2 - AURKA\n3 - CCNB1", PLAIN),
        ("Rank,Gene,P value\n1,MKI67,0.01\n2,AURKA,0.02\n3,CCNB1,0.04", PLAIN),
        ("MKI67 - marker of proliferation\nAURKA (aurora kinase A)\nCCNB1: cyclin B1", PLAIN),
        ("1. ESR1 0.5\n2. KRT5 -2", WEIGHTED),
        ("- ESR1: 0.5\n- KRT5: -2", WEIGHTED),
        ("0.5*ESR1 - 2*KRT5", WEIGHTED),
        ("up:\nESR1 0.5\ndown:\nKRT5 2", WEIGHTED),
        ("1 ESR1\n1 NKX2-1\n-1 KRT5", SIGNED),
        ("ESR1\nNKX2-1\n- KRT5", SIGNED),
        ("ESR1 + NKX2-1 - KRT5", SIGNED),
        ("up: ESR1 NKX2-1 down: KRT5", SIGNED),
        ("Positive: ESR1 NKX2-1 negative: KRT5", SIGNED),
        ("Upregulated:\n- ESR1\n- NKX2-1\nDownregulated:\n- KRT5", SIGNED),
        ("My list:\nUp-regulated genes (n = 2)\n1 ESR1\n2 NKX2-1\nDown-regulated genes (n = 1)\n1 KRT5", SIGNED),
        ("## Overexpressed\nESR1, NKX2-1\n## Underexpressed\nKRT5", SIGNED),
        ("Genes up in ER+ tumours: ESR1, NKX2-1\nGenes down in ER+ tumours: KRT5", SIGNED),
        ("Up\tDown\nESR1\tKRT5\nNKX2-1", SIGNED),
        ("gene,direction\nESR1,Upregulated\nNKX2-1,up\nKRT5,Down-regulated", SIGNED),
        ("ESR1 (up)\nNKX2-1: up\nKRT5 (downregulated)", SIGNED),
    ],
)
def test_pasted_genes_keep_their_signs_and_weights(text, weights):
    assert read_weights(text, "Mine") == weights


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "no gene"),
        ("ESR1 0.5\nPGR", "PGR has no weight"),
        ("ESR1 0.5 0.01", "line 1: '0.01' has no gene"),
        ("gene,weight\nESR1,high", "weight of ESR1 is 'high'"),
        ("Good prognosis:\nESR1\nPoor prognosis:\nMKI67", "'Good prognosis' does not say whether"),
        ("ESR1 0", "other than 0"),
    ],
)
def test_a_bad_signature_names_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_weights(text, "Mine")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("sets.gmt", "A\t\tESR1,0.5\tKRT5,-2\t\r\n\r\nB\tnote\tPGR"),
        ("sets.txt", "A\tna\tESR1:0.5\tKRT5:-2\nB\tnote\tPGR"),
        ("long.csv", "signature,gene,weight\nA,ESR1,0.5\nB,PGR,1\nA,KRT5,-2"),
        ("wide.tsv", "gene\tA\tB\nESR1\t0.5\t\nKRT5\t-2\t0\nPGR\t\t1"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_may_hold_several(name, text, encoding):
    assert read_signature_file(text.encode(encoding), name) == {"A": WEIGHTED, "B": {"PGR": 1}}


def test_a_gmt_may_hold_entrez_ids():
    assert read_signature_file(b"A\tna\t2099\t9\t25", "x.gmt") == {"A": {"2099": 1, "9": 1, "25": 1}}


def test_two_names_of_a_gene_count_once():
    twice, once = score_signatures(
        EXPRESSION, {"a": {"HER2": 1, "ERBB2": 1, "KRT5": -1}, "b": {"HER2": 1, "KRT5": -1}}
    ).values()
    np.testing.assert_array_equal(twice.values, once.values)
    assert twice.as_read == "1 gene up and 1 down: HER2 +1; KRT5 -1"


def test_a_plain_list_is_named_after_its_file(tmp_path):
    (tmp_path / "Luminal.txt").write_text("ESR1\tNKX2-1\t-KRT5")
    assert read_signatures(tmp_path / "Luminal.txt") == {"Luminal": SIGNED}
    assert read_signatures({"a": ["ESR1", "NKX2-1", "-KRT5"], "b": pd.Series(WEIGHTED)}) == {"a": SIGNED, "b": WEIGHTED}


@pytest.mark.parametrize(
    ("text", "message"),
    [("A,note,ESR1", "line 1.*tabs"), ("A\t\tESR1\nA\t\tPGR", "line 2.*already"), ("", "no gene sets")],
)
def test_a_bad_gmt_names_the_line(text, message):
    with pytest.raises(InputError, match=message):
        read_gmt(text, "x.gmt")


def test_the_score_is_the_weighted_mean_and_the_same_alone():
    signature = {"s": {"ER": 3, "krt5": -1, "PGR": 1}}
    scored = score_signatures(EXPRESSION, signature)["s"]
    assert list(scored.values) == [6, 0.5, 3.25]
    assert scored.coverage == "2 of its 3 genes"
    assert list(score_signatures(EXPRESSION.iloc[:1], signature)["s"].values) == [6]


def test_too_few_genes_give_no_score_and_a_taken_name_is_not_overwritten():
    cohort = Cohort(EXPRESSION, Scale.TPM, pd.DataFrame(index=EXPRESSION.index))
    signatures = {"age": {"HER2": 1}, "absent": {"ESR1": 1, "PGR": 9}}
    table, described = signature_columns(cohort, signatures, ["age"])
    assert [column.name for column in described] == list(table) == ["age (signature)", "absent"]
    assert table.count().tolist() == [2, 0]


def test_a_result_gains_the_columns_and_says_what_was_missing():
    result = classify(read_cohort([DATA / "templates/expression.csv"]), ["pam50"])
    result = with_signatures(result, {"Mine": {"ESR1": 1, "NOSUCH": 1}, "None": {"NOSUCH": 1}})
    assert list(result.table)[-3:] == ["Mine", "None", "flags"]
    np.testing.assert_allclose(result.table["Mine"], result.cohort.expression["ESR1"], atol=1e-4)
    assert "Mine has 2 genes up and 0 down: ESR1 +1, NOSUCH +1." in result.notes
    assert result.notes[-1] == "None: no score from 0 of its 1 genes. Not in this cohort's files: NOSUCH."


def test_fold_changes_keep_their_direction():
    assert read_weights("Gene\tFold change\nESR1\t2.5\nKRT5\t-2", "Mine") == {"ESR1": 2.5, "KRT5": -2}
    with pytest.raises(InputError, match="below 1 may be a gene that goes down"):
        read_weights("Gene\tFC\nESR1\t2.5\nKRT5\t0.5", "Mine")
