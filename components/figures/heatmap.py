# ruff: noqa: F401
from subtype_explorer.components.linked import expression_heatmap, under_strips
from subtype_explorer.figures.heatmap import (
    LIMIT,
    MOST_COLUMNS,
    MOST_LABELLED_ROWS,
    STRIP,
    classes_trace,
    legend_key,
    thinned,
    thinning_notes,
)
