"""One-off commands, such as a download or a deletion.

A click sends one request of its own, and nothing is kept that could send it again. A Dash store would keep the command
and fire it once more when the page is rebuilt.
"""

import json
import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

from flask import Blueprint, Response, abort, request, send_file, stream_with_context
from plotly.io.json import to_json_plotly
from werkzeug.exceptions import HTTPException

from ..core.errors import InputError, Unavailable
from ..core.figures.text import to_json

log = logging.getLogger(__name__)
routes = Blueprint("commands", __name__)


@dataclass(frozen=True)
class Download:
    name: str
    content: bytes


@dataclass(frozen=True)
class Reply:
    """What the page does once a command has run. It also redraws whatever listens to the "refresh" store."""

    message: str = ""
    undo: tuple[str, Any] | None = None  # a command and its argument, offered beside the message
    props: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # for Dash components, by id
    view: Mapping[str, Any] = field(default_factory=dict)  # fields of the View to change, as JSON
    data: Any = None  # the answer to a question, for the script that asked it


Pieces = Iterator[dict[str, Any]]  # an answer whose first parts can be used while the others are worked out
Handler = Callable[[Any, dict[str, Any]], Download | Reply | Pieces | None]  # given the argument and the stored View
_handlers: dict[str, Handler] = {}


def command(name: str) -> Callable[[Handler], Handler]:
    """Declare a command. It may refuse with `InputError` or `Unavailable`, whose message is then shown."""

    def declare(handler: Handler) -> Handler:
        _handlers[name] = handler
        return handler

    return declare


def does(action: str, argument: Any = None) -> dict[str, Any]:
    """The attributes of a button that runs one of the actions of assets/view.js."""
    return {"data-do": action, "data-with": json.dumps(argument)}


def sends(name: str, argument: Any = None, confirm: str = "") -> dict[str, Any]:
    """The attributes of a button that sends a command, after the question `confirm` if there is one."""
    return does("command", [name, argument]) | ({"data-confirm": confirm} if confirm else {})


def explain(error: Exception) -> str:
    """What to tell the user of an error that stopped her request. A fault of ours is logged too."""
    if isinstance(error, InputError | Unavailable):
        return str(error)
    log.error("A request failed", exc_info=error)
    return f"That did not work: an internal error ({type(error).__name__}). The server's log has the details."


@routes.post("/commands/<name>")
def run(name: str) -> Response:
    handler, asked = _handlers.get(name) or abort(404), request.get_json()
    try:
        reply = handler(asked.get("argument"), asked.get("view") or {}) or Reply()
    except HTTPException:
        raise
    except Exception as error:
        reply = Reply(explain(error))
    if isinstance(reply, Download):
        return send_file(BytesIO(reply.content), as_attachment=True, download_name=reply.name)
    if isinstance(reply, Reply):
        return Response(to_json_plotly(vars(reply)), mimetype="application/json")
    unbuffered = {"X-Accel-Buffering": "no"}  # or nginx would gather the pieces
    return Response(stream_with_context(_lines(reply)), headers=unbuffered, mimetype="application/x-ndjson")


def _lines(pieces: Pieces) -> Iterator[bytes]:
    try:
        for piece in pieces:
            yield to_json(piece) + b"\n"
    except Exception as error:
        yield to_json({"message": explain(error)}) + b"\n"
