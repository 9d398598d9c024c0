"""A panel's numbers as a file that says what it holds, in its columns."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from ...core.export.tables import to_csv, to_excel
from ...core.export.word import to_word
from ...core.views.scene import SELECTION, Scene
from ...core.views.wording import describe_all, sentences
from ..card import templates
from ..commands import Download, sends
from ..panel import Drawing
from .descriptions import footnote_of, legend_of

ABOUT = ("What is compared", "Who is counted", "Legend")
LONGEST_SHEET_NAME = 31  # Excel's limit


def csv_of(scene: Scene, drawing: Drawing) -> bytes:
    """The table of a `described` drawing. Its words stand in the first row of three last columns."""
    table = _named(scene, drawing.table).copy()
    words = drawing.subtitle, sentences(f"n = {drawing.n:,}.", drawing.counted), legend_of(drawing)
    for name, text in zip(ABOUT, words, strict=True):
        table.insert(table.shape[1], name, [text, *[""] * len(table)][: len(table)], allow_duplicates=True)
    return to_csv(table)


def table_buttons(scene: Scene, panel: str) -> str:
    """For a panel whose table is ready for a paper. assets/summary.js copies it."""
    saving = {"Save for Word": sends("table", [panel, "docx"]), "Save for Excel": sends("table", [panel, "xlsx"])}
    parts: Any = templates.get_template("summary.html").module
    return parts.actions({"Copy": {"data-copies": True}, **saving} if scene.live else {})


def table_file(scene: Scene, title: str, drawing: Drawing, ending: str) -> Download:
    """A `described` drawing's table as CSV, or between its title and its legend for Word or Excel."""
    if ending not in ("docx", "xlsx"):
        return Download(f"{drawing.file}.csv", csv_of(scene, drawing))
    title, table = drawing.title or title, drawing.table
    footnote = footnote_of(drawing).removeprefix(f"{title}. ")
    if ending == "docx":
        return Download(f"{drawing.file}.docx", to_word(title, table, footnote))
    below = pd.DataFrame({table.columns[0]: [None, title, footnote]})
    sheet = title.partition(". ")[0][:LONGEST_SHEET_NAME]
    return Download(f"{drawing.file}.xlsx", to_excel({sheet: pd.concat([table, below], ignore_index=True)}))


def _named(scene: Scene, table: pd.DataFrame) -> pd.DataFrame:
    """The table with words in place of the keys of genes, groups and the selection. Result columns keep their names.

    A table of samples also says which are selected.
    """
    if scene.selected is not None and table.index.name == "sample" and SELECTION not in table:
        table = table.assign(**{SELECTION: scene.all_values(SELECTION).reindex(table.index)})

    def named(key: Hashable) -> Hashable:
        if key == SELECTION:
            return f"Selection: {describe_all(scene, scene.view.selection)}"
        return scene.label_with_units(key) if isinstance(key, str) and key.startswith("@") else key

    return table.rename(columns=named).rename_axis(index=[named(name) for name in table.index.names])
