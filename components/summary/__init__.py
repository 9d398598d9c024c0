"""The panels of the Summary page."""
