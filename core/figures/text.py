"""A figure as JSON. Plotly reads markup in its strings, and users' text must stay text."""

import html
from typing import Any

import numpy as np
import orjson
import pandas as pd
from markupsafe import Markup
from pydantic import BaseModel

# Not read as markup, or ours. Put users' text into a hovertemplate with html.escape.
VERBATIM = frozenset({"customdata", "meta", "hovertemplate", "texttemplate", "template"})


def as_text(part: Any) -> Any:
    """Escape every string of a figure that is not Markup."""
    if isinstance(part, str):
        return str(part) if isinstance(part, Markup) else html.escape(part, quote=False)
    if isinstance(part, dict):
        return {key: value if key in VERBATIM else as_text(value) for key, value in part.items()}
    if isinstance(part, pd.Series | pd.Index | np.ndarray):
        return part if part.dtype.kind in "fiub" else as_text(part.tolist())
    if isinstance(part, list | tuple):
        is_plain = set(map(type, part)) == {str} and as_text(joined := "".join(part)) == joined  # as sample ids are
        return list(part) if is_plain else [as_text(item) for item in part]
    return part


def to_json(value: Any) -> bytes:
    return orjson.dumps(value, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_defaults=True)
    if value is pd.NA:
        return None
    array = np.asarray(value)
    if array.dtype.kind in "fiub" and array.ndim and array.dtype != np.float16:
        return np.ascontiguousarray(array)
    return array.tolist()
