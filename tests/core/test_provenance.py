from dataclasses import replace

from subtype_explorer.provenance import methods_text
from tests.small import small_dataset


def test_only_methods_with_a_result_are_described_and_each_paper_is_cited_once():
    dataset = small_dataset()
    results = dataset.results.assign(pam50="LumA", pam50_cohort="LumA", rna_er="Positive", cm1="LumA", p_luma=None)
    text = methods_text(replace(dataset, results=results))
    assert [reference.split()[0] for reference in text.references] == ["Turova", "Parker", "Staaf", "Milioli"]
    for words in ("for platform [2, 3].", "in the cohort [2].", "from expression [3].", "CM1 genes [4]."):
        assert words in text.paragraph
    assert "admixture" not in text.paragraph
