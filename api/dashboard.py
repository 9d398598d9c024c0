"""Builds the Dash app on the Flask server."""

import re
from importlib.resources import files
from pathlib import Path
from typing import Any

from dash import Dash
from flask import Response, request, send_file, send_from_directory

from ..core.resources import DATA
from ..pages import shell
from .server import create_server

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/icon.svg">{%css%}</head>
<body>{%app_entry%}{%config%}<script src="/plotly.js"></script>{%scripts%}{%renderer%}</body>
</html>"""
DAY = 86_400  # seconds


class Dashboard(Dash):
    def interpolate_index(self, *given: Any, **parts: Any) -> str:
        # Dash's polyfill for old browsers replaces parseFloat and Number with slow copies, which doubles Plotly's time.
        parts["scripts"] = re.sub(r'<script src="[^"]*/polyfill@[^"]*"></script>', "", parts["scripts"])
        return super().interpolate_index(*given, **parts)


def _let_scripts_be_kept(response: Response) -> Response:
    """Scripts and styles hold no data, and a browser keeps its compilation of a script only with the script."""
    if request.path.startswith("/assets/") and "m" in request.args and response.status_code == 200:
        response.headers["Cache-Control"] = f"max-age={DAY}"  # Dash gives the time of the file's last change as `m`
    elif request.path.startswith("/_dash-component-suites/"):
        response.headers.setdefault("Cache-Control", "no-cache")  # those loaded later have an ETag, but no version
    return response


def create_app() -> Dash:
    server = create_server()
    server.after_request(_let_scripts_be_kept)

    @server.get("/plotly.js")
    def plotly_script() -> Response:
        return send_file(str(files("plotly") / "package_data" / "plotly.min.js"), max_age=DAY)

    @server.get("/templates/<name>")
    def template(name: str) -> Response:
        return send_from_directory(DATA / "templates", name, as_attachment=True)

    app = Dashboard(
        __name__,
        server=server,  # type: ignore[arg-type]
        title="Subtype Explorer",
        update_title="",
        index_string=INDEX,
        assets_folder=str(Path(__file__).parents[1] / "assets"),
        suppress_callback_exceptions=True,  # most components exist only while their page is open
        on_error=shell.show_error,
        use_pages=False,
        enable_mcp=False,
    )
    app.layout = shell.layout()
    shell.register(app)
    return app
