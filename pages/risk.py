from components.panel import Page, Section
from components.risk import guideline, markers, recurrence, treatment
from components.risk.choices import MODELS

PAGE = Page(
    "risk",
    "Risk",
    [
        Section(
            "recurrence",
            "Risk of recurrence",
            [recurrence.SCORE_BY_SUBTYPE, recurrence.GROUPS_BY_SUBTYPE, recurrence.SURVIVAL, recurrence.TWO_SCORES],
            (recurrence.BY,),
            introduction="The risk of recurrence score (ROR) runs from 0 to 100, from the PAM50 genes and the tumour's "
            "size. With the number of positive nodes it gives a risk group.",
        ),
        Section(
            "markers",
            "Predicted markers",
            [markers.CONFUSION, markers.BY_SUBTYPE, markers.SUMMARY],
            (markers.MARKER, MODELS),
            introduction="ER, PR, HER2, Ki67 and grade as predicted from expression, against the pathology report.",
        ),
        Section(
            "grade",
            "Grade 2",
            [markers.GRADES, markers.GRADE_SURVIVAL],
            (MODELS,),
            introduction="Grade 2 is a mixed group. Expression shows which of its tumours resemble grade 1 or grade 3.",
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
