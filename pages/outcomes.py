from subtype_explorer.components.grouping import SPLIT
from subtype_explorer.components.panel import Page, Section
from subtype_explorer.components.risk import guideline, recurrence, treatment
from subtype_explorer.components.risk.choices import MODELS
from subtype_explorer.components.survival.choices import ENDPOINT, GROUPING, HORIZON
from subtype_explorer.components.survival.curves import KAPLAN_MEIER
from subtype_explorer.components.survival.models import (
    ADJUSTED,
    CHECK,
    COVARIATES,
    MULTIVARIABLE,
    REFERENCE,
    STRATA,
    UNIVARIABLE,
)
from subtype_explorer.components.survival.tables import PAIRS, RATES

SHARED = (ENDPOINT, GROUPING, SPLIT, HORIZON)

PAGE = Page(
    "outcomes",
    "Outcomes",
    [
        Section("curves", "Curves", [KAPLAN_MEIER, PAIRS, RATES], SHARED),
        Section(
            "cox", "Cox models", [UNIVARIABLE, MULTIVARIABLE, ADJUSTED, CHECK], (*SHARED, REFERENCE, COVARIATES, STRATA)
        ),
        Section(
            "recurrence",
            "Risk of recurrence",
            [recurrence.SCORE_BY_SUBTYPE, recurrence.GROUPS_BY_SUBTYPE, recurrence.SURVIVAL, recurrence.TWO_SCORES],
            (recurrence.BY,),
            introduction="The risk of recurrence score (ROR) runs from 0 to 100, from the PAM50 genes and the tumour's "
            "size. With the number of positive nodes it gives a risk group.",
        ),
        Section(
            "treatment",
            "Treatment emulation",
            [treatment.ELIGIBLE, treatment.BY_ROR, treatment.BY_GUIDELINE, guideline.GUIDELINE, treatment.SURVIVAL],
            (MODELS, treatment.OLDEST),
            introduction="How often would subtype and ROR have changed the chemotherapy of this cohort? This describes "
            "a cohort in retrospect. It is not advice for any patient.",
        ),
    ],
    guideline.register,
)
