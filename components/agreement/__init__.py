"""The panels of the Agreement page."""
