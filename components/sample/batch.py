"""The reports of the worklist's samples, all at once."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
from dash import Dash, Input, Output, State, ctx, dcc, html
from dash.development.base_component import Component

from ...core.analysis.samples.reviews import BY_HAND, held_in_words, holds
from ...core.errors import InputError
from ...core.export.tables import to_csv
from ...core.ingest.findings import counted
from ...core.views.scene import Scene
from ...core.views.wording import sentences
from ..current import library, scene_of
from ..panel import Drawing, Panel, Section
from ..sharing.choices import PREFERENCE, Letterhead, Sharing
from ..sharing.patients import KEY_FILE, Reports
from .worklist import listed

FOLDERS = "report folders"  # the key of her preference
MOST_REPORTS = 500  # about half a minute's work, which a request may take
LONGEST_NAME = 120  # characters of the laboratory's
HIDE = "Hide ids, headings and comments"
LIST_FILE = "For the laboratory only - sent and held.csv"
ADVICE = (
    "For a swap or a duplicate, check the tubes and the sheet, and correct the file. For a low signal, measure the "
    "sample again. To send a report as it is, tick its own box."
)
ZIP, DOCUMENT, KEY = "batch-zip", "batch-document", "batch-key"
BUTTONS = {
    ZIP: "Download a file for each (ZIP)",
    DOCUMENT: "Download one document",
    KEY: "Download the key to hidden ids",
}


def _columns(scene: Scene) -> dict[str, str]:
    """The clinical columns, under their names in the sample table."""
    names = (str(name) for name in scene.dataset.cohort.clinical)
    keys = (f"{name} (clinical)" if f"{name} (clinical)" in scene.dataset.table else name for name in names)
    return {key: scene.label(key) for key in keys}


def _controls(scene: Scene) -> Component:
    preferences, columns = library().preferences(), _columns(scene)
    letterhead, folders = Letterhead.of(preferences), preferences.get(FOLDERS)
    options = [{"value": key, "label": label} for key, label in columns.items()]
    chosen = [name for name in letterhead.columns if name in columns]
    folders = folders if folders in columns else None
    fields: dict[str, Any] = {
        "Laboratory": dcc.Input(letterhead.laboratory, id="batch-laboratory", debounce=True, maxLength=LONGEST_NAME),
        "Head each report with": dcc.Dropdown(options, chosen, id="batch-columns", multi=True, placeholder="None"),
        "Folders by": dcc.Dropdown(options, folders, id="batch-folders", placeholder="None"),
    }
    labelled = [html.Div([html.Label(name, htmlFor=each.id), each], className="field") for name, each in fields.items()]
    buttons = [
        html.Button(label, id=key, className="button" + " primary" * (key == ZIP)) for key, label in BUTTONS.items()
    ]
    hide = dcc.Checklist({"on": HIDE}, [], id="batch-hide", persistence=True, persistence_type="session")
    parts = [html.Div(labelled, className="controls"), hide, html.Div(buttons, className="steps")]
    return html.Div([*parts, dcc.Download(id="batch-download")], className="batch")


def _reasons(scene: Scene) -> pd.Series:
    """For each sample on the worklist, why its report is held back. Empty if it is not."""
    return pd.Series(holds(scene.dataset), dtype=object).reindex(listed(scene), fill_value="").rename_axis("sample")


def draw(scene: Scene) -> Drawing:
    reasons = _reasons(scene)
    held = reasons[reasons != ""]
    ticked = len(reasons) - len(held)
    caption = (
        f"For the {counted(ticked, 'ticked sample')}{f'; {len(held):,} held back' if len(held) else ''}. "
        "Untick a sample to hold its report back. The laboratory and the headings are kept for all your cohorts. "
        "Hidden ids are numbered anew when files are added, so download the key with the reports, and keep it."
    )
    notes = [sentences(held_in_words(held.to_dict()), ADVICE * bool((held != BY_HAND).any()))] if len(held) else []
    return Drawing(caption, ticked, reasons.to_frame("held_back"), notes=notes)


def _remember(scene: Scene, laboratory: str | None, chosen: Sequence[str], folders: str | None) -> Letterhead:
    """What she chose in another cohort is kept, unless this one offered it too."""
    preferences, offered = library().preferences(), _columns(scene)
    elsewhere = [name for name in Letterhead.of(preferences).columns if name not in offered]
    letterhead = Letterhead((laboratory or "").strip()[:LONGEST_NAME], (*filter(offered.get, chosen), *elsewhere))
    library().save_preference(PREFERENCE, {"laboratory": letterhead.laboratory, "columns": list(letterhead.columns)})
    if folders in offered or preferences.get(FOLDERS) in offered:
        library().save_preference(FOLDERS, folders)
    return letterhead


def _download(button: str, reports: Reports, folders_by: str) -> tuple[bytes, str]:
    if button == KEY:
        return to_csv(reports.key(folders_by)), KEY_FILE
    scene, reasons = reports.scene, _reasons(reports.scene)
    samples = list(reasons.index[reasons == ""])
    if not samples:
        raise InputError("Every report on the worklist is held back. Tick those that may be sent.")
    if len(samples) > MOST_REPORTS:
        raise InputError(
            f"That is {len(samples):,} reports, and {MOST_REPORTS} can be made here at once. Choose a run, filter, or "
            "use 'subtypes report --each-sample'."
        )
    runs = scene.all_values("run")[reasons.index].dropna().unique() if scene.has("run") else ()
    span = " to ".join(dict.fromkeys([*runs[:1], *runs[-1:]])) or scene.dataset.name
    name = "reports" if reports.sharing.hide_ids else f"{span} reports"
    if button == DOCUMENT:
        return reports.document(samples).encode(), f"{name}.html"
    files = dict(reports.files(samples, folders_by))
    listing = pd.DataFrame(
        {"Report": "Held back", "Reason": reasons, "File": pd.Series(list(files), samples)}, reasons.index
    )
    listing.loc[samples, "Report"] = "Sent"
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for path, content in (files | {LIST_FILE: to_csv(listing.rename(index=reports.name_of))}).items():
            archive.writestr(path, content)
    return packed.getvalue(), f"{name}.zip"


def register(app: Dash, tumour: Section) -> None:
    """`tumour` is the section that a report shows."""
    choices = ("batch-laboratory", "batch-columns", "batch-folders")

    @app.callback(*(Input(each, "value") for each in choices), State("view", "data"), prevent_initial_call=True)
    def remember(laboratory: str, columns: list[str], folders: str | None, view: dict[str, Any]) -> None:
        _remember(scene_of(view), laboratory, columns, folders)

    @app.callback(
        Output("batch-download", "data"),
        *(Input(button, "n_clicks") for button in BUTTONS),
        State("view", "data"),
        State("batch-hide", "value"),
        *(State(each, "value") for each in choices),
        running=[(Output(button, "disabled"), True, False) for button in BUTTONS],
        prevent_initial_call=True,
    )
    def download(_zip: int, _one: int, _key: int, view: dict[str, Any], hide: list[str], *chosen: Any) -> Any:
        scene, hides = scene_of(view).everyone, bool(hide) or ctx.triggered_id == KEY
        reports = Reports(scene, tumour, Sharing(hide_ids=hides, letterhead=_remember(scene, *chosen)))
        return dcc.send_bytes(
            *_download(ctx.triggered_id, reports, chosen[-1] if chosen[-1] in _columns(scene) else "")
        )


REPORTS = Panel("reports", "Reports", draw, width=12, widget=_controls, when=lambda scene: scene.live)
