"""What a callback needs from its request: who is asking, the scene before her, and a way to have it redrawn."""

import time
from typing import Any

from dash import set_props
from flask import g

from ..core.store.library import Library
from ..core.views.scene import Scene
from ..core.views.view import View


def library() -> Library:
    """The cohorts of whoever made this request. `api.access` has put them on `g`, with what else is known of her."""
    return g.library


def scene_of(stored: dict[str, Any]) -> Scene:
    """The Scene for the data of the "view" store. The library decides whether this user may open its cohort."""
    view = View.model_validate(stored)
    return Scene(library().open(view.cohort), view)


def refresh() -> None:
    """Redraw the panels, after a callback changed something in the store."""
    set_props("refresh", {"data": time.time()})
