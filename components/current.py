"""What a callback needs from the page: the scene that the user is looking at, and a way to have it redrawn."""

import time
from typing import Any

from dash import set_props

from subtype_explorer.api.access import library
from subtype_explorer.scene import Scene
from subtype_explorer.view import View


def scene_of(stored: dict[str, Any]) -> Scene:
    """The Scene for the data of the "view" store. The library decides whether this user may open its cohort."""
    view = View.model_validate(stored)
    return Scene(library().open(view.cohort), view)


def refresh() -> None:
    """Redraw the panels, after a callback changed something in the store."""
    set_props("refresh", {"data": time.time()})
