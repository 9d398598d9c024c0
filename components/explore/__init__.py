"""The linked panels of the Explore page."""
