"""The user's own signatures: add one by pasting or from a file, see how much of each was measured, remove it."""

import base64
from collections.abc import Mapping
from typing import Any

import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component
from markupsafe import Markup

from ...core.errors import InputError
from ...core.ingest.genes import genes
from ...core.signatures import ADDED_HERE, LEAST_SHARE, score_signatures
from ...core.views.drafts import LONGEST_NAME
from ...core.views.scene import Scene
from ...core.views.variables import MOST_SETS
from ...core.vocabulary.gene_names import Resolved, approved_symbol
from ...core.vocabulary.signature_text import Weights, read_signature_file, read_weights
from ..card import templates
from ..commands import Reply, command, does
from ..current import library, scene_of
from ..panel import Drawing, Panel
from .families import SIGNATURE

UNNAMED = "My signature"
EXAMPLES = "ESR1 PGR -KRT5\nor a weight after each gene, as pasted from two columns of a spreadsheet"


def form(scene: Scene) -> Component:
    """assets/signatures.js sends it. Nothing is cleared until the signature has been saved."""
    hint = "A GMT file, or a table of genes."
    return html.Div(
        [
            html.Label(["Name", dcc.Input(id="signature-name", placeholder=UNNAMED, maxLength=LONGEST_NAME, value="")]),
            html.Label(["Genes", dcc.Textarea(id="signature-genes", placeholder=EXAMPLES, rows=2, value="")]),
            html.Button("Add", className="button primary", **does("addSignature")),
            html.Button("From a file…", className="button", title=hint, **does("chooseSignatures")),
        ],
        className="controls signature-form",
    )


def draw(scene: Scene) -> Drawing:
    dataset = scene.dataset
    scored = score_signatures(dataset.cohort.expression, dataset.signatures)
    rows = [
        {"name": name, "column": column.name, "scored": each, "usable": scene.has(column.name)}
        for (name, each), column in zip(scored.items(), dataset.signature_columns, strict=True)
    ]
    table = pd.DataFrame(
        [
            (name, gene, weight, scored[name].found.symbols.get(gene))
            for name in scored
            for gene, weight in scored[name].weights.items()
        ],
        columns=["signature", "gene", "weight", "measured_as"],
    )
    caption = (
        "A signature's score is the weighted mean of its genes' log2 expression; a minus sign counts a gene against "
        f"it. It needs {LEAST_SHARE:.0%} of the weight. It joins the sample table of all your cohorts, so it can "
        "colour, filter, group and enter any model. Outcomes tests it in each of them."
    )
    listing = templates.get_template("signatures.html").render(rows=rows[::-1])
    return Drawing(caption, len(scene.table), table, html=Markup(listing), subtitle="Genes and weights")


@command("add-signature")
def add(given: dict[str, str], view: dict[str, Any]) -> Reply:
    kept = library().signatures()
    spare = (f"{UNNAMED} {number}" if number > 1 else UNNAMED for number in range(1, len(kept) + 2))
    name = " ".join(given["name"].split())[:LONGEST_NAME] or next(name for name in spare if name not in kept)
    emptied = {"signature-name": {"value": ""}, "signature-genes": {"value": ""}}
    return _save({name: read_weights(given["genes"], name)}, view, emptied)


@command("add-signature-file")
def add_file(given: dict[str, str], view: dict[str, Any]) -> Reply:
    found = read_signature_file(base64.b64decode(given["content"]), given["name"])
    if len(found) > MOST_SETS:
        raise InputError(
            f"{given['name']} holds {len(found):,} sets, and at most {MOST_SETS} can become columns. "
            "To test them all, choose it under Differential expression, as Your gene sets."
        )
    return _save(found, view, {})


@command("remove-signatures")
def remove(names: list[str], view: dict[str, Any]) -> Reply:
    removed = {name: weights for name, weights in library().signatures().items() if name in names}
    for name in removed:
        library().delete_signature(name)
    return Reply(f"Removed {_counted(removed)} from all your cohorts.", ("restore-signatures", removed))


@command("restore-signatures")
def restore(removed: dict[str, Weights], view: dict[str, Any]) -> None:
    library().save_signatures(
        {name: weights for name, weights in removed.items() if name not in library().signatures()}
    )


def _save(found: Mapping[str, Weights], view: dict[str, Any], props: dict[str, Any]) -> Reply:
    kept, expression = library().signatures(), scene_of(view).dataset.cohort.expression
    if taken := [name for name, weights in found.items() if kept.get(name, weights) != weights]:
        raise InputError(f"You already have a signature named '{taken[0]}'. Choose another name, or remove that one.")
    names = [gene for weights in found.values() for gene in weights]
    if not any(name in expression or approved_symbol(name).upper() in genes().approved for name in names):
        raise InputError(f"None of these is a gene. {Resolved({}, names).notes[0]}")
    new = {name: weights for name, weights in found.items() if name not in kept}
    library().change_setting(view["cohort"], ADDED_HERE, lambda added: sorted({*(added or ()), *found}))
    if not new:
        return Reply(f"You already have {_counted(found)}.", props=props)
    library().save_signatures(new)
    options = {key: value for key, value in view.get("options", {}).items() if key != SIGNATURE.key}
    message = f"Added {_counted(new)}: now a column in every menu of all your cohorts."
    if len(new) == 1:
        (scored,) = score_signatures(expression, new).values()
        message += f" It has {scored.balance}."
    return Reply(message, ("remove-signatures", list(new)), props, {"options": options})


def _counted(signatures: Mapping[str, Weights]) -> str:
    return next(iter(signatures)) if len(signatures) == 1 else f"{len(signatures):,} signatures"


LIBRARY = Panel(
    "own", "Your signatures", draw, width=12, height=0, widget=form, when=lambda scene: scene.live, filtered=False
)
