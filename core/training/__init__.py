"""Builds and validates the shipped models from reference cohorts. Never imported to classify."""
