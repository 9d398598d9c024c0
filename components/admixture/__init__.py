"""The panels of the Admixture page."""
