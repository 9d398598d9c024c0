"""Everything that is not the web: files in, numbers out. Matrices are samples x genes throughout."""
