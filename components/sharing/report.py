"""A view or a whole cohort as one HTML file that needs nothing else. A link serves the same file."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from html import unescape
from importlib.resources import files
from typing import Any

import orjson
from markupsafe import Markup

from ...core.dataset import Dataset
from ...core.export.anonymity import Anonymiser, texts_in, without_others
from ...core.export.provenance import methods_text
from ...core.views.scene import Scene
from ...core.views.view import Condition, View
from ..card import card, to_json
from ..options import Menu
from ..panel import Drawing, Page, Panel, Section, attempt
from ..sample import tumour
from ..sample.call import BCC_IN_FULL, NOT_BY_IHC
from ..sample.outlook import WHO_HAS_A_GROUP, risk_group
from ..samples import cohort_notes
from ..summary.paper import methods_of
from .choices import AS_IT_IS, Sharing
from .descriptions import choices, described, scope, subtitle_of, title_of, value_of, without_gestures
from .patients import ROOT, Reports, filled_in, styles_of

ASSETS, OWN_FILES = ROOT / "assets", ROOT / "components" / "templates"
SCRIPTS = ("paint.js", "legible.js", "export.js", "zip.js")
SAMPLE_PAGE = "sample"
OUTSIDE = "This panel shows samples outside the filter, so it was left out."
NOT_FILLED = "The sender did not fill this in."
LEFT_OUT = "This panel needs a column that the sender left out, to protect the patients."


@dataclass(frozen=True)
class Chapter:
    """A section's panels, each drawn or with the reason why it is empty."""

    page: Page
    section: Section
    scene: Scene
    drawn: Sequence[tuple[Panel, Drawing | str]]

    @property
    def drawings(self) -> list[tuple[Panel, Drawing]]:
        return [(panel, drawing) for panel, drawing in self.drawn if isinstance(drawing, Drawing)]

    def file_name(self, panel: Panel) -> str:
        """Of a panel's figure and table within a study."""
        return f"{self.page.key}_{self.section.key}_{panel.key}"


def view_report(scene: Scene, page: Page, sharing: Sharing = AS_IT_IS) -> str:
    """What is on screen and nothing more: no other sample, no other column, none of the tables for download."""
    if (section := page.section(scene.view.section)).key == tumour.SECTION:
        scene = section.scene(scene)
        return Reports(scene, section, sharing).document([tumour.SAMPLE.value(scene)])
    parts = page.on_screen(scene.view.section)
    chapters = [_within_the_filter(_as_shared(part.scene(scene), page, part, sharing)) for part in parts]
    first, *folds = (_chapter(_without_empty(chapter)) for chapter in chapters)
    return _render(title_of(page, parts[0]), chapters[0].scene, [first | {"title": ""}, *folds], sharing)


def _without_empty(chapter: Chapter) -> Chapter:
    """The reader cannot fill a panel. She is told only of those that were kept from her, unless nothing is drawn."""
    kept = [each for each in chapter.drawn if isinstance(each[1], Drawing) or each[1] in (OUTSIDE, LEFT_OUT)]
    return replace(chapter, drawn=kept or chapter.drawn)


def _drawn(scene: Scene, section: Section) -> list[tuple[Panel, Drawing | str]]:
    return [(panel, described(scene, section, panel)) for panel in section.panels if panel.is_present(scene)]


def _as_shared(scene: Scene, page: Page, section: Section, sharing: Sharing) -> Chapter:
    if not sharing.hide_ids:
        shared = section.scene(without_others(scene))
        return Chapter(page, section, shared, _drawn(shared, section))
    anonymiser = Anonymiser(scene.dataset, sharing.ticked)
    shared = section.scene(anonymiser.scene(scene.view))
    panels = [panel for panel in section.panels if panel.is_present(scene)]
    drawn = [(panel, _anonymously(panel, section, scene, shared, anonymiser)) for panel in panels]
    return Chapter(page, section, shared, drawn)


def _anonymously(panel: Panel, section: Section, scene: Scene, shared: Scene, anonymiser: Anonymiser) -> Drawing | str:
    """A panel that needs what is left out says so. It never falls back on another column than the sender saw."""
    if _lacks_a_choice(panel, section, scene, shared, anonymiser):
        return LEFT_OUT
    drawing = described(shared, section, panel)
    return LEFT_OUT if isinstance(drawing, str) and isinstance(attempt(panel, scene), Drawing) else drawing


def _lacks_a_choice(panel: Panel, section: Section, scene: Scene, shared: Scene, anonymiser: Anonymiser) -> bool:
    """Whether the shared scene has other menus or samples than the sender's."""
    menus = [option for option in (*section.options, *panel.options) if isinstance(option, Menu) and not panel.grid]
    differs = any(anonymiser.option(menu.key, value_of(menu, scene)) != value_of(menu, shared) for menu in menus)
    return differs or len(shared.table) != len(scene.table)


def withheld_panels(scene: Scene, section: Section, sharing: Sharing) -> list[str]:
    """The titles of the panels that the hiding of ids would leave empty, found without drawing them."""
    if not sharing.hide_ids or section.key == tumour.SECTION:
        return []
    scene, anonymiser = section.scene(scene), Anonymiser(scene.dataset, sharing.ticked)
    shared = section.scene(anonymiser.scene(scene.view))
    panels = [panel for panel in section.panels if panel.is_present(scene)]
    return [panel.title for panel in panels if _lacks_a_choice(panel, section, scene, shared, anonymiser)]


def variables_in_view(scene: Scene, section: Section) -> set[str]:
    """The variables that the section's menus, the filters and the selection name."""
    values = [value_of(option, scene) for option in section.all_options().values() if isinstance(option, Menu)]
    keys = {key for value in values for key in (value if isinstance(value, list) else [value])}
    return keys | {condition.column for condition in (*scene.view.filters, *scene.view.selection)}


def chapters_of(scene: Scene, pages: Mapping[str, Page]) -> list[Chapter]:
    """Every panel that the scene can fill. A single tumour has the Sample page alone."""
    chapters = []
    for page in pages.values():
        if (page.key == SAMPLE_PAGE) != (len(scene.dataset.results) == 1):
            continue
        for section in [page.section(tumour.SECTION)] if page.key == SAMPLE_PAGE else page.parts:
            view = scene.view.model_copy(update={"page": page.key, "section": section.key})
            there = section.scene(replace(scene, view=view))
            filled = [each for each in _drawn(there, section) if isinstance(each[1], Drawing)]
            chapters.append(Chapter(page, section, there, filled))
    return [chapter for chapter in chapters if chapter.drawn]


def cohort_report(
    dataset: Dataset, pages: Mapping[str, Page], sharing: Sharing = AS_IT_IS, filters: Sequence[Condition] = ()
) -> str:
    """Every panel that these samples can fill, with its default options. A cohort of one gets the Sample page."""
    view = View(cohort=dataset.id, filters=tuple(filters))
    scene = Scene(dataset := Scene(dataset, view).dataset_in_use, view)
    if len(dataset.results) == 1:
        return view_report(scene, pages[SAMPLE_PAGE], sharing)
    if filters:  # the notes on the files may name any sample
        scene = without_others(Scene(replace(dataset, cohort=replace(dataset.cohort, notes=())), scene.view))
    shared = Anonymiser(scene.dataset, sharing.ticked).scene(scene.view) if sharing.hide_ids else scene
    return report_of(shared, list(map(_within_the_filter, chapters_of(shared, pages))), sharing)


def _within_the_filter(chapter: Chapter) -> Chapter:
    """A panel to which the filters do not apply is sent only if it shows none of the samples that they leave out."""
    everyone = chapter.scene.everyone
    outside = everyone.dataset.table.index[~everyone.shown]

    def shows_others(panel: Panel, drawing: Drawing | str) -> bool:
        if panel.filtered or isinstance(drawing, str) or outside.empty:
            return False
        shown = [] if drawing.shown is None else drawing.shown.to_numpy().ravel().tolist()
        return bool(outside.isin(set(texts_in(orjson.loads(to_json([drawing.figure, shown]))))).any())

    return replace(chapter, drawn=[(each[0], OUTSIDE) if shows_others(*each) else each for each in chapter.drawn])


def report_of(scene: Scene, drawn: Sequence[Chapter], sharing: Sharing = AS_IT_IS, of_study: bool = False) -> str:
    """The report of a whole cohort. A study's has Summary's methods paragraph, and buttons that save the figures."""
    chapters = list(map(_chapter, drawn))
    # On paper these run to many sheets, so they come last.
    listings = [each for chapter in chapters for each in chapter["cards"] if each["long"]]
    chapters = [chapter | {"cards": [each for each in chapter["cards"] if not each["long"]]} for chapter in chapters]
    chapters.append({"title": "Sample by sample", "page": "listings", "cards": listings})
    filled = [chapter for chapter in chapters if chapter["cards"]]
    return _render("Cohort report", scene, filled, sharing, scene.dataset.cohort.notes, of_study)


def _chapter(chapter: Chapter) -> dict[str, Any]:
    page, section, scene = chapter.page, chapter.section, chapter.scene
    listings_last = sorted(chapter.drawn, key=lambda each: each[0].grid)
    return {
        "title": title_of(page, section),
        "page": page.key,
        "introduction": without_gestures(section.introduction),
        "choices": choices(section.options, scene) if chapter.drawings else "",
        "cards": [_card(chapter, panel, drawing) for panel, drawing in listings_last],
    }


def figure_cards(chapters: Sequence[Chapter]) -> list[dict[str, Any]]:
    return [_card(each, panel, drawing) for each in chapters for panel, drawing in each.drawings if drawing.figure]


def _card(chapter: Chapter, panel: Panel, drawing: Drawing | str) -> dict[str, Any]:
    scene = chapter.scene
    if isinstance(drawing, str):
        drawing = without_gestures(drawing) or NOT_FILLED
    else:
        notes = list(filter(None, map(without_gestures, drawing.notes)))
        drawing = replace(drawing, caption=without_gestures(drawing.caption), notes=notes)
        drawing = _listing(drawing, scene) if panel.grid else drawing
    painted = card(panel, drawing, live=False)
    if figure := painted["figure"]:
        painted["figure"] = {"data": [*map(_seen, figure["data"])], "layout": _still(figure["layout"])}
    return painted | {
        "key": panel.key,
        "width": panel.width,
        "long": panel.grid,
        "choices": choices(panel.options, scene) if isinstance(drawing, Drawing) else "",
        "file": chapter.file_name(panel),
        "subtitle": subtitle_of(drawing) if isinstance(drawing, Drawing) else "",
    }


def _listing(drawing: Drawing, scene: Scene) -> Drawing:
    """A per-sample grid as a plain table. As on screen, it lists the selection.

    A warning stands beside the id, where a phone shows it, and a risk is given only if the patient's report gives it.
    """
    if (rows := drawing.shown) is None:
        return drawing
    if scene.selected is not None:
        rows = rows[rows.iloc[:, 0].isin(scene.selected.index[scene.selected])]
    listed, rows, group = [*tumour.tumours(scene, [*rows.iloc[:, 0]])], rows.round(3), scene.label("ror_group")
    marks = (each.unreliable or "Needs a look" * bool(each.warnings) for each in listed)
    rows.isetitem(
        0, [f"{each.id} \N{WARNING SIGN} {mark}" if mark else each.id for each, mark in zip(listed, marks, strict=True)]
    )
    for score in rows.columns.intersection([scene.label("ror"), scene.label("ror_genomic")]):
        rows[score] = rows[score].where([each.get("is_primary") for each in listed])
    if group in rows:
        rows[group] = list(map(risk_group, listed))
    return replace(drawing, shown=rows, caption=WHO_HAS_A_GROUP * (group in rows))


def _seen(trace: dict[str, Any]) -> dict[str, Any]:
    """A trace without what only the live page's gestures read."""
    shown_by = f"{trace.get('hovertemplate')} {trace.get('texttemplate')}"
    return {key: value for key, value in trace.items() if key not in ("customdata", "meta") or key in shown_by}


def _still(layout: dict[str, Any]) -> dict[str, Any]:
    """A layout in which nothing can be selected or dragged."""
    shapes = [shape | {"name": ""} for shape in layout.get("shapes", ())]
    return layout | {"shapes": shapes, "dragmode": "zoom" if layout.get("dragmode") else False}


def _render(
    title: str, scene: Scene, chapters: list[Any], sharing: Sharing, notes: Sequence[str] = (), of_study: bool = False
) -> str:
    """Outside a study, the methods paragraph covers what the panels show."""
    dataset, cards = scene.dataset, to_json([each for chapter in chapters for each in chapter["cards"]]).decode()
    heading = {"title": title, "cohort": dataset.name, "scope": scope(scene), "saves": of_study}
    heading["warnings"] = list(filter(None, [dataset.outdated, *cohort_notes(scene, grave=True)]))
    heading["terms"] = [BCC_IN_FULL] * ("BCC" in cards) + [NOT_BY_IHC] * ("BCC-HER2-low" in cards)
    heading["notes"] = [*notes, *cohort_notes(scene, grave=False)]
    methods = methods_of(scene) if of_study else methods_text(dataset, shown=unescape(cards))
    content = {"heading": heading, "chapters": chapters, "cards": Markup(cards.replace("<", "\\u003c"))}
    return filled_in("report.html", dataset, sharing, methods, **content, **_embedded())


@cache
def _embedded() -> dict[str, Any]:
    """The scripts, the styles, and a policy that lets those scripts alone run and lets nothing be fetched."""
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    sources = (plotly, *(ASSETS / name for name in SCRIPTS), OWN_FILES / "report.js")
    scripts = [Markup(source.read_text("utf-8").replace("</script", "<\\/script")) for source in sources]
    sheets = [*(sheet for sheet in sorted(ASSETS.glob("*.css")) if sheet.name != "app.css"), OWN_FILES / "report.css"]
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests)
    policy = (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data: blob:; "
        "base-uri 'none'; form-action 'none'"
    )
    return {"scripts": scripts, "styles": styles_of(tuple(sheets)), "policy": policy}
