"""The frame around every page, and the routing from an address to a page."""

import time
from contextlib import suppress
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update, set_props
from dash.development.base_component import Component
from flask import g

from ..components import commands
from ..components.current import library
from ..components.sample.worklist import RUN
from ..components.sharing.report import SAMPLE_PAGE
from ..core.errors import InputError, Unavailable
from ..core.store.folder import NotFound
from ..core.views.old_views import moved
from ..core.views.scene import Scene
from ..core.views.view import View
from . import analysis, check, cohorts, methods, search
from .addresses import at_token
from .catalogue import PAGES

NO_SUCH_PAGE = "There is no page at this address."


def layout() -> Component:
    brand = dcc.Link([html.Img(src="/assets/icon.svg", alt=""), "Subtype Explorer"], href="/", className="brand")
    return html.Div(
        [
            dcc.Location(id="address", refresh="callback-nav"),
            dcc.Store(id="view", storage_type="session"),
            dcc.Store(id="refresh"),
            html.Header([brand, html.Nav(id="menu"), search.layout()], className="masthead"),
            html.Main(id="page"),
            dcc.Store(id="trouble"),
            html.Div(id="message", role="alert"),
            html.Footer("For research use only. Not for diagnosis or treatment decisions."),
        ]
    )


def show_error(error: Exception) -> None:
    """Say what stopped a callback, and leave the page as it is."""
    set_props("trouble", {"data": {"message": commands.explain(error), "at": time.time()}})


def register(app: Dash) -> None:
    for page in (cohorts, check, analysis, methods):
        page.register(app)
    app.server.register_blueprint(commands.routes)

    app.clientside_callback("(trouble) => { if (trouble) subtypes.say(trouble.message); }", Input("trouble", "data"))
    app.clientside_callback(
        "(_, view) => { if (view) subtypes.follow(view); }", Input("menu", "children"), State("view", "data")
    )

    @app.callback(
        Output("page", "children"),
        Output("menu", "children"),
        Output("view", "data"),
        Input("address", "pathname"),
        State("address", "hash"),
        State("view", "data"),
    )
    def open_page(path: str, fragment: str | None, stored: dict[str, Any] | None) -> tuple[Any, list[Component], Any]:
        try:
            match path.strip("/").split("/"):
                case [""]:
                    return cohorts.layout(), _menu(path), no_update
                case ["methods"]:
                    return methods.layout(), _menu(path), no_update
                case ["check", cohort]:  # a run may be added here, and the worklist must then open on it
                    forgotten = stored and stored.get("options", {}).pop(RUN.key, None)
                    return check.layout(cohort), _menu(path), stored if forgotten else no_update
                case ["cohort", cohort, *place]:
                    scene = _scene(cohort, place, (fragment or "").lstrip("#"), View.model_validate(stored or {}))
                    return analysis.layout(scene), _menu(path, scene), scene.view.model_dump()
            raise NotFound(NO_SUCH_PAGE)
        except (InputError, Unavailable) as reason:
            lost = [html.H1("Nothing to show"), html.P(str(reason)), dcc.Link("Back to your cohorts", href="/")]
            return html.Div(lost, className="narrow"), _menu(path), no_update


def _scene(cohort: str, place: list[str], token: str, earlier: View) -> Scene:
    """Filters, selection and options follow the user from page to page, but not to another cohort."""
    page, section, options = moved(place[0] if place else next(iter(PAGES)), "".join(place[1:]))
    if page not in PAGES:
        raise NotFound(NO_SUCH_PAGE)
    kept = earlier if earlier.cohort == cohort else View()
    scene = Scene(library().open(cohort), kept)
    if kept.page in PAGES and (kept.page, kept.section) != (page, section):
        left = PAGES[kept.page].on_screen(kept.section)[0]
        with suppress(Unavailable):
            options = {**left.hands_on(left.scene(scene)), **options}
    scene = Scene(scene.dataset, kept.model_copy(update={"cohort": cohort, "options": kept.options | options}))
    section = section or PAGES[page].opens_on or [*PAGES[page].offered(scene), *PAGES[page].sections][0].key
    scene = Scene(scene.dataset, scene.view.model_copy(update={"page": page, "section": section}))
    return at_token(scene, token) if token and page == SAMPLE_PAGE else scene


def _menu(path: str, scene: Scene | None = None) -> list[Component]:
    def link(title: str, address: str, current: bool) -> Component:
        return dcc.Link(title, href=address, className="current" if current else "")

    own = [
        link(page.title, f"/cohort/{scene.dataset.id}/{key}", key == scene.view.page)
        for key, page in PAGES.items()
        if scene and (key == scene.view.page or page.offered(scene))
    ]
    general = [link("Cohorts", "/", path == "/"), link("Methods", "/methods", path == "/methods")]
    if name := g.user_name:
        owner: dict[str, Any] = {"data-account": name}  # for assets/account.js
        button = html.Button(f"Sign out {name}", className="link")
        general.append(html.Form(button, action="/sign-out", method="post", **owner))
    return [html.Div(own, className="own"), html.Div(general, className="general")]
