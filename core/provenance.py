"""How a dataset's results came about, in words that can go into a paper."""

from dataclasses import dataclass

from core.dataset import Dataset
from core.methods.catalogue import methods
from core.resources import VERSION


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
    samples, genes = cohort.expression.shape
    sentences = [
        f"Expression of {genes:,} genes in {samples:,} sample{'s' * (samples != 1)}, as {cohort.scale}, was analysed "
        f"with Subtype Explorer {VERSION} (models {dataset.models_version})."
    ]
    references: dict[str, int] = {}
    for method in methods():
        if filled.intersection(column.name for column in method.columns):
            cited = f" [{references.setdefault(method.citation, len(references) + 1)}]" if method.citation else ""
            sentences.append(f"{method.name}{cited}: {method.summary}")
    sentences.append("The methods are re-implementations for research, and none is a clinical assay.")
    return MethodsText(" ".join(sentences), tuple(references))
