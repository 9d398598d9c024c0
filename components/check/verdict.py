"""The bar at the top of the Check page: how the cohort stands, and what can be done next."""

from dash import dcc, html
from dash.development.base_component import Component

from ...core.ingest import Corrections
from ...core.ingest.findings import Role, counted
from ...core.ingest.reading import Reading
from ...core.store.entry import Entry, State
from ...core.store.library import ONLY_Z_SCORES
from .controls import action

PLAIN, PRIMARY = "button large", "button large primary"
RUNS_STAY = "Finished runs stay unless the expression of their samples changes. You are asked before any goes."


def verdict(entry: Entry, results: str) -> Component:
    """`results` is the address at which the cohort's results open."""
    text, buttons = _next_step(entry)
    if entry.corrections != Corrections() and entry.state is not State.DAMAGED:
        buttons.insert(0, action(entry, "Undo my corrections", "reset", look=PLAIN))
    if entry.state is State.READY and not entry.outdated:
        buttons.append(dcc.Link("Open the results", href=results, className=PRIMARY))
    elif entry.analysed:
        buttons.insert(0, dcc.Link("Earlier results", href=results, className=PLAIN))
    runs_at_stake = entry.outdated and entry.can_analyse and not entry.would_remove and set(entry.runs) - {"embedding"}
    said = [html.Strong(text), html.P(RUNS_STAY, className="hint") if runs_at_stake else None]
    return html.Div([html.Div(said), html.Div(buttons, className="pair")], className="verdict")


def progress(entry: Entry) -> list[Component]:
    # Reading is the first half. A bar without a value is animated, which takes a core where there is no GPU.
    share = 0.5 + entry.share / 2 if entry.state is State.ANALYSING else 0.15
    return [html.Progress(value=str(share), max=1, title="Progress"), html.Span(f"{entry.step}…")]


def _next_step(entry: Entry) -> tuple[str, list[Component]]:
    reading = entry.reading
    found = f"{counted(reading.samples, 'sample')} and {counted(reading.genes, 'gene')}. " if reading else ""
    if entry.state is State.DAMAGED:
        if not entry.can_analyse:
            return "This pool is damaged. Delete it on the Cohorts page, and pool its cohorts again.", []
        return "This cohort is damaged, but what you uploaded is kept.", [
            action(entry, "Analyse again", "repair", look=PRIMARY)
        ]
    if lost := entry.would_remove:
        text = f"A new analysis removes these finished runs, as their data have changed: {'; '.join(lost.values())}."
        return text, [action(entry, "Analyse and remove them", "analyse", *lost, look=PRIMARY)]
    if entry.state is State.READY:
        if not entry.can_analyse:
            return f"{entry.outdated} {ONLY_Z_SCORES}".strip(), []
        again = action(entry, "Analyse again", "analyse", look=PRIMARY if entry.outdated else PLAIN)
        return found + (entry.outdated or "This cohort has been analysed."), [again]
    if reading or (entry.can_analyse and not entry.files):
        blocked = any(question.blocking for question in reading.questions) if reading else False
        text = "Answer the question below first." if blocked else f"{_left_out(reading)}If this looks right, go on."
        return found + text, [action(entry, "Analyse", "analyse", look=PRIMARY, disabled=blocked)]
    if not entry.files:
        return "This cohort has no files. Add an expression file below.", []
    text = "These files could not be read." if entry.error else "These files have not been read yet."
    return text, [action(entry, "Read again", "read", look=PLAIN)]


def _left_out(reading: Reading | None) -> str:
    if reading is None:
        return ""
    unused = sum(file.role is Role.IGNORE for file in reading.files)
    files = f"{counted(unused, 'file')} not used. " if unused else ""
    return files + ("A question below is still open. " if reading.questions else "")
