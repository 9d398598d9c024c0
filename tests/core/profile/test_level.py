from dataclasses import replace

import numpy as np
import pytest

from ....core.cohort import Scale
from ....core.methods.runner import classify
from ....core.profile.centroids import pam50_genes
from ....core.training.references import subset


@pytest.mark.parametrize("factor", [0.2, 5])
def test_an_rna_seq_panel_gets_the_same_results_in_fpkm_as_in_tpm(references, factor):
    tcga = subset(references.tumours("tcga"), np.arange(300))
    tpm = replace(tcga, expression=tcga.genes(pam50_genes()), scale=Scale.RNA_SEQ_PANEL)
    scaled = replace(tpm, expression=np.log2((np.exp2(tpm.expression) - 1) * factor + 1))
    first, second = (classify(cohort, ["bcc", "pam50", "ror"]).table for cohort in (tpm, scaled))
    assert (first[["bcc", "pam50"]].astype(object) == second[["bcc", "pam50"]].astype(object)).mean().min() >= 0.99
    assert (first["ror_genomic"] - second["ror_genomic"]).abs().mean() < 0.3
