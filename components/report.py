"""A view or a whole cohort as one HTML file that needs nothing else. A link serves the same file."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from itertools import compress
from pathlib import Path
from typing import Any

import orjson
from markupsafe import Markup

from subtype_explorer.anonymity import mask_ids, without_ids, without_others
from subtype_explorer.components.card import card, readable, templates, to_json
from subtype_explorer.components.options import GeneList, Menu, Number, Option, Toggle
from subtype_explorer.components.panel import Drawing, Page, Panel, Section, attempt
from subtype_explorer.components.view_bar import describe
from subtype_explorer.dataset import Dataset
from subtype_explorer.errors import Unavailable
from subtype_explorer.methods.catalogue import FLAGS
from subtype_explorer.methods.method import NOT_BREAST
from subtype_explorer.provenance import methods_text
from subtype_explorer.resources import VERSION
from subtype_explorer.scene import Scene
from subtype_explorer.view import View

ASSETS = Path(__file__).resolve().parent.parent / "assets"
OWN_FILES = Path(__file__).parent / "templates"
SAMPLE_PAGE = "sample"
# The sentences and last clauses of captions that only the live page makes true.
GESTURE = re.compile(r"\s*\b(?:Click|A click|Drag|Draw a lasso|Lasso|The CSV)\b[^.]*\.|; (?:click|drag|lasso)\b[^.]*")


@dataclass(frozen=True)
class Wishes:
    """What the sender asks of a report."""

    note: str = ""
    hide_ids: bool = False


def title_of(page: Page, section: Section) -> str:
    return page.title if len(page.sections) == 1 else f"{page.title}: {section.title}"


def view_report(scene: Scene, page: Page, wishes: Wishes | None = None) -> str:
    """What is on screen and nothing more: no other sample, no other column, none of the tables for download."""
    wishes = wishes or Wishes()
    shared = without_ids(scene) if wishes.hide_ids else without_others(scene)
    section, one_sample = page.section(scene.view.section), page.key == SAMPLE_PAGE
    chapter = _chapter(shared, page, section, keep_empty=True) | {"title": ""}
    heading = {
        "title": "Tumour report" if one_sample else title_of(page, section),
        "cohort": "" if one_sample else shared.dataset.name,
        "scope": [] if one_sample else _scope(shared),
        "notes": [],
    }
    return _render(heading, [chapter], scene.dataset, wishes, one_sample)


def cohort_report(dataset: Dataset, pages: Mapping[str, Page], wishes: Wishes | None = None) -> str:
    """Every panel that this cohort can fill, with its default options. A cohort of one gets the Sample page."""
    wishes = wishes or Wishes()
    scene = Scene(dataset, View(cohort=dataset.id))
    if len(dataset.results) == 1 and SAMPLE_PAGE in pages:
        return view_report(scene, pages[SAMPLE_PAGE], wishes)
    shared = without_ids(scene) if wishes.hide_ids else scene
    chapters = [
        _chapter(shared, page, section, keep_empty=False)
        for page in pages.values()
        for section in page.sections
        if page.key != SAMPLE_PAGE
    ]
    # On paper these run to many sheets, so they come last.
    listings = [each for chapter in chapters for each in chapter["cards"] if each["long"]]
    chapters = [chapter | {"cards": [each for each in chapter["cards"] if not each["long"]]} for chapter in chapters]
    chapters.append({"title": "Sample by sample", "page": "listings", "cards": listings})
    heading = {
        "title": "Cohort report",
        "cohort": shared.dataset.name,
        "scope": _scope(shared),
        "notes": shared.dataset.cohort.notes,
    }
    return _render(heading, [chapter for chapter in chapters if chapter["cards"]], dataset, wishes, one_sample=False)


def _scope(scene: Scene) -> list[str]:
    shown = len(scene.table)
    scope = [f"{shown:,} sample{'s' * (shown != 1)}", *(describe(scene, each) for each in scene.view.filters)]
    if scene.selected is not None:
        selection = " and ".join(describe(scene, each) for each in scene.view.selection)
        scope.append(f"{scene.selected.sum():,} selected ({selection})")
    return scope


def _chapter(scene: Scene, page: Page, section: Section, keep_empty: bool) -> dict[str, Any]:
    scene = Scene(scene.dataset, scene.view.model_copy(update={"page": page.key, "section": section.key}))
    drawn = [(panel, attempt(panel, scene)) for panel in sorted(section.panels, key=lambda panel: panel.grid)]
    return {
        "title": title_of(page, section),
        "page": page.key,
        "introduction": GESTURE.sub("", section.introduction),
        "choices": _choices(section.options, scene),
        "cards": [
            _card(panel, drawing, scene) for panel, drawing in drawn if keep_empty or not isinstance(drawing, str)
        ],
    }


def _card(panel: Panel, drawing: Drawing | str, scene: Scene) -> dict[str, Any]:
    if isinstance(drawing, Drawing):
        drawing = _listing(drawing, scene) if panel.grid else replace(drawing, caption=GESTURE.sub("", drawing.caption))
    painted = card(panel, drawing, live=False)
    if figure := painted["figure"]:
        painted["figure"] = {"data": [*map(_seen, figure["data"])], "layout": _still(figure["layout"])}
    frame = {"key": panel.key, "width": panel.width, "long": panel.grid, "choices": _choices(panel.options, scene)}
    return painted | frame


def _listing(drawing: Drawing, scene: Scene) -> Drawing:
    """A per-sample grid as a plain table. As on screen, it lists the selection. A flag that all share is said once."""
    rows, notes = drawing.shown, list(drawing.notes)
    if rows is None:
        return drawing
    if scene.selected is not None:
        rows = rows[rows.iloc[:, 0].isin(scene.selected.index[scene.selected])]
    if FLAGS.label in rows and len(rows) > 1:
        flags = [text.split("; ") for text in rows[FLAGS.label].fillna("")]
        refused = scene.table.reindex(index=rows.iloc[:, 0], columns=["tissue"])["tissue"] == NOT_BREAST
        called = list(compress(flags, ~refused)) or flags
        shared = [flag for flag in called[0] if flag and all(flag in own for own in called)]
        whom = "All these samples" if len(called) == len(flags) else "All that look like breast tissue"
        notes += [f"{whom}: {'; '.join(shared)}."] if shared else []
        rows = rows.assign(**{FLAGS.label: ["; ".join(flag for flag in own if flag not in shared) for own in flags]})
    return replace(drawing, shown=rows.round(3), n=len(rows), notes=notes, caption="")


def _seen(trace: dict[str, Any]) -> dict[str, Any]:
    """A trace without what only the live page's gestures read."""
    shown_by = f"{trace.get('hovertemplate')} {trace.get('texttemplate')}"
    return {key: value for key, value in trace.items() if key not in ("customdata", "meta") or key in shown_by}


def _still(layout: dict[str, Any]) -> dict[str, Any]:
    """A layout in which nothing can be selected or dragged."""
    shapes = [shape | {"name": ""} for shape in layout.get("shapes", ())]
    return layout | {"shapes": shapes, "dragmode": "zoom" if layout.get("dragmode") else False}


def _choices(options: Sequence[Option], scene: Scene) -> str:
    """The controls are not in a report, so it says how they were set."""
    return " · ".join(filter(None, (_choice(option, scene) for option in options)))


def _choice(option: Option, scene: Scene) -> str:
    try:
        value = option.value(scene)
    except Unavailable:
        return ""
    label = re.sub(r" \([^)]*\btype\b.*\)", "", option.label)  # without a hint on how to use the control
    match option:
        case Toggle():
            return label if value else ""
        case Number() if value is not None:
            return f"{label}: {readable(value)}"
        case GeneList() if value:
            return f"{label}: {', '.join(value)}"
        case Menu() if value:
            menu = option.menu(scene)
            names = [menu.get(key) or option.name(scene, key) for key in (value if option.multi else [value])]
            return f"{label}: {', '.join(names)}"
    return ""


def _render(
    heading: dict[str, Any], chapters: list[dict[str, Any]], dataset: Dataset, wishes: Wishes, one_sample: bool
) -> str:
    content = orjson.loads(to_json({"heading": heading, "chapters": chapters}))
    if wishes.hide_ids:
        content = mask_ids(content, dataset)
    cards = [each for chapter in content["chapters"] for each in chapter["cards"]]
    scripts, styles, policy = _embedded()
    return templates.get_template("report.html").render(
        **content,
        cards=Markup(to_json(cards).decode().replace("<", "\\u003c")),
        wishes=wishes,
        one_sample=one_sample,
        methods=methods_text(dataset),
        dataset=dataset,
        version=VERSION,
        made=datetime.now(UTC),
        scripts=scripts,
        styles=styles,
        policy=policy,
    )


@cache
def _embedded() -> tuple[list[Markup], Markup, str]:
    """The scripts, the styles, and a policy that lets those scripts alone run and lets nothing be fetched."""
    sources = (files("plotly") / "package_data" / "plotly.min.js", ASSETS / "paint.js", OWN_FILES / "report.js")
    scripts = [Markup(source.read_text("utf-8").replace("</script", "<\\/script")) for source in sources]
    sheets = [*(sheet for sheet in sorted(ASSETS.glob("*.css")) if sheet.name != "app.css"), OWN_FILES / "report.css"]
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests)
    policy = (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data: blob:; "
        "base-uri 'none'; form-action 'none'"
    )
    return scripts, Markup("\n".join(sheet.read_text("utf-8") for sheet in sheets)), policy
