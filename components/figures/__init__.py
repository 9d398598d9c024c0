"""The kinds of figure that panels are built from, one a file."""
