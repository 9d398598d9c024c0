"""Names as the field writes them: genes, barcodes, mutations, clinical fields, sample types and subtype schemes."""
