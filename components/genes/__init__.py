"""The panels of the Genes page."""
