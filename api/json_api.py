"""The JSON API for pipelines. docs/api.md describes it."""

from dataclasses import replace
from typing import Any

import orjson
from flask import Blueprint, Response, request
from pydantic import ValidationError
from werkzeug.exceptions import Conflict, GatewayTimeout, NotFound

from subtype_explorer import export
from subtype_explorer.api.access import library
from subtype_explorer.dataset import Dataset
from subtype_explorer.errors import InputError
from subtype_explorer.ingest import Corrections
from subtype_explorer.resources import VERSION
from subtype_explorer.store.library import CORRECTIONS, Entry, State
from subtype_explorer.store.uploads import MOST_BYTES

routes = Blueprint("api", __name__, url_prefix="/api/v1")

LONGEST_WAIT = 60
LONGEST_CLASSIFICATION = 900


@routes.before_request
def refuse_unknown_parameters() -> None:
    """`?units=tpm` would otherwise be ignored in silence."""
    if unknown := set(request.args) - {"format", "wait"}:
        raise InputError(f"Unknown parameter '{min(unknown)}'. The address takes format and wait; the rest are fields.")
    if request.args.get("format", "json") not in ("json", "csv"):
        raise InputError("format is json or csv.")


@routes.get("/<path:rest>")
def unknown_address(rest: str) -> Response:
    """Dash would answer with its own page, and status 200."""
    raise NotFound("The API has no such address to GET.")


@routes.post("/classify")
def classify() -> Response:
    """Files in, results out, and nothing kept."""
    id = _submit(embeds=False)
    try:
        entry = library().wait(id, LONGEST_CLASSIFICATION)
        if entry.state is State.FAILED:
            raise InputError(entry.error)
        if not entry.analysed:
            raise GatewayTimeout("No worker finished in time. Use POST /api/v1/cohorts, and ask for the status.")
        return _results(library().open(id))
    finally:
        library().delete(id)


@routes.post("/cohorts")
def upload() -> tuple[dict[str, Any], int]:
    return _status(library().entry(_submit(embeds=True))), 202


@routes.get("/cohorts")
def cohorts() -> list[dict[str, Any]]:
    return [_status(entry) for entry in library().cohorts()]


@routes.get("/cohorts/<id>")
def status(id: str) -> dict[str, Any]:
    return _status(library().wait(id, min(request.args.get("wait", 0, type=int), LONGEST_WAIT)))


@routes.get("/cohorts/<id>/results")
def results(id: str) -> Response:
    entry = library().entry(id)
    if not entry.analysed:
        raise Conflict(entry.error or f"There are no results yet: the cohort's state is '{entry.state}'.")
    return _results(library().open(id))


@routes.delete("/cohorts/<id>")
def delete(id: str) -> tuple[str, int]:
    library().delete(id)
    return "", 204


def _submit(embeds: bool) -> str:
    request.max_content_length = MOST_BYTES
    files = [file for _, file in request.files.items(multi=True)]
    names = [(file.filename or "").rpartition("/")[2] for file in files]
    if not files:
        raise InputError("Send the files as a multipart form, for example with curl -F file=@expression.tsv.")
    if len(set(names)) < len(names):
        raise InputError("Two files have the same name. Rename one, or send their folders as a zip archive.")
    corrections = _corrections()
    id = library().create(request.form.get("name") or names[0])
    try:
        for name, file in zip(names, files, strict=True):
            library().add_file(id, name, file.stream)
        library().analyse(id, corrections, embeds)
    except Exception:
        library().delete(id)
        raise
    return id


def _corrections() -> Corrections:
    """A misspelt field is refused: ignoring it could change the calls in silence."""
    if unknown := set(request.form) - {"name", "units", "corrections"}:
        raise InputError(f"Unknown field '{min(unknown)}'. The fields are name, units and corrections; files need @.")
    try:
        corrections = CORRECTIONS.validate_json(request.form.get("corrections", "{}"), extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"corrections {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    return replace(corrections, units=request.form.get("units") or corrections.units)


def _status(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "name": entry.name,
        "created": entry.created.isoformat(),
        "state": entry.state,
        "progress": 1.0 if entry.state is State.READY else entry.share,
        "step": entry.step,
        "error": entry.error,
        "samples": entry.samples,
        "files": entry.files,
    }


def _results(dataset: Dataset) -> Response:
    if request.args.get("format") == "csv":
        return Response(export.to_csv(dataset.results), mimetype="text/csv")
    body = {
        "software_version": VERSION,
        "models_version": dataset.models_version,
        "input_hash": dataset.input_hash,
        "notes": library().notes(dataset.id),
        "results": dataset.results.reset_index().to_dict("records"),
    }
    return Response(orjson.dumps(body), mimetype="application/json")
