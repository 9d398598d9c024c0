"""The JSON API for pipelines. docs/api.md describes it."""

from dataclasses import replace
from typing import IO, Any

import orjson
from flask import Blueprint, Response, request
from pydantic import ValidationError
from werkzeug.exceptions import Conflict, GatewayTimeout, NotFound

from ..core.errors import InputError
from ..core.export import tables as export
from ..core.findings import flags, notes
from ..core.ingest import Corrections
from ..core.ingest.limits import UPLOADED_BYTES
from ..core.methods.catalogue import DECLARED, chosen, methods
from ..core.resources import VERSION
from ..core.store.cohort_folder import CORRECTIONS
from ..core.store.entry import Entry, State
from ..core.store.folder import NO_ROOM, NoRoom
from ..core.store.models import installed_models
from .access import library

routes = Blueprint("api", __name__, url_prefix="/api/v1")

LONGEST_WAIT = 60
LONGEST_CLASSIFICATION = 900


@routes.before_request
def refuse_unknown_parameters() -> None:
    """`?units=tpm` would otherwise be ignored in silence."""
    if unknown := set(request.args) - {"format", "wait", "methods"}:
        raise InputError(f"Unknown parameter '{min(unknown)}'. The address takes only format, wait and methods.")
    if request.args.get("format", "json") not in ("json", "csv"):
        raise InputError("format is json or csv.")


@routes.get("/<path:rest>")
def unknown_address(rest: str) -> Response:
    """Dash would answer with its own page, and status 200."""
    raise NotFound("The API has no such address to GET.")


@routes.get("/methods")
def list_methods() -> list[dict[str, Any]]:
    return [
        {
            "key": method.key,
            "name": method.name,
            "summary": method.summary,
            "default": method.default,
            "requires": method.requires,
            "columns": [column.name for column in method.columns],
            "citations": method.citations,
        }
        for method in methods(installed_models())
    ]


@routes.post("/classify")
def classify() -> Response:
    """Files in, results out, and nothing kept."""
    files, corrections = _files(), _corrections()
    with library().temporary(_methods()) as id:
        _submit(id, files, corrections, embeds=False)
        entry = library().wait(id, LONGEST_CLASSIFICATION)
        if entry.state is State.FAILED:
            raise NoRoom() if entry.error == NO_ROOM else InputError(entry.error)
        if not entry.analysed:
            raise GatewayTimeout("No worker finished in time. Use POST /api/v1/cohorts, and ask for the status.")
        return _results(entry)


@routes.post("/cohorts")
def upload() -> tuple[dict[str, Any], int]:
    files, corrections = _files(), _corrections()
    id = library().create(request.form.get("name") or library().unused_name(next(iter(files))), _methods())
    try:
        _submit(id, files, corrections, embeds=True)
    except Exception:
        library().delete(id)
        raise
    return _status(library().entry(id)), 202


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
        reason = entry.error or f"There are no results yet: the cohort's state is '{entry.state}'."
        raise NoRoom() if reason == NO_ROOM else Conflict(reason)
    return _results(entry)


@routes.delete("/cohorts/<id>")
def delete(id: str) -> tuple[str, int]:
    library().delete(id)
    return "", 204


def _files() -> dict[str, IO[bytes]]:
    request.max_content_length = UPLOADED_BYTES
    if unknown := set(request.files) - {"file"}:
        raise InputError(f"Unknown field '{min(unknown)}' for a file. Send each input as file, and any other as text.")
    given = request.files.getlist("file")
    files = {(file.filename or "").rpartition("/")[2]: file.stream for file in given}
    if not files:
        raise InputError("Send the files as a multipart form, for example with curl -F file=@expression.tsv.")
    if len(files) < len(given):
        raise InputError("Two files have the same name. Rename one, or send their folders as a zip archive.")
    return files


def _submit(id: str, files: dict[str, IO[bytes]], corrections: Corrections, embeds: bool) -> None:
    for name, stream in files.items():
        library().add_file(id, name, stream)
    library().analyse(id, corrections, embeds)


def _methods() -> tuple[str, ...] | None:
    """The keys that the request names, as a field or in the address."""
    named = request.values.getlist("methods")
    return tuple(method.key for method in chosen(",".join(named), installed_models())) if named else None


def _corrections() -> Corrections:
    """A misspelt field is refused: ignoring it could change the calls in silence."""
    if unknown := set(request.form) - {"name", "units", "specimen", "methods", "corrections"}:
        raise InputError(
            f"Unknown field '{min(unknown)}'. Give name, units, specimen, methods or corrections; files need @."
        )
    try:
        corrections = CORRECTIONS.validate_json(request.form.get("corrections", "{}"), extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"corrections {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    units, specimen = (request.form.get(name) or getattr(corrections, name) for name in ("units", "specimen"))
    return replace(corrections, units=units, specimen=specimen)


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
        "outdated": entry.outdated,
    }


def _results(entry: Entry) -> Response:
    dataset = library().open(entry.id)
    wanted = {method.key for method in chosen(_methods() or entry.methods, dataset.models)}
    others = [method for method in DECLARED if method.key not in wanted]
    table = dataset.results.drop(columns=[each.name for method in others for each in method.columns], errors="ignore")
    findings = dataset.findings[~dataset.findings["method"].isin([method.key for method in others])]
    if len(findings) < len(dataset.findings):
        table["flags"] = flags(findings, table.index)
    if request.args.get("format") == "csv":
        return Response(export.to_csv(table), mimetype="text/csv")
    body = {
        "software_version": VERSION,
        "models_version": dataset.models_version,
        "input_hash": dataset.input_hash,
        "notes": [*library().how_read(entry.id), *notes(findings)],
        "findings": findings.to_dict("records"),
        "results": table.reset_index().to_dict("records"),
    }
    return Response(orjson.dumps(body), mimetype="application/json")
