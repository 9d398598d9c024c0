"""Figures as functions of plain data. They return Plotly's JSON, for the panels and for `subtype_explorer.plots`."""
