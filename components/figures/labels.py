# ruff: noqa: F401
from subtype_explorer.figures.labels import (
    BARE_AXIS,
    LABEL_ROOM,
    LONGEST_NAME,
    MOST_WRAPPED,
    apart,
    column_heads,
    shortened,
)
