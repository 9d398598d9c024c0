"""The panels of the Risk page."""
