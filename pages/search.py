"""The search box of the header. It finds a gene, a sample or patient, a variable or an analysis.

What is typed goes in the body of a request, and what is chosen goes into the View, so no id enters an address or a log.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from ..components.commands import Reply, command
from ..components.current import scene_of
from ..components.options import Gene
from ..components.outcomes.survival.marker import IN_SUBGROUPS, SUBGROUPS
from ..components.panel import Page, Panel, Section
from ..components.sharing.descriptions import title_of
from ..core.ingest.genes import genes as known_genes
from ..core.views.menus import Heading, heading_of, matching, matching_classes
from ..core.views.scene import SELECTION, Scene
from ..core.views.view import Condition
from ..core.views.wording import sentences
from ..core.vocabulary.barcodes import tcga_patient
from ..core.vocabulary.fields import CLINICAL_COLUMNS
from ..core.vocabulary.gene_names import approved_symbol, resolve, search, split_names
from .addresses import CHOSEN_SAMPLE
from .catalogue import PAGES

MOST = 8  # of each kind
LEAST_KNOWN = 0.7  # words are a list of genes if more than this share are genes; our choice
TREATMENTS = {"chemo": "chemotherapy", "endocrine": "endocrine hormone tamoxifen", "arm": "arms"}  # words for each
# Words of a title, with what else people call that.
ALSO_CALLED = {
    "Kaplan-Meier": "KM plot survival curve log-rank prognosis",
    "Cox": "hazard ratio HR forest plot regression adjusted multivariate univariate survival",
    "logistic": "odds ratio OR regression pCR forest plot multivariate univariate",
    "Response rates": "pCR pathological complete neoadjuvant",
    "ROC": "AUC",
    "Volcano": "DEG differentially expressed genes limma fold change",
    "Enriched gene sets": "GSEA pathway enrichment analysis",
    "subgroups": " ".join(["interaction treatment therapy benefit predictive differ", *TREATMENTS.values()]),
    "Oncoprint": "mutual exclusivity co-occurrence mutations copy number amplification CNA waterfall",
    "UMAP": "PCA t-SNE tSNE embedding clusters map",
    "Cross-tab": "contingency confusion table chi-squared",
    "strongest": "screen many all genes signatures that predict pCR response survival in each arm",
    "Table 1": "baseline characteristics demographics",
    "Cumulative incidence": "competing risks",
    "Heatmap": "heat map clustering",
    "by group": "box plot boxplot violin",
    "Switching": "paired matched before after",
    "each cohort": "meta-analysis validation forest plot",
}
# What can be done with a variable: the words, the page and section, the option that takes it, and other words for it.
USES = (
    ("Survival by {}", "outcomes", "curves", "survival_by", "KM Kaplan curves prognosis outcome"),
    ("Cox model of {}, adjusted", "outcomes", "cox", "survival_by", "hazard regression survival"),
    ("Response by {}", "outcomes", "response", "survival_by", "pCR odds outcome"),
    ("{} on the map", "explore", "overview", "colour", "UMAP colour"),
    ("Table 1 by {}", "summary", "overview", "table_by", "characteristics"),
)


@dataclass(frozen=True)
class Found:
    """For assets/search.js. One without a `path` only says something."""

    title: str
    detail: str
    path: str = ""
    panel: str = ""  # to scroll to
    options: dict[str, Any] = field(default_factory=dict)
    unfilters: bool = False  # the filters hide it
    filter: dict[str, Any] | None = None  # a Condition to add to the filters
    command: tuple[str, Any] | None = None  # to send first


def layout() -> Component:
    box = dcc.Input(id="search", type="search", placeholder="Gene, sample, analysis…", autoComplete="off")
    results = html.Ul(id="search-results", role="listbox", title="What was found", hidden=True)
    return html.Div(
        [html.Label("Search", htmlFor="search", className="unseen"), box, results],
        role="search",
        className="search-box",
    )


@command("search")
def answer(typed: Any, view: dict[str, Any]) -> Reply:
    return Reply(data=[asdict(each) for each in find(scene_of(view), str(typed))])


def find(scene: Scene, typed: str) -> list[Found]:
    """The likeliest first: what has exactly that name, then filters, analyses, variables, samples and genes."""
    typed = " ".join(typed.split())
    if not _words(typed):
        return []
    measured = scene.dataset.cohort.expression.columns
    symbols = search(typed, measured, MOST)
    genes = [_gene(scene, gene, label) for gene, label in symbols.items()]
    kinds = _filters(scene, typed), _analyses(scene, _words(typed)), _variables(scene, typed), _samples(scene, typed)
    found = [*_gene_list(scene, typed), *(each for kind in kinds for each in islice(kind, MOST)), *genes]
    found.sort(
        key=lambda each: each.title.upper() not in (typed.upper(), f"{approved_symbol(typed)} ({typed})".upper())
    )
    symbol = approved_symbol(typed)
    if symbol.upper() in known_genes().approved and not resolve([typed], measured).genes:
        altered = [place + 1 for place, each in enumerate(found) if f" {symbol} " in each.title]
        detail = "It is not in the expression file." + " Its alterations are listed above." * bool(altered)
        place = max(altered, default=0) if symbol.upper() == typed.upper() else len(found)  # an alias may be a word
        found.insert(place, Found(f"{symbol} was not measured", detail))
    return found or [Found("Nothing found", "Try a gene, a sample's id, a clinical column or an analysis.")]


def _path(scene: Scene, page: Page, section: Section) -> str:
    return f"/cohort/{scene.dataset.id}/{page.key}/{section.key}"


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _holds(text: str, words: Sequence[str]) -> bool:
    """Whether each of `words` begins a word of the text, or is its plural."""
    own = _words(text)
    return all(any(each.startswith(word) or f"{each}s" == word for each in own) for word in words)


def _filters(scene: Scene, typed: str) -> Iterator[Found]:
    """For a class that is named, such as "luminal" or "grade 3". She stays where she is."""
    page = PAGES[scene.view.page]
    for one in matching_classes(scene, typed).values():
        if any(_holds(f"{one.name} {one.also}", [word]) for word in _words(typed)):
            only = Condition(column=one.column, values=one.values).model_dump()
            path = _path(scene, page, page.section(scene.view.section))
            yield Found(f"Only {scene.label(one.column)}: {one.name}", "Filter", path, filter=only)


def _gene_list(scene: Scene, typed: str) -> Iterator[Found]:
    """For two or more genes that were pasted."""
    names, genes = split_names(typed), PAGES["genes"]
    known = [name for name in names if approved_symbol(name.lstrip("-")).upper() in known_genes().approved]
    if len(known) < 2 or len(known) <= LEAST_KNOWN * len(names):
        return
    found = resolve((name.lstrip("-") for name in names), scene.dataset.cohort.expression.columns)
    detail, listed = sentences(f"{len(found.genes)} of {len(names)} are measured.", *found.notes), " ".join(found.genes)
    if not found.genes:
        yield Found("None of these genes was measured", detail)
        return
    scores, signature = _path(scene, genes, genes.section("scores")), ("add-signature", {"name": "", "genes": typed})
    yield Found(
        "Score these genes as a signature", detail, scores, options={"scores_of": "signature"}, command=signature
    )
    for title, page, key, options in (
        (
            "These genes by group",
            genes,
            "scores",
            {"scores_of": "gene", "portrait_genes": listed, "portrait_gene": found.genes[0]},
        ),
        ("Heatmap of these genes", genes, "heatmap", {"heatmap_pasted": listed}),
        ("Each against the outcome", PAGES["outcomes"], "screen", {"screen_of": "listed", "screen_genes": listed}),
    ):
        if not page.section(key).lack(scene):
            yield Found(
                title, title_of(page, page.section(key)), _path(scene, page, page.section(key)), options=options
            )


def _analyses(scene: Scene, words: Sequence[str]) -> Iterator[Found]:
    """Sections by their titles, then panels by theirs and by their other names. Those that can be filled lead."""
    parts = [(page, part) for page in PAGES.values() for part in page.parts]
    parts.sort(key=lambda each: (each[1] not in each[0].sections, len(each[0].sections) == 1))  # the main ones first
    matches: list[tuple[Page, Section, Panel | None]] = [
        (page, part, None) for page, part in parts if _holds(title_of(page, part), words)
    ]
    for page, part in parts:
        for panel in part.panels:
            others = (names for title, names in ALSO_CALLED.items() if title.lower() in panel.title.lower())
            matches += [(page, part, panel)] if _holds(" ".join([panel.title, *others]), words) else []
    found = []
    for page, part, panel in matches[: 2 * MOST]:
        title, place = (panel.title, title_of(page, part)) if panel else (title_of(page, part), "")
        lack = part.lack(scene)
        one = Found(title, lack) if lack else Found(title, place, _path(scene, page, part), panel.key if panel else "")
        found.append(_by_treatment(scene, one, words) if one.panel == IN_SUBGROUPS.key else one)
    yield from sorted(found, key=lambda each: not each.path)


def _by_treatment(scene: Scene, found: Found, words: Sequence[str]) -> Found:
    """A treatment that the words name makes the subgroups."""
    key = next((key for key, names in TREATMENTS.items() if any(_holds(names, [word]) for word in words)), None)
    if key is None:
        return found
    name = CLINICAL_COLUMNS[key].label.lower()
    if not scene.has(key):
        return replace(found, detail=f"This cohort has no column for {name}. Choose other subgroups there.")
    return replace(found, title=f"{found.title}, by {name}", options={SUBGROUPS.key: [key]})


def _variables(scene: Scene, typed: str) -> Iterator[Found]:
    """Every use of the best match, and one of each of the others. "Survival by pCR" names the use too."""
    use, *after = re.split(r" (?:by|of|for) ", typed, maxsplit=1)
    asked = [each for each in USES if after and any(_holds(f"{each[0]} {each[4]}", [word]) for word in _words(use))]
    typed = after[0] if asked else typed
    matches = {
        key: label
        for key, label in matching(scene, "any", typed).items()
        if key != SELECTION and heading_of(scene, key) not in (Heading.FOLLOW_UP, None if asked else Heading.GENES)
    }
    best_first = sorted(matches, key=lambda key: (not _holds(matches[key], _words(typed)), len(matches[key])))
    uses = [
        (words, _path(scene, PAGES[page], section), option)
        for words, page, key, option, _ in (asked or USES if matches else ())
        if not (section := PAGES[page].section(key)).lack(scene)
    ]
    for place, key in enumerate(best_first):
        for words, path, option in uses[: 1 if place else None]:
            yield Found(words.format(matches[key]), "Variable", path, options={option: key})


def _samples(scene: Scene, typed: str) -> Iterator[Found]:
    table, page = scene.dataset.table, PAGES["sample"]
    patients = table["patient"].fillna("") if "patient" in table else table.index.map(lambda id: tcga_patient(id) or "")
    wanted = typed.lower()
    matches = [
        (sample, str(patient))
        for sample, patient in zip(table.index, patients, strict=True)
        if wanted in sample.lower() or wanted in str(patient).lower()
    ]
    for sample, patient in sorted(matches, key=lambda match: wanted not in map(str.lower, match)):
        detail = f"Sample of patient {patient}" if patient else "Sample"
        hidden = sample not in scene.everyone.table.index
        yield Found(sample, detail, _path(scene, page, page.section("tumour")), "", {CHOSEN_SAMPLE: sample}, hidden)


def _gene(scene: Scene, gene: str, label: str) -> Found:
    """In the first section of Genes that has a menu of one gene."""
    page = PAGES["genes"]
    part, key = next(
        (part, key)
        for part in page.parts
        for key, option in part.all_options().items()
        if isinstance(option, Gene) and not option.multi
    )
    return Found(
        label,
        "Gene: its level by subtype, and survival or response by its level",
        _path(scene, page, part),
        options={key: gene},
    )
