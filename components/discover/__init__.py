"""The panels of the Discover page, one section a file."""
