"""Names and class orders of the clinical fields that ingest recognises."""

from subtype_explorer.methods.method import Column

STATUS = ("Positive", "Equivocal", "Negative")
ENDPOINTS = {
    "os": "Overall survival",
    "dss": "Disease-specific survival",
    "rfs": "Relapse-free survival",
    "dfs": "Disease-free survival",
    "dmfs": "Distant metastasis-free survival",
    "pfs": "Progression-free survival",
    "pfi": "Progression-free interval",
    "dfi": "Disease-free interval",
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
        Column("grade", "Grade", "Histological grade.", ("1", "2", "3")),
        Column("stage", "Stage", "Anatomical stage.", ("0", "I", "II", "III", "IV")),
        Column("er", "ER (pathology)", "Oestrogen receptor status, as reported.", STATUS),
        Column("pr", "PR (pathology)", "Progesterone receptor status, as reported.", STATUS),
        Column("her2", "HER2 (pathology)", "HER2 status by IHC or ISH, as reported.", STATUS),
        Column("her2_ihc", "HER2 IHC score", "HER2 staining, as reported.", ("0", "1+", "2+", "3+")),
        Column("her2_ish", "HER2 ISH", "ERBB2 amplification by in situ hybridisation, as reported.", STATUS),
        Column("ki67", "Ki67 (pathology)", "Proliferation by Ki67 staining, as reported.", ("High", "Low")),
        Column("endocrine", "Endocrine therapy", "Whether it was given.", ("Yes", "No")),
        Column("chemo", "Chemotherapy", "Whether it was given.", ("Yes", "No")),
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
