from components.grouping import SPLIT
from components.panel import Page, Section
from components.survival.choices import ENDPOINT, GROUPING, HORIZON
from components.survival.curves import KAPLAN_MEIER
from components.survival.models import ADJUSTED, CHECK, COVARIATES, MULTIVARIABLE, REFERENCE, STRATA, UNIVARIABLE
from components.survival.tables import PAIRS, RATES

SHARED = (ENDPOINT, GROUPING, SPLIT, HORIZON)

PAGE = Page(
    "survival",
    "Survival",
    [
        Section("curves", "Curves", [KAPLAN_MEIER, PAIRS, RATES], SHARED),
        Section(
            "cox", "Cox models", [UNIVARIABLE, MULTIVARIABLE, ADJUSTED, CHECK], (*SHARED, REFERENCE, COVARIATES, STRATA)
        ),
    ],
)
