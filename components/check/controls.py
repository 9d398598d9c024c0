"""Controls that each set one field of the cohort's Corrections."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from subtype_explorer.errors import InputError
from subtype_explorer.ingest import Corrections

NOTHING = "\0"  # a dropdown takes "" for no choice at all


def correction(
    label: str, field: str, key: str, value: str | None, choices: Mapping[str, str], place: str = ""
) -> Component:
    """A menu for `Corrections.<field>`, under `key` where that is a mapping. `place` tells two such menus apart."""
    options = [{"value": choice or NOTHING, "label": text} for choice, text in choices.items()]
    menu = dcc.Dropdown(
        options,
        NOTHING if value == "" else value,
        id={"correct": field, "key": key, "place": place},
        clearable=False,
        searchable=len(options) > 8,
        placeholder="Choose",
    )
    return html.Label([html.Span(label), menu], className="correction")


def corrected(corrections: Corrections, field: str, key: str, value: str) -> Corrections:
    value = value.replace(NOTHING, "")
    if field not in vars(corrections):
        raise InputError("There is no such reading to correct.")
    earlier = getattr(corrections, field)
    changes: dict[str, Any] = {field: earlier | {key: value} if isinstance(earlier, dict) else value}
    if field == "columns":  # another column has its own coding
        changes["codings"] = {name: coding for name, coding in corrections.codings.items() if name != key}
    return replace(corrections, **changes)


def card(title: str, *content: Component | None) -> Component:
    return html.Section([html.H2(title), *content], className="card")


def table(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> Component:
    head = html.Thead(html.Tr([html.Th(heading) for heading in headings]))
    return html.Table([head, html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows])])


def listed(summary: str, names: Sequence[str]) -> Component | None:
    """A count that opens to the names behind it."""
    return html.Details([html.Summary(summary), html.P(", ".join(names), tabIndex=0)]) if names else None
