"""Gene tables, fitted models and the example cohort. CREDITS.md says where each comes from."""
