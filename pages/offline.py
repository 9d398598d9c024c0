"""The whole report of a cohort, made without a server."""

from os import PathLike
from pathlib import Path
from typing import Any

from subtype_explorer.components.report import Wishes, cohort_report
from subtype_explorer.dataset import Dataset
from subtype_explorer.export import write_file
from subtype_explorer.interface import classify
from subtype_explorer.pages.catalogue import PAGES
from subtype_explorer.result import Result


def report(
    source: Any,
    path: str | PathLike[str],
    *,
    name: str = "",
    hide_ids: bool = False,
    input_hash: str = "",
    **reading: Any,
) -> Path:
    """Write one HTML file that works offline: every analysis of a cohort, or the page of a single tumour.

    `source` is a Result, or anything that `classify` takes, on which all methods then run. `name` heads the report.
    """
    result = source if isinstance(source, Result) else classify(source, "all", **reading)
    page = cohort_report(Dataset.of(result, name, input_hash=input_hash), PAGES, Wishes(hide_ids=hide_ids))
    write_file(Path(path), page.encode())
    return Path(path)
