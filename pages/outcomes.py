from ..components.grouping import SPLIT
from ..components.outcomes.risk import guideline, recurrence, treatment
from ..components.outcomes.risk.choices import MODELS
from ..components.outcomes.survival import choices, cohorts, competing, marker, models, response, screen
from ..components.outcomes.survival.choices import COVARIATES, ENDPOINT, GROUPING, HORIZON, RESPONSE, YES, responders
from ..components.outcomes.survival.curves import INTERVALS, KAPLAN_MEIER, PAIRS, RATES, SPLIT_BY, WHOLE
from ..components.panel import Page, Section

SHARED = (ENDPOINT, GROUPING, SPLIT, HORIZON)
COMPETING = Section(
    "competing",
    "Allow for deaths from other causes",
    competing.PANELS,
    (competing.EVENT, GROUPING, SPLIT, HORIZON, INTERVALS, WHOLE),
    introduction="A patient who dies of something else can no longer have the event. Kaplan-Meier curves "
    "ignore that and overstate the risk, most of all in older patients.",
    needs=competing.EVENT.value,
)
ACROSS_COHORTS = Section(
    cohorts.SECTION,
    "Across your cohorts",
    [cohorts.ACROSS],
    (cohorts.SCORE, *cohorts.OPTIONS),
    introduction="Does a score hold up in your other cohorts? Filters apply to each of them. Leave out the "
    "cohort in which a signature was found, since it flatters the result.",
    needs=cohorts.OUTCOME.value,
)
TREATMENT = Section(
    "treatment",
    "Would it have changed the treatment?",
    [
        treatment.ELIGIBLE,
        treatment.BY_ROR,
        treatment.SURVIVAL,
        guideline.GUIDELINE,
        treatment.GUIDELINE_AGAINST_GIVEN,
        treatment.GUIDELINE_SURVIVAL,
    ],
    (MODELS, treatment.OLDEST, guideline.BY_GUIDELINE),
    introduction="How often would subtype and ROR have changed the chemotherapy of this cohort? This describes "
    "a cohort in retrospect. It is not advice for any patient.",
    needs=treatment.emulation,
)

PAGE = Page(
    "outcomes",
    "Outcomes",
    [
        Section(
            "curves",
            "Survival",
            [KAPLAN_MEIER, PAIRS, RATES],
            (*SHARED, SPLIT_BY),
            needs=ENDPOINT.value,
            folds=[COMPETING],
        ),
        Section(
            "cox",
            "Cox models",
            [models.UNIVARIABLE, models.MULTIVARIABLE, models.ADJUSTED, models.CHECK, models.TABLE],
            (*SHARED, models.REFERENCE, COVARIATES, models.STRATA),
            needs=ENDPOINT.value,
        ),
        Section(
            "response",
            "Response",
            [
                response.RATES,
                response.ROC,
                models.UNIVARIABLE_ODDS,
                models.MULTIVARIABLE_ODDS,
                response.ARMS,
                response.INTERACTION,
                models.TABLE_OF_ODDS,
            ],
            (RESPONSE, YES, GROUPING, SPLIT, models.RESPONSE_REFERENCE, COVARIATES),
            needs=responders,
        ),
        Section(
            "marker",
            "Biomarker",
            [marker.ADDED_VALUE, marker.IN_SUBGROUPS],
            (marker.MARKER, choices.OUTCOME, HORIZON, marker.CLINICAL),
            introduction="Does a signature, a gene or a subtype say more than the clinical variables do, and in whom? "
            "A number is not cut into groups: searching for its best cut-off would make the p-value too small. "
            "To test many markers at once, go to Screen.",
            needs=lambda scene: choices.OUTCOME.menu(scene) or choices.OUTCOME.value(scene),
            folds=[ACROSS_COHORTS],
        ),
        screen.SECTION,
        Section(
            "recurrence",
            "Risk of recurrence",
            [recurrence.SCORE_BY_SUBTYPE, recurrence.GROUPS_BY_SUBTYPE, recurrence.SURVIVAL, recurrence.TWO_SCORES],
            (recurrence.BY,),
            introduction="The risk of recurrence score (ROR) runs from 0 to 100, from the PAM50 genes and the tumour's "
            "size. With the number of positive nodes it gives a risk group.",
            needs=lambda scene: scene.values("ror_s"),
            folds=[TREATMENT],
        ),
    ],
)
