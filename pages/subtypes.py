from ..components.outcomes.risk.choices import MODELS
from ..components.outcomes.survival.choices import ENDPOINT, HORIZON
from ..components.panel import Page, Preset, Section
from ..components.sample.reference import REFERENCE
from ..components.subtypes import markers, pairs
from ..components.subtypes.admixture import groups, metagenes, proportions
from ..components.subtypes.admixture.options import CHOICES, LAUNCHER, chosen_purity
from ..components.subtypes.agreement import methods, pair
from ..components.subtypes.her2 import cutoffs, meanings


def _comparison(label: str, reference: str, compared: str) -> Preset:
    return Preset(label, {pair.REFERENCE.key: reference, pair.COMPARED.key: compared})


MARKERS = Section(
    "markers",
    "ER, PR, HER2, Ki67 and grade: RNA against pathology",
    [markers.SUMMARY, markers.CONFUSION, markers.GRADE_SURVIVAL],
    (markers.MARKER, MODELS),
    introduction="Each marker as predicted from expression, against the pathology report. Grade 2 is a mixed group: "
    "expression shows which of its tumours resemble grade 1 or grade 3.",
    needs=markers.MARKER.value,
)
AGREEMENT = Section(
    "pair",
    "Agreement",
    [pair.CROSSTAB, pair.SANKEY, pair.MEASURES],
    (pair.REFERENCE, pair.COMPARED, pair.MERGE),
    presets=[
        _comparison("BCC against PAM50, and where Normal-like goes", "pam50", "bcc"),
        _comparison("BCC against the receptor groups", "receptor_group", "bcc"),
        _comparison("PAM50 against the published calls", "pam50_published", "pam50"),
    ],
    folds=[methods.SECTION, MARKERS, REFERENCE],
)
HER2_LOW = Section(
    "her2-low",
    "HER2-low",
    meanings.PANELS,
    introduction="One name is used for BCC's molecular subtype, a range of ERBB2 RNA and a pathologist's class. They "
    "are different groups of tumours. In the paper BCC's has the most EGFR and CLDN8, the least IGF1R, and more AR "
    "than Basal: Genes, under Signatures and scores, shows those in your cohort.",
    needs=lambda scene: scene.values("bcc"),
)
ADMIXTURE = Section(
    "proportions",
    "Admixture",
    [proportions.HISTOGRAMS, proportions.ENTROPY, proportions.DRC],
    CHOICES,
    LAUNCHER,
    "Tumours of one subtype differ in how closely they keep to it. A pure one resembles that subtype alone; an "
    "admixed one also resembles another. Purity here is not the share of tumour cells.",
    needs=chosen_purity,
    folds=[
        Section(
            "features",
            "Features of pure and admixed tumours",
            [groups.FEATURES, proportions.GENE_BY_QUARTILES],
            (*CHOICES, groups.BY),
            introduction="Do the admixed tumours of a subtype differ from its pure ones, in the clinic or in their "
            "genes?",
            needs=chosen_purity,
        ),
        Section(
            "admixture-survival",
            "Survival of pure and admixed tumours",
            groups.SURVIVAL,
            (*CHOICES, groups.BY, ENDPOINT, HORIZON),
            introduction="Do the admixed tumours of a subtype do worse than its pure ones, and does it matter which "
            "other subtype they resemble?",
            needs=lambda scene: (ENDPOINT.value(scene), chosen_purity(scene)),
        ),
        Section(
            "metagenes",
            "The gene patterns behind the model",
            metagenes.PANELS,
            introduction="A metagene is a pattern of genes that rise together. A tumour is described as a sum of "
            "metagenes, and each metagene counts towards the subtypes.",
        ),
    ],
)

PAGE = Page("subtypes", "Subtypes", [AGREEMENT, cutoffs.SECTION, HER2_LOW, ADMIXTURE, pairs.SECTION])
