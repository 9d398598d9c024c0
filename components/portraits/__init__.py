"""The panels of the Portraits page."""
