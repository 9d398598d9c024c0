"""Statistics over a set of samples."""
