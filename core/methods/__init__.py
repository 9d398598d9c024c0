"""One published method a file: a Cohort in, per-sample columns out."""
