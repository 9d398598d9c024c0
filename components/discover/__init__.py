"""The panels of the Discover page."""
