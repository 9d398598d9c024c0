"""The statistics of the dashboard, as functions of plain data."""
