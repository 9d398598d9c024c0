from components.admixture import features, metagenes, proportions, survival
from components.admixture.options import CHOICES, LAUNCHER, SPLIT
from components.panel import Page, Section
from components.survival.choices import ENDPOINT, HORIZON

PAGE = Page(
    "admixture",
    "Admixture",
    [
        Section(
            "proportions",
            "Proportions",
            [proportions.HISTOGRAMS, proportions.ENTROPY, proportions.DRC, proportions.GENE_BY_QUARTILES],
            CHOICES,
            LAUNCHER,
            "Tumours of one subtype differ in how closely they keep to it. A pure one resembles that subtype alone; an "
            "admixed one also resembles another. Purity here is not the share of tumour cells.",
        ),
        Section(
            "features",
            "Features",
            [features.BY_PURITY, features.BY_ALTERNATE],
            (*CHOICES, SPLIT),
            LAUNCHER,
            "Do the admixed tumours of a subtype differ from its pure ones, in the clinic or in their genes?",
        ),
        Section(
            "survival",
            "Survival",
            survival.PANELS,
            (*CHOICES, SPLIT, ENDPOINT, HORIZON, survival.COVARIATES),
            LAUNCHER,
            "Do the admixed tumours of a subtype do worse than its pure ones, and does it matter which other subtype "
            "they resemble?",
        ),
        Section(
            "metagenes",
            "Metagenes",
            metagenes.PANELS,
            launcher=LAUNCHER,
            introduction="A metagene is a pattern of genes that rise together. A tumour is described as a sum of "
            "metagenes, and each metagene counts towards the subtypes.",
        ),
    ],
)
