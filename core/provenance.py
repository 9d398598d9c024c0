"""How a dataset's results came about, in words that can go into a paper."""

from dataclasses import dataclass

from subtype_explorer.dataset import Dataset
from subtype_explorer.methods.catalogue import DECLARED
from subtype_explorer.methods.method import Citation
from subtype_explorer.resources import VERSION

STATISTICS = (
    "Where groups were compared, normal tissue was excluded and each patient counted once. Survival was compared by "
    "Kaplan-Meier curves, log-rank tests and Cox models (Efron ties); expression by moderated t-tests, or by "
    "Kruskal-Wallis and Dwass-Steel-Critchlow-Fligner tests; and alterations by Fisher's exact test. False discovery "
    "rates are Benjamini and Hochberg's."
)
OUR_TPM = "TPM was scaled to a million over the protein-coding genes, without the mitochondrial and histone ones."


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
    used = [method for method in DECLARED if filled.intersection(column.name for column in method.columns)]
    references = list(dict.fromkeys(citation for method in used for citation in method.citations))

    def cite(citations: tuple[Citation, ...]) -> str:
        numbers = sorted(references.index(citation) + 1 for citation in citations)
        return f" [{', '.join(map(str, numbers))}]" if numbers else ""

    samples, genes = cohort.expression.shape
    sentences = [
        f"Expression of {genes:,} genes in {samples:,} sample{'s' * (samples != 1)}, as {cohort.scale}, was analysed "
        f"with Subtype Explorer {VERSION} (models {dataset.models_version})."
    ]
    sentences += [OUR_TPM] if cohort.scale.is_tpm else []
    sentences += [f"{method.sentence}{cite(method.citations)}." for method in used]
    sentences += [STATISTICS] if samples > 1 else []
    sentences.append("All results are for research; none comes from a clinical assay.")
    return MethodsText(" ".join(sentences), tuple(map(str, references)))
