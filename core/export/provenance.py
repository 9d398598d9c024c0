"""How a dataset's results came about, in words that can go into a paper. It tells only what this cohort allowed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..analysis.groups.patients import after_baseline
from ..analysis.outcomes.survival import FEWEST_EVENTS, endpoints
from ..analysis.summary.shares import listed
from ..cohort import Cohort
from ..dataset import Dataset
from ..findings import of_samples
from ..methods import quality
from ..methods.catalogue import DECLARED, method_of
from ..methods.method import Citation, Method, Role
from ..models import Models
from ..resources import VERSION
from ..views.variables import Variables

FEWEST_COMPARED = 10  # samples: two groups that are large enough to test
MOST_NAMED = 5  # of the results of a method that gave only some
MOST_LISTED = 60  # genes of a signature; a longer list belongs in a table
OUR_TPM = "TPM was scaled to a million over the protein-coding genes, without the mitochondrial and histone ones."
NOT_TRAINED_ON = "No sample was recognised as one on which Subtype Explorer's own models were trained."
OLDER_MODELS = (
    "These results come from earlier models, which may have lacked steps that are described here: analyse the cohort "
    "again before using this text."
)
TRAINING_UNKNOWN = "Whether the models were trained on these samples was not checked; analysing them again checks it."
# Codes of findings.
TRAINED_ON, RELATIVE, SPECIMEN, FAMILIES = "trained-on", "relative-to-cohort", "specimen", "families"
SURVIVAL_TOOLS = {  # each with the words by which a panel shows that it was used
    "Kaplan-Meier estimates": ("Kaplan-Meier", "mark censored", "median follow-up"),
    "log-rank tests": ("log-rank",),
    "Cox models (Efron ties)": ("Cox model", "hazard ratio"),
}

BENJAMINI_1995 = Citation(
    "Benjamini and Hochberg",
    1995,
    "Journal of the Royal Statistical Society, Series B 57:289",
    "Controlling the false discovery rate: a practical and powerful approach to multiple testing",
)
FIRTH_1993 = Citation("Firth", 1993, "Biometrika 80:27", "Bias reduction of maximum likelihood estimates")
SMYTH_2004 = Citation(
    "Smyth",
    2004,
    "Statistical Applications in Genetics and Molecular Biology 3:3",
    "Linear models and empirical Bayes methods for assessing differential expression in microarray experiments",
)

Statement = tuple[str, tuple[Citation, ...]]  # a sentence without its full stop, and its references


@dataclass(frozen=True)
class MethodsText:
    paragraph: str
    references: tuple[str, ...]  # numbered from 1 in the paragraph

    def __str__(self) -> str:
        numbered = [f"{number}. {reference}" for number, reference in enumerate(self.references, 1)]
        return "\n".join([self.paragraph, "", *numbered])


def methods_text(dataset: Dataset, others: bool = False, shown: str | None = None) -> MethodsText:
    """The methods that gave this cohort a result, with the genes that each found, and the statistics its data allow.

    With `others`, one more sentence names the methods that run only when asked for. `shown` is the text of the panels
    that the paragraph goes with. It then has just those further methods, signatures and statistics that they name.
    """
    parts = _parts(dataset)
    used = [method for method in DECLARED if any(part.has(method) for part in parts)]
    references: dict[Citation, int] = {}

    def cited(words: str, citations: tuple[Citation, ...]) -> str:
        numbers = sorted(references.setdefault(citation, len(references) + 1) for citation in citations)
        return words + (f" [{', '.join(map(str, numbers))}]" if numbers else "")

    def is_wanted(method: Method) -> bool:
        names = (method.name, *(column.label for column in method.columns))
        return others if shown is None else any(name in shown for name in names)

    relative = _said(parts, RELATIVE)
    sentences = [_opening(dataset, parts)]
    sentences += [OLDER_MODELS] if dataset.models_version != dataset.models.version else []
    sentences += _for_whom(parts, lambda part: [OUR_TPM] if part.cohort.scale.is_tpm else [])
    sentences += [*relative, *_said(parts, SPECIMEN), *_said(parts, FAMILIES)]
    for method in (method for method in used if method.default):
        words = method.sentence.replace("each sample alone", "each sample") if relative else method.sentence
        sentences.append(f"{cited(words + _extent(method, dataset, parts), method.citations)}.")
    if further := [method for method in used if not method.default and is_wanted(method)]:
        named = (cited(method.name + _extent(method, dataset, parts), method.citations) for method in further)
        sentences.append(f"Also computed: {'; '.join(named)}.")
    checked = dataset.models_version == dataset.models.version
    sentences += _said(parts, TRAINED_ON) or [NOT_TRAINED_ON if checked else TRAINING_UNKNOWN]
    sentences += _signatures(dataset, shown) + _own_variables(dataset, shown)
    sentences += [f"{cited(*statement)}." for statement in _statistics(dataset, shown)]
    sentences.append("All results are for research; none comes from a clinical assay.")
    return MethodsText(" ".join(sentences), tuple(map(str, references)))


@dataclass(frozen=True)
class _Part:
    """What was classified on its own: the cohort, or one member of a pool."""

    name: str
    cohort: Cohort
    filled: set[str]  # the result columns that have a value
    findings: pd.DataFrame

    def has(self, method: Method) -> bool:
        return any(column.name in self.filled for column in method.columns)

    @cached_property
    def measured(self) -> np.ndarray:
        """For each gene, whether any sample has a value. The first sample settles that for nearly all."""
        values = self.cohort.expression.to_numpy()
        measured = ~np.isnan(values[:1]).all(axis=0)
        measured[~measured] = ~np.isnan(values[:, ~measured]).all(axis=0)
        return measured


def _parts(dataset: Dataset) -> list[_Part]:
    cohorts = {member.name: member.cohort for member in dataset.pool.members} if dataset.pool else {"": dataset.cohort}
    parts = []
    for name, cohort in cohorts.items():
        results = dataset.results[dataset.results.index.isin(cohort.samples)]
        filled = set(results.columns[results.notna().any()])
        parts.append(_Part(name, cohort, filled, of_samples(dataset.findings, cohort.samples)))
    return parts


def _opening(dataset: Dataset, parts: list[_Part]) -> str:
    def measured(cohort: Cohort) -> str:
        samples, genes = cohort.expression.shape
        public = f" from {listed(cohort.accessions)}" if cohort.accessions else ""
        return f"{genes:,} genes in {samples:,} sample{'s' * (samples != 1)}{public}, as {cohort.scale.in_words}"

    tool = f"Subtype Explorer {VERSION} (models {dataset.models_version})"
    if not dataset.pool:
        return f"Expression of {measured(dataset.cohort)}, was analysed with {tool}."
    members = "; ".join(f"{part.name} ({measured(part.cohort)})" for part in parts)
    opening = (
        f"Expression in {len(parts)} cohorts was analysed with {tool}, which classified each on its own: {members}."
    )
    return f"{opening} {dataset.pool.correction}"


def _grouped(parts: list[_Part], words: Callable[[_Part], Iterable[str]]) -> dict[str, str]:
    """Each text that some part gives, with the names of those parts. These are empty if every part gives it."""
    names: dict[str, list[str]] = {}
    for part in parts:
        for text in words(part):
            names.setdefault(text, []).append(part.name)
    return {text: listed(own) if len(own) < len(parts) else "" for text, own in names.items()}


def _for_whom(parts: list[_Part], sentences: Callable[[_Part], Iterable[str]]) -> list[str]:
    return [f"In {names}: {text}" if names else text for text, names in _grouped(parts, sentences).items()]


def _said(parts: list[_Part], code: str) -> list[str]:
    """The findings with that code, as sentences."""

    def sentences(part: _Part) -> list[str]:
        return [f"{text.removesuffix('.')}." for text in part.findings["text"][part.findings["code"] == code].unique()]

    return _for_whom(parts, sentences)


def _extent(method: Method, dataset: Dataset, parts: list[_Part]) -> str:
    """How many of its genes were measured, and which results it gave if it did not give them all."""
    if method in quality.METHODS:
        checks = _grouped(parts, lambda part: [listed(quality.checks_allowed(part.cohort))])
        return " " + ", and ".join(f"for {words}{names and ' in '}{names}" for words, names in checks.items())
    if any(column.role is Role.CHECK for column in method.columns):
        return ""
    remarks = _grouped(parts, lambda part: _remarks(method, dataset.models, part))
    said = "; ".join(f"{words} in {names}" if names else words for words, names in remarks.items())
    return said and f" ({said})"


def _remarks(method: Method, models: Models, part: _Part) -> Iterator[str]:
    if not part.has(method):
        yield "no result"
        return
    main = [column for column in method.columns if not column.detail and column.role is not Role.CONFIDENCE]
    given = [column.label for column in main if column.name in part.filled]
    if given and (lacking := [column.label for column in main if column.name not in part.filled]):
        yield f"giving only {listed(given)}" if len(given) <= MOST_NAMED else f"not giving {listed(lacking, 'or')}"
    measured, wanted = _genes_measured(method, models, part)
    if wanted > 1:
        yield f"{measured:,} of {wanted:,} genes measured"


def _genes_measured(method: Method, models: Models, part: _Part) -> tuple[int, int]:
    """How many, and of how many."""
    genes = list(dict.fromkeys(method.genes(models))) if method.installed(models) else []
    positions = part.cohort.positions(genes)
    return int(part.measured[positions[positions >= 0]].sum()), len(genes)


def missing_genes(dataset: Dataset, column: str) -> list[str]:
    """A sentence for the cohort, or for each member of a pool, that lacks genes of this result's method."""

    def sentences(part: _Part) -> Iterator[str]:
        if (method := method_of(column)) and part.has(method):
            measured, wanted = _genes_measured(method, dataset.models, part)
            if measured < wanted:
                yield f"These calls rest on {measured:,} of {wanted:,} genes. The others were not measured."

    return _for_whom(_parts(dataset), sentences)


def _signatures(dataset: Dataset, shown: str | None) -> list[str]:
    """Her own paragraph lists their genes. One that goes out with panels does not, since those do not show them."""
    defined = []
    for column, weights in zip(dataset.signature_columns, dataset.signatures.values(), strict=True):
        if dataset.distinct.get(column.name) and (shown is None or column.label in shown):
            genes = f" ({_weighted(weights)})" if shown is None and len(weights) <= MOST_LISTED else ""
            defined.append(f"{column.label}{column.help.removeprefix('Your signature').removesuffix('.')}{genes}.")
    return ["Signatures were scored as weighted means of log2 expression.", *defined] if defined else []


def _own_variables(dataset: Dataset, shown: str | None) -> list[str]:
    """One that is shown is defined together with those of hers that it is made from."""
    variables = Variables(dataset)

    def is_wanted(key: str) -> bool:
        return shown is None or any(variables.column(each).label in shown for each in (key, *variables.made_from(key)))

    return [variables.column(key).help for key in variables.own if is_wanted(key)]


def _weighted(weights: Mapping[str, float]) -> str:
    return ", ".join(gene if weight == 1 else f"{weight:g} × {gene}" for gene, weight in weights.items())


def _statistics(dataset: Dataset, shown: str | None) -> Iterator[Statement]:
    """The statistics that the data allow; given `shown`, only those that it names."""
    cohort, table, text = dataset.cohort, dataset.table, (shown or "").lower()
    if len(cohort.samples) < FEWEST_COMPARED:
        return

    def used(*words: str) -> bool:
        return shown is None or any(word.lower() in text for word in words)

    found: list[Statement] = []
    if used("Wilson"):
        found.append(("Shares have Wilson intervals", ()))
    if tests := [name for name in ("chi-squared", "Fisher's exact") if used(name)]:
        found.append((f"Classes were compared by {listed(tests, 'or')} tests", ()))
    if used("Kruskal-Wallis"):
        found.append(("Numbers were compared by Kruskal-Wallis tests", ()))
    if shown is not None and used("Spearman correlation p"):
        found.append(("Two numbers were compared by Spearman's correlation", ()))
    if used("moderated t-test"):
        found.append(("Differential expression was tested by moderated t-tests", (SMYTH_2004,)))
    repeated = after_baseline(table).any()
    if repeated and used("signed-rank", "patients' pairs"):
        found.append(("Samples of one patient were compared by signed-rank or paired moderated t-tests", ()))
    followed = [name for key, name in endpoints(table).items() if table[f"{key}_event"].sum() >= FEWEST_EVENTS]
    if followed and (tools := [name for name, words in SURVIVAL_TOOLS.items() if used(*words)]):
        names = listed(name[0].lower() + name[1:] for name in followed) if shown is None else "times to an event"
        found.append((f"{listed(tools)[0].upper()}{listed(tools)[1:]} were used for {names}", ()))
    if "os" in endpoints(table) and len(followed) > 1 and used("Aalen"):
        found.append(("Cumulative incidence with competing deaths was estimated by Aalen and Johansen's method", ()))
    if dataset.distinct.get("pcr") == 2 and used("logistic", "odds ratio"):
        words = "pCR was modelled by logistic regression, with Firth's penalty in case of separation"
        found.append((words, (FIRTH_1993,)))
    kinds = {"mutations": cohort.mutations, "copy-number changes": cohort.copy_number}
    if (altered := [name for name, data in kinds.items() if data is not None]) and used("Fisher's right-tailed"):
        found.append((f"Enrichment of {listed(altered)} was tested by Fisher's exact test", ()))
    if used("FDR"):
        found.append(("False discovery rates are Benjamini and Hochberg's", (BENJAMINI_1995,)))
    if not found:
        return
    baseline = "; outcomes used the baseline sample" if repeated else ""
    yield f"Where groups were compared, normal tissue was excluded and each patient counted once{baseline}", ()
    if dataset.pool:
        yield "Tests and models were stratified by cohort wherever the groups met within cohorts", ()
    yield from found
