"""What the Genes page compares between groups: genes, signatures, pathways, hallmarks and the microenvironment."""

from collections.abc import Callable, Sequence

import pandas as pd

from ...core.analysis.genes.gene_sets import progeny_weights
from ...core.analysis.genes.set_scores import Scores, pathway_scores, set_scores
from ...core.errors import Unavailable
from ...core.figures.labels import shortened
from ...core.methods.catalogue import BY_KEY
from ...core.methods.method import Role
from ...core.methods.ssgsea import SIGNATURES
from ...core.views.scene import GENE, Scene
from ..options import Choice, Gene, GeneList
from ..panel import Drawing, Panel
from .choices import found_genes
from .features import Family, Feature, draw_boxes, draw_overview, draw_pairs

MOST_SETS = 300
CELL_SCORES = "It compares samples with each other: it is no share of the cells, and two kinds cannot be compared."
OWN = "own:"  # followed by the column of one of the user's signatures


def _showing(family: str) -> Callable[[Scene], bool]:
    return lambda scene: FAMILY.value(scene) == family


def _gene(scene: Scene) -> Feature:
    gene = CHOSEN_GENE.value(scene)
    return Feature(scene.values(GENE + gene), scene.label_with_units(GENE + gene), gene=gene)


def _many_genes(scene: Scene) -> tuple[pd.DataFrame, list[str]]:
    genes, notes = found_genes(LISTED.value(scene)[:MOST_SETS], scene.dataset.cohort.expression.columns)
    return scene.expression(genes), notes + _beyond(len(LISTED.value(scene)), "genes")


def _sets(scene: Scene) -> dict[str, Sequence[str]]:
    return dict(list((SIGNATURES | scene.variables.file_sets[0]).items())[:MOST_SETS])


def _own(scene: Scene) -> dict[str, str]:
    """The user's signatures that have a score here, the latest first."""
    names = [column.name for column in reversed(scene.dataset.signature_columns) if scene.has(column.name)]
    return {OWN + name: name for name in names}


def _signatures(scene: Scene) -> dict[str, str]:
    """Hers, then those built in that have a score here. If none has, the panels say why of the first."""
    names = list(dict.fromkeys(("Proliferation", *_sets(scene))))
    scored = set_scores(scene.dataset, _sets(scene)).values
    return _own(scene) | {name: name for name in [name for name in names if name in scored] or names}


def _signature(scene: Scene) -> Feature:
    name = SIGNATURE.value(scene)
    if name in _own(scene):
        return _column(scene, name.removeprefix(OWN))
    return _scored(set_scores(scene.dataset, _sets(scene)), name)


def _many_signatures(scene: Scene) -> tuple[pd.DataFrame, list[str]]:
    (values, notes), (sets, faults) = _all_scored(set_scores(scene.dataset, _sets(scene))), scene.variables.file_sets
    own = pd.DataFrame({key: scene.all_values(name) for key, name in _own(scene).items()}, values.index)
    return pd.concat([own, values], axis=1), faults + notes + _beyond(len(SIGNATURES | sets), "sets")


def _scored(scores: Scores, name: str) -> Feature:
    return Feature(scores.of(name), f"{shortened(name, 32)}, {scores.units}", scores.describe(name))


def _all_scored(scores: Scores) -> tuple[pd.DataFrame, list[str]]:
    return scores.values, _unscored([name for name in scores.coverage if name not in scores.values])


def _unscored(names: Sequence[str]) -> list[str]:
    named = ", ".join(names) if len(names) <= 5 else f"{len(names):,} of these"
    return [f"Too few genes were measured to score {named}."] if names else []


def _beyond(count: int, what: str) -> list[str]:
    return [f"Only the first {MOST_SETS} of the {count:,} {what} are used."] if count > MOST_SETS else []


def _column(scene: Scene, key: str) -> Feature:
    column = scene.column(key)
    caution = CELL_SCORES if column.role is Role.MICROENVIRONMENT else ""
    return Feature(scene.values(key), shortened(column.label, 44), f"{column.help} {caution}".strip())


def _results(noun: str, option: str, default: str, *methods: str) -> Family:
    """The family of these methods' result columns. A percentile says no more than its score."""
    columns = [column for key in methods for column in BY_KEY[key].columns if not column.name.endswith("_percentile")]
    labels = {column.name: column.label.removeprefix("Hallmark: ") for column in columns}

    def menu(scene: Scene) -> dict[str, str]:
        return {key: label for key, label in labels.items() if scene.has(key)} or labels

    def many(scene: Scene) -> tuple[pd.DataFrame, list[str]]:
        scene.values(choice.value(scene))  # says why, if there is no score at all
        values = scene.table[list(menu(scene))]
        return values, _unscored([label for key, label in labels.items() if key not in values])

    choice = Choice(option, noun.capitalize(), menu, (default,), when=_showing(option))
    return Family(noun, choice, lambda scene: _column(scene, choice.value(scene)), many)


def _has_pathways(scene: Scene) -> bool:
    try:
        return not pathway_scores(scene.dataset).values.empty
    except Unavailable:
        return False


def _families(scene: Scene) -> dict[str, str]:
    """Those of which the cohort has enough genes. Signatures stay, since she can add her own."""
    scored = {
        "pathway": _has_pathways(scene),
        "hallmark": any(scene.has(column.name) for column in BY_KEY["hallmarks"].columns),
        "microenvironment": any(scene.has(key) for key in FAMILIES["microenvironment"].choice.menu(scene)),
    }
    return {key: title for key, title in TITLES.items() if scored.get(key, True)}


def _of_family(draw: Callable[[Family, Scene], Drawing]) -> Callable[[Scene], Drawing]:
    return lambda scene: draw(FAMILIES[FAMILY.value(scene)], scene)


TITLES = {
    "signature": "Signatures",
    "gene": "A list of genes",
    "pathway": "Pathways",
    "hallmark": "Hallmark gene sets",
    "microenvironment": "Immune and stromal cells",
}
FAMILY = Choice("scores_of", "Compare", _families)
CHOSEN_GENE = Gene("portrait_gene", "Gene", ("ESR1", "ERBB2"), when=_showing("gene"))
LISTED = GeneList(
    "portrait_genes", "Genes", "ESR1 PGR FOXA1 ERBB2 GRB7 AR EGFR KRT5 FOXC1 MKI67", when=_showing("gene")
)
SIGNATURE = Choice(
    "signature",
    "Signature",
    _signatures,
    when=_showing("signature"),
)
PATHWAY = Choice(
    "pathway", "Pathway", lambda _: {name: name for name in progeny_weights()}, ("Estrogen",), when=_showing("pathway")
)

FAMILIES = {
    "signature": Family("signature", SIGNATURE, _signature, _many_signatures),
    "gene": Family("gene", CHOSEN_GENE, _gene, _many_genes, of_genes=True),
    "pathway": Family(
        "pathway",
        PATHWAY,
        lambda scene: _scored(pathway_scores(scene.dataset), PATHWAY.value(scene)),
        lambda scene: _all_scored(pathway_scores(scene.dataset)),
    ),
    "hallmark": _results("hallmark", "hallmark", "hallmark_estrogen_response_early", "hallmarks"),
    "microenvironment": _results("score", "microenvironment", "immune_score", "estimate", "mcp_counter"),
}
CHOICES = tuple(family.choice for family in FAMILIES.values())
PANELS = (
    Panel("boxes", "By group", _of_family(draw_boxes), CHOICES, 7, 330),
    Panel("pairs", "Each pair of groups", _of_family(draw_pairs), width=5, height=380),
    Panel("overview", "Side by side", _of_family(draw_overview), (LISTED,), 12, 140),
)
