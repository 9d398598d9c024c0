"""Genes"""

from collections.abc import Mapping, Sequence

import pandas as pd

from ..core.analysis import arguments as read
from ..core.analysis.genes import alterations as altered_genes
from ..core.analysis.genes import coexpression as network
from ..core.analysis.genes import differential, gene_sets, set_scores
from ..core.analysis.genes.set_scores import Scores
from ..core.analysis.genes.uploaded_scale import uploaded_scale
from ..core.analysis.groups.comparisons import with_stratum
from ..core.analysis.groups.cuts import class_name
from ..core.cohort import Cohort
from ..core.errors import Unavailable
from ..core.methods.peers import parameters
from .arguments import covariates_of


def differential_expression(
    data: Cohort | pd.DataFrame,
    groups: pd.Series,
    first: str,
    second: str | None = None,
    covariates: pd.DataFrame | None = None,
    patients: pd.Series | None = None,
) -> pd.DataFrame:
    """Which genes differ between two groups? This is the moderated t-test of limma (Smyth 2004).

    Parameters:
        data: A cohort, which is tested in the units of its file; or samples x genes in log2 units.
        groups: Each sample's group.
        first: The group of interest.
        second: The group that it is compared with. By default, all the others.
        covariates: A column of numbers or classes for each thing to adjust for.
        patients: Each sample's patient. The test is then on the differences within those who are in both groups.

    Returns:
        A row for each gene, most significant first: `log2_fold_change` (first minus second), `mean`, `t`, `p` and
        `fdr`. `attrs["scale"]` names the units.

    Example:
        >>> cohort = se.example()
        >>> clinical = cohort.clinical
        >>> genes = se.stats.differential_expression(cohort, clinical["er"], "Positive", "Negative", clinical[["age"]])
    """
    expression = data.expression if isinstance(data, Cohort) else read.matrix(data, "data")
    scale, samples = uploaded_scale(data) if isinstance(data, Cohort) else differential.AS_GIVEN, expression.index
    adjusted = None if covariates is None else pd.DataFrame(covariates_of(covariates, samples), samples)
    patients = None if patients is None else read.ids(patients, "patients", samples)
    groups = read.classes(groups, "groups", samples).dropna()
    names = [class_name(name) for name in (first, second) if name is not None]
    if absent := [name for name in names if not (groups == name).any()]:
        classes = ", ".join(sorted(groups.unique()))
        raise Unavailable(f"No sample of the matrix is in '{absent[0]}'. The classes are {classes}.")
    inside = groups == names[0]
    against = ~inside if second is None else groups == names[1]
    design = differential.design_of(groups.index[inside], groups.index[against], adjusted, patients)
    genes = differential.ranked(differential.fit(expression, design, scale))
    genes.attrs["scale"] = scale.name
    return genes


def hallmark_sets() -> dict[str, list[str]]:
    """Which genes are in MSigDB's 50 hallmark sets (Liberzon 2015)?

    Returns:
        The genes of each set, by its name.

    Example:
        >>> len(se.stats.hallmark_sets())
        50
    """
    return {name: list(genes) for name, genes in parameters.hallmark_sets().items()}


def gene_set_enrichment(genes: pd.DataFrame, sets: Mapping[str, Sequence[str]] | None = None) -> pd.DataFrame:
    """Which sets changed more than the other genes? This is limma's cameraPR, which allows for correlated members.

    Parameters:
        genes: What `differential_expression` returned, whole.
        sets: Lists of genes, by name. By default, the hallmarks.

    Returns:
        A row for each set, most significant first: `size`, `mean_log2_fold_change`, `t` (positive if it is higher in
        the first group), `p`, `fdr` and the `leading` genes.

    Example:
        >>> cohort = se.example()
        >>> genes = se.stats.differential_expression(cohort, cohort.clinical["er"], "Positive")
        >>> sets = se.stats.gene_set_enrichment(genes)
    """
    tested = read.number_columns(genes, "genes", ["t", "log2_fold_change"]).rename(index=str)
    return gene_sets.gene_set_enrichment(tested, None if sets is None else read.gene_sets(sets, "sets"))


def over_representation(genes: Sequence[str], sets: Mapping[str, Sequence[str]], measured: pd.Index) -> pd.DataFrame:
    """Which sets hold more of a list's genes than chance would give? This is Fisher's right-tailed test.

    Parameters:
        genes: The list.
        sets: Lists of genes, by name.
        measured: All the genes that could have been on the list.

    Returns:
        A row for each set, most significant first: `size`, `overlap`, the shared `genes`, `p` and `fdr`.

    Example:
        >>> measured = se.example().expression.columns
        >>> sets = se.stats.over_representation(["MKI67", "CCNB1", "BIRC5"], se.stats.hallmark_sets(), measured)
    """
    universe = pd.Index(read.names(measured, "measured"))
    return gene_sets.over_representation(read.names(genes, "genes"), read.gene_sets(sets, "sets"), universe)


def score_gene_sets(expression: pd.DataFrame, sets: Mapping[str, Sequence[str]]) -> Scores:
    """How active is each gene set in each sample? The score is ssGSEA, or among fewer than 1,000 genes a mean z-score.

    Parameters:
        expression: Samples x genes, in log2 units.
        sets: Lists of genes, by name.

    Returns:
        The `values` of the sets that have enough genes, each set's `coverage`, and the `units`.

    Example:
        >>> scores = se.stats.score_gene_sets(se.example().expression, {"ER": ["ESR1", "PGR", "FOXA1"]}).values
    """
    return set_scores.score_gene_sets(read.expression(expression), read.gene_sets(sets, "sets"))


def score_pathways(expression: pd.DataFrame) -> Scores:
    """How active is each of PROGENy's pathways in each sample (Schubert 2018)? Compare a score between samples only.

    Parameters:
        expression: Samples x genes, in log2 units, for most of the transcriptome.

    Returns:
        The `values` of the pathways that have enough genes, each one's `coverage`, and the `units`.

    Example:
        >>> scores = se.stats.score_pathways(se.example().expression).values
    """
    return set_scores.score_pathways(read.expression(expression))


def coexpression(expression: pd.DataFrame, least: float) -> network.Network:
    """Which genes rise and fall together? An empty cell counts as its gene's mean.

    Parameters:
        expression: Samples x the genes of interest.
        least: The Pearson correlation, of either sign, from which two genes are linked.

    Returns:
        The `links`, and each gene's number of them as `degrees`.

    Example:
        >>> links = se.stats.coexpression(se.example().expression[["ESR1", "FOXA1", "MKI67", "CCNB1"]], 0.5).links
    """
    return network.coexpression(read.expression(expression), read.within(least, "least", 0, 1))


def alterations(
    cohort: Cohort, samples: pd.Index, genes: Sequence[str], sequenced: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Which samples have a coding mutation, an amplification or a deep deletion of these genes?

    Parameters:
        cohort: A cohort with mutations or copy number.
        samples: The ids of the samples to look at.
        genes: The genes' symbols. One that the mutation file never lists may not have been sequenced, and is left out.
        sequenced: Samples x genes, true where a sample's panel covers the gene. By default, every panel covers all.

    Returns:
        Samples x (gene, kind): 1 if altered, 0 if not, and NaN if the sample was not profiled.

    Example:
        >>> cohort = se.example()
        >>> altered = se.stats.alterations(cohort, cohort.samples, ["TP53", "PIK3CA", "ERBB2"])
    """
    cohort = read.instance(cohort, "cohort", Cohort, "what se.read returns")
    samples, genes = pd.Index(read.names(samples, "samples"), name=cohort.samples.name), read.names(genes, "genes")
    if sequenced is not None:
        panels = read.table(sequenced, "sequenced", genes)
        sequenced = pd.DataFrame({gene: read.mask(panels[gene], "sequenced", samples) for gene in genes}, samples)
    return altered_genes.alterations(cohort, samples, genes, sequenced)


def enrichment(altered: pd.DataFrame, groups: pd.Series, strata: pd.Series | None = None) -> pd.DataFrame:
    """Which alterations are more common in a group than in the others? This is Fisher's right-tailed test.

    Parameters:
        altered: What `alterations` returned. Those seen in fewer than five samples are left out.
        groups: Each sample's group.
        strata: Classes within which samples are compared. The test is still exact.

    Returns:
        A row for each alteration and group: `altered`, `profiled`, `share`, `share_elsewhere`, `p` and `fdr`.

    Example:
        >>> cohort = se.example()
        >>> altered = se.stats.alterations(cohort, cohort.samples, ["TP53", "PIK3CA"])
        >>> tests = se.stats.enrichment(altered, cohort.clinical["er"])
    """
    altered = read.indicators(altered, "altered")
    strata = read.optional_classes(strata, "strata", altered.index)
    return altered_genes.enrichment(
        altered, with_stratum(read.classes(groups, "groups", altered.index), strata), strata
    )
