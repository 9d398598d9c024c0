"""The statistics of the dashboard, as functions of DataFrames and Series that are indexed by sample."""

from subtype_explorer.analysis.agreement import agreement, fleiss_kappa
from subtype_explorer.analysis.alterations import alterations, enrichment
from subtype_explorer.analysis.bcc_clustering import cluster_stepwise
from subtype_explorer.analysis.biomarker import added_value, effect, per_sd, pooled_ratio, subgroups
from subtype_explorer.analysis.cm1_list import cm1_list, cm1_scores
from subtype_explorer.analysis.coexpression import coexpression
from subtype_explorer.analysis.comparisons import all_pairs, association, kruskal_wallis, signed_rank, trend
from subtype_explorer.analysis.counting import counted
from subtype_explorer.analysis.cox import cox
from subtype_explorer.analysis.differential import differential_expression
from subtype_explorer.analysis.embedding import umap_coordinates
from subtype_explorer.analysis.gene_sets import gene_set_enrichment, hallmark_sets, over_representation
from subtype_explorer.analysis.incidence import competing_deaths, cumulative_incidence
from subtype_explorer.analysis.labellings import pairwise_agreement, votes
from subtype_explorer.analysis.logistic import logistic
from subtype_explorer.analysis.pairs import pair_up, paired_changes, switching
from subtype_explorer.analysis.patients import independent
from subtype_explorer.analysis.percentiles import percentiles
from subtype_explorer.analysis.purity_groups import purity
from subtype_explorer.analysis.regression import concordance
from subtype_explorer.analysis.response import compare_rates, response_rates, responses, roc
from subtype_explorer.analysis.set_scores import score_gene_sets, score_pathways
from subtype_explorer.analysis.signature import select_signature
from subtype_explorer.analysis.suitability import suitability
from subtype_explorer.analysis.summary import results_paragraph, subtype_shares
from subtype_explorer.analysis.survival import curves, follow_up, kaplan_meier, log_rank, pairwise_log_rank
from subtype_explorer.analysis.table_one import table_one
from subtype_explorer.arguments import refuse_column_names
from subtype_explorer.findings import needing_a_look

__all__ = [
    "added_value", "agreement", "all_pairs", "alterations", "association", "cluster_stepwise", "cm1_list",
    "cm1_scores", "coexpression", "compare_rates", "competing_deaths", "concordance", "counted", "cox",
    "cumulative_incidence", "curves", "differential_expression", "effect", "enrichment", "fleiss_kappa", "follow_up",
    "gene_set_enrichment", "hallmark_sets", "independent", "kaplan_meier", "kruskal_wallis", "log_rank", "logistic",
    "needing_a_look", "over_representation", "pair_up", "paired_changes", "pairwise_agreement", "pairwise_log_rank",
    "per_sd", "percentiles", "pooled_ratio", "purity", "response_rates", "responses", "results_paragraph", "roc",
    "score_gene_sets", "score_pathways", "select_signature", "signed_rank", "subgroups", "subtype_shares",
    "suitability", "switching", "table_one", "trend", "umap_coordinates", "votes",
]  # fmt: skip

refuse_column_names(globals())
