"""The panels of the HER2 page."""
