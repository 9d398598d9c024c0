"""Names and class orders of the clinical fields that ingest recognises."""

import pandas as pd

from ..methods.method import Column

DAYS_PER_YEAR = 365.25
STATUS = ("Positive", "Equivocal", "Negative")
STAGES = ("0", "I", "II", "III", "IV")
ERBB2_HIGH = 8.5  # in log2(TPM + 1), the level above which the BCC classification calls a tumour HER2-high
ENDPOINTS = {
    "os": "Overall survival",
    "dss": "Disease-specific survival",
    "rfs": "Relapse-free survival",
    "dfs": "Disease-free survival",
    "dmfs": "Distant metastasis-free survival",
    "drfs": "Distant relapse-free survival",
    "pfs": "Progression-free survival",
    "pfi": "Progression-free interval",
    "dfi": "Disease-free interval",
}
DEATH_CAUSES = ("Breast cancer", "Other")
# What each endpoint counts, apart from death from other causes (STEEP: Hudis 2007, Tolaney 2021).
EVENTS = {
    "rfs": "a recurrence",
    "dfs": "a recurrence or a new cancer",
    "dmfs": "a distant metastasis",
    "drfs": "a distant recurrence",
    "pfs": "progression",
    "pfi": "progression, or death from breast cancer",
    "dfi": "a recurrence or a new cancer",
}

CLINICAL_COLUMNS = {
    column.name: column
    for column in (
        Column("patient", "Patient", "The patient that the sample came from.", detail=True),
        Column("age", "Age", "Age at diagnosis, in years."),
        Column("size_mm", "Tumour size (mm)", "The largest diameter of the tumour."),
        Column("pt", "pT", "The pathological size class."),
        Column("positive_nodes", "Positive nodes", "The number of lymph nodes with tumour."),
        Column("node_group", "Node group", "Lymph nodes with tumour.", ("0", "1-3", "4+", "Positive")),
        Column("micrometastases", "Micrometastases only", "The nodes are pN1mi.", ("Yes",), detail=True),
        Column("grade", "Grade", "Histological grade.", ("1", "2", "3")),
        Column("stage", "Stage", "The pathological stage, or a stage that the sheet does not name further.", STAGES),
        Column("pathological_stage", "Pathological stage", "At surgery, without treatment before it.", STAGES),
        Column("clinical_stage", "Clinical stage", "By examination and imaging, before any treatment.", STAGES),
        Column("post_treatment_stage", "Stage after treatment", "At surgery, after treatment before it (yp).", STAGES),
        Column("er", "ER (pathology)", "Oestrogen receptor status, as reported.", STATUS),
        Column("pr", "PR (pathology)", "Progesterone receptor status, as reported.", STATUS),
        Column("hormone_receptor", "Hormone receptors (pathology)", "ER or PR, reported as one status.", STATUS),
        Column("her2", "HER2 (pathology)", "HER2 status by IHC or ISH, as reported.", STATUS),
        Column("her2_ihc", "HER2 IHC score", "HER2 staining, as reported.", ("0", "1+", "2+", "3+")),
        Column("her2_ish", "HER2 ISH", "ERBB2 amplification by in situ hybridisation, as reported.", STATUS),
        Column("her2_ratio", "HER2/CEP17 ratio", "By in situ hybridisation, as reported."),
        Column("her2_copies", "HER2 copies per cell", "By in situ hybridisation, as reported."),
        Column("ki67", "Ki67 (pathology)", "Proliferation by Ki67 staining, as reported.", ("High", "Low")),
        Column("endocrine", "Endocrine therapy", "Whether it was given.", ("Yes", "No")),
        Column("chemo", "Chemotherapy", "Whether it was given.", ("Yes", "No")),
        Column("pcr", "pCR", "Pathological complete response to treatment before surgery.", ("Yes", "No")),
        Column("arm", "Treatment arm", "The treatment that the patient was assigned to."),
        Column("timepoint", "Timepoint", "When the sample was taken."),
        Column("site", "Site", "Where the sample was taken."),
        Column("run", "Run", "The batch that the sample was measured in: its file, unless the sheet names one."),
        Column("run_date", "Date of the run", "The day of its upload, unless the sheet gives one.", detail=True),
        Column("superseded", "Superseded", "Whether a repeat has taken its place.", ("Yes", "No"), detail=True),
        Column("death_cause", "Cause of death", "For the patients who died.", DEATH_CAUSES),
        *(
            Column(f"{key}_days", f"{name}, days", "Time to the event or the last contact.")
            for key, name in ENDPOINTS.items()
        ),
        *(
            Column(f"{key}_event", f"{name}, event", "1 for an event, 0 if censored.")
            for key, name in ENDPOINTS.items()
        ),
    )
}


def counts_any_death(endpoint: str) -> bool:
    """STEEP counts death from any cause in each "survival" but the disease-specific, and in no "interval"."""
    return endpoint != "dss" and not endpoint.endswith("fi")


def counts_as_event(clinical: pd.DataFrame, endpoint: str) -> str:
    """One sentence for a caption. Sheets that come coded often depart from STEEP, so their deaths are looked at."""
    if endpoint == "os":
        return "An event is death from any cause."
    if endpoint == "dss":
        return "An event is death from breast cancer; other deaths are censored."
    if endpoint not in EVENTS:
        return "An event is what the clinical sheet codes as one."
    known = clinical.reindex(columns=["os_event", f"{endpoint}_event"]).astype(float)
    among_deaths = known.loc[known["os_event"] == 1, f"{endpoint}_event"].dropna()
    if not counts_any_death(endpoint):
        return f"An event is {EVENTS[endpoint]}; other deaths are censored."
    if among_deaths.empty:
        return f"An event is {EVENTS[endpoint]}, or death from any cause where the clinical sheet counts it."
    if (among_deaths == 0).any():
        return f"An event is {EVENTS[endpoint]}; the clinical sheet censors deaths without one."
    return f"An event is {EVENTS[endpoint]}, or death from any cause."
