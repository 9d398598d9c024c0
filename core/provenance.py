"""How a dataset's results came about, in words that can go into a paper."""

import re
from dataclasses import dataclass

from subtype_explorer.dataset import Dataset
from subtype_explorer.methods.catalogue import methods
from subtype_explorer.resources import VERSION

# By a method's first column; {} is its citation. A method that is not here is named in the closing list.
SENTENCES = {
    "tissue": "Samples that did not resemble breast tissue were given no subtype.",
    "bcc": "BCC subtypes were assigned to each sample alone, by models retrained following the published procedure{}.",
    "pam50": "PAM50 subtypes were assigned to each sample alone, by nearest centroid after correcting for platform{}.",
    "pam50_cohort": "Cohort-centred PAM50 calls were made after centring each gene on its median in the cohort{}.",
    "ror_genomic": "Risk of recurrence (ROR) was scored from the PAM50 correlations and proliferation, with tumour "
    "size where it was known{}.",
    "rna_er": "ER, PR, HER2, Ki67 and grade were predicted from expression{}.",
    "erbb2_log2tpm": "ERBB2 expression was divided into three bands at the published cut-offs{}.",
    "receptor_group": "Receptor groups were taken from pathology or, where that was missing, from RNA cut-offs{}.",
    "p_luma": "Subtype admixture was estimated by projection on metagenes from semi-supervised non-negative matrix "
    "factorisation{}.",
}
STATISTICS = (
    "Where groups were compared, normal tissue was excluded and each patient counted once. Survival was compared by "
    "Kaplan-Meier curves, log-rank tests and Cox models (Efron ties); expression by moderated t-tests, or by "
    "Kruskal-Wallis and Dwass-Steel-Critchlow-Fligner tests; and alterations by Fisher's exact test. False discovery "
    "rates are Benjamini and Hochberg's."
)
OUR_TPM = "TPM was scaled to a million over the protein-coding genes, without the mitochondrial and histone ones."
SOURCE = re.compile(r"(?:After )?(.*?\b(?:19|20)\d\d)\b.*")  # the group is the authors and the year


@dataclass(frozen=True)
class MethodsText:
    paragraph: str
    references: tuple[str, ...]  # numbered from 1 in the paragraph

    def __str__(self) -> str:
        numbered = [f"{number}. {reference}" for number, reference in enumerate(self.references, 1)]
        return "\n".join([self.paragraph, "", *numbered])


def methods_text(dataset: Dataset) -> MethodsText:
    """Describes the methods that gave this cohort a result, and no others."""
    cohort, filled = dataset.cohort, set(dataset.results.dropna(axis=1, how="all").columns)
    used = [method for method in methods() if filled.intersection(column.name for column in method.columns)]
    references: dict[str, str] = {}

    def cite(citation: str) -> str:
        sources = [found for source in citation.split("; ") if (found := SOURCE.match(source))]
        for source in sources:
            references.setdefault(source[1], source.string[source.start(1) :])
        numbers = sorted(list(references).index(source[1]) + 1 for source in sources)
        return f" [{', '.join(map(str, numbers))}]" if numbers else ""

    samples, genes = cohort.expression.shape
    sentences = [
        f"Expression of {genes:,} genes in {samples:,} sample{'s' * (samples != 1)}, as {cohort.scale}, was analysed "
        f"with Subtype Explorer {VERSION} (models {dataset.models_version})."
    ]
    sentences += [OUR_TPM] if cohort.scale.is_tpm else []
    for method in used:
        if sentence := SENTENCES.get(method.columns[0].name):
            sentences.append(sentence.format(cite(method.citation)))
    if others := [method.name + cite(method.citation) for method in used if method.columns[0].name not in SENTENCES]:
        sentences.append(f"The following were also computed: {', '.join(others)}.")
    sentences += [STATISTICS] if samples > 1 else []
    sentences.append("All results are for research; none comes from a clinical assay.")
    return MethodsText(" ".join(sentences), tuple(references.values()))
