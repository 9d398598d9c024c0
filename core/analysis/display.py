"""Results show as tables in a notebook."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from html import escape
from typing import Any, TypeVar

import numpy as np
import pandas as pd

MOST_ROWS = 60  # as pandas shows a table: whole up to this length, and otherwise its two ends
Each = TypeVar("Each")


class Shown:
    """A dataclass whose single values show as one row, its arrays as columns, and any other part under its name."""

    def __init_subclass__(cls) -> None:
        cls.__repr__ = Shown.__repr__  # type: ignore[method-assign]  # `dataclass` keeps one that the class has itself

    def __repr__(self) -> str:
        with np.printoptions(threshold=10, precision=4):
            return f"{type(self).__name__}({', '.join(f'{name}={part!r}' for name, part in self._parts().items())})"

    def _parts(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.repr}  # type: ignore[arg-type]

    def _repr_html_(self) -> str:
        return as_html(self._parts())


class ByGroup(dict[str, Each]):
    """A dict with a result for each group."""

    @property
    def table(self) -> pd.DataFrame:
        """Their tables, one under another."""
        return pd.concat({name: each.table for name, each in self.items()}, names=["group"])  # type: ignore[attr-defined]

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return as_html(self)


def as_html(value: Any) -> str:
    if isinstance(value, pd.DataFrame | pd.Series):
        rows = MOST_ROWS if len(value) <= MOST_ROWS else 10
        return pd.DataFrame(value).to_html(max_rows=rows, max_cols=20, na_rep="", float_format="{:.4g}".format)
    if hasattr(value, "_repr_html_") and not isinstance(value, Mapping):
        return value._repr_html_()
    if isinstance(value, tuple) and is_dataclass(value[0]):
        return as_html(pd.DataFrame(map(vars, value)))
    if not isinstance(value, Mapping):
        return f"<p>{escape(' '.join(map(str, value)))}</p>"
    single = {name: part for name, part in value.items() if np.isscalar(part)}
    columns = {name: part for name, part in value.items() if isinstance(part, np.ndarray | pd.Series)}
    tables = [pd.DataFrame(single, [""]), pd.DataFrame(columns)]
    others = [
        f"<p><b>{escape(str(name))}</b></p>{as_html(part)}"
        for name, part in value.items()
        if name not in single | columns and (isinstance(part, pd.DataFrame) or part)
    ]
    return "".join([*(as_html(table) for table in tables if not table.empty), *others])
