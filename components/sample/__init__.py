"""The panels of the Sample page: one tumour, and nothing of any other in the cohort."""
