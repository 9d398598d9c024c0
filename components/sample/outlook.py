"""The risk-of-recurrence score and the admixture."""

import pandas as pd

from ...core.errors import Unavailable
from ...core.figures.base import COLOURS
from ...core.methods.admixture import PROPORTIONS
from ...core.methods.ror import CUT_OFFS, GROUPS
from ...core.vocabulary.sample_types import is_breast
from ...core.vocabulary.schemes import FAMILIES
from ..panel import Drawing
from .scale import Scale
from .tumour import Tumour, render, tumour_panel

NODES = ("no positive nodes", "1 to 3 positive nodes", "4 or more positive nodes")
ROR_SPAN = (0, 100)
WHO_HAS_A_GROUP = "A ROR group is given only for a reliable sample of early ER+/HER2- disease."


def _node_class(tumour: Tumour) -> int | None:
    """The row of CUT_OFFS."""
    if tumour.get("micrometastases") == "Yes" and not (tumour.get("positive_nodes") or 0) >= 4:
        return 0
    if (count := tumour.get("positive_nodes")) is not None and (count or tumour.get("node_group") in (None, "0")):
        return int(count >= 1) + int(count >= 4)
    return {"0": 0, "1-3": 1, "4+": 2}.get(tumour.get("node_group"))


def _outside_population(tumour: Tumour) -> str:
    """How the tumour differs from those for which the risk groups were made: by pathology, or else by RNA."""
    found = ["stage IV"] if "IV" in (tumour.get("stage"), tumour.get("clinical_stage")) else []
    for marker, status, name in (("er", "Negative", "ER-negative"), ("her2", "Positive", "HER2-positive")):
        pathology = tumour.get(marker)
        if pathology == status:
            found.append(name)
        elif pathology in (None, "Equivocal") and tumour.get(f"rna_{marker}") == status:
            found.append(f"{name} by RNA")
    return " and ".join(found)


def risk_group(tumour: Tumour) -> str | None:
    """Only where it applies."""
    applies = tumour.get("is_primary") and not (tumour.in_doubt or tumour.unreliable or _outside_population(tumour))
    return tumour.get("ror_group") if applies else None


def risk_score(tumour: Tumour) -> float:
    """With the tumour's size if that is known, and else from the genes alone."""
    if not tumour.get("is_primary"):
        where = f" (site: {site})" if (site := tumour.get("site")) else ""
        raise Unavailable(f"Not given: this is a metastasis or a recurrence{where}. The score is for primary tumours.")
    genomic = tumour.require("ror_genomic", "risk score")
    return genomic if tumour.get("ror") is None else tumour.get("ror")


def _basis(tumour: Tumour, nodes: int | None) -> str:
    if tumour.get("ror") is None:
        return f"From genes alone; a risk group needs size{' and nodes' if nodes is None else ''}"
    if tumour.get("ror_group") is None:
        return "A risk group needs the number of positive nodes"
    spread = "positive nodes" if nodes is None else NODES[nodes]
    if nodes == 0 and tumour.get("micrometastases"):
        spread = "micrometastases, which count as node-negative"
    return f"Tumour {'over' if tumour.get('is_large') else 'up to'} 20 mm, {spread}"


def draw_ror(tumour: Tumour) -> Drawing:
    score, group, nodes = risk_score(tumour), risk_group(tumour), _node_class(tumour)
    scale, notes = Scale(score, ROR_SPAN), []
    if group and nodes is not None:
        cuts = [cut for cut in CUT_OFFS[nodes] if cut > 0]
        scale = Scale(score, ROR_SPAN, cuts, GROUPS if cuts else ("High at any score",), group)
    if tumour.in_doubt:
        notes = ["The sample may not be a breast tumour, so the score may say nothing of the patient's risk."]
    elif outside := _outside_population(tumour):
        notes = [f"This tumour is {outside}. The risk groups were not made for such tumours."]
    if tumour.unreliable:
        notes.insert(0, f"No risk group is given. {tumour.unreliable}: the score may not hold for this patient.")
    if (site := tumour.get("site")) and not is_breast(site):
        notes.append(f"Its site is given as {site}. The score holds only for a primary tumour in the breast.")
    if group:
        notes += [f"{each.text}." for each in tumour.findings if (each.method, each.code) == ("ror", "approximate")]
    headline, *details = *([f"{group} group"] if group else []), f"Score {score:g} of 100", _basis(tumour, nodes)
    caption = (
        "A research score, not a percentage and not the clinical assay; higher is worse. It was established in early "
        "ER-positive, HER2-negative disease under endocrine therapy."
    )
    html = render("scale", scale, headline, ". ".join(details))
    return Drawing(
        caption, 1, tumour.table("ror_genomic", "ror", "ror_group").assign(ror_group=group), notes=notes, html=html
    )


def draw_admixture(tumour: Tumour) -> Drawing:
    """Luminal A and B are one bar, which would otherwise be a second answer to which of them the tumour is."""
    tumour.require("admixture_subtype", "resemblance to each subtype")
    shares = pd.Series({subtype: tumour.get(key) for subtype, key in PROPORTIONS.items()}).groupby(FAMILIES).sum()
    shades = {FAMILIES[subtype]: COLOURS[subtype] for subtype in reversed(PROPORTIONS)}
    parts = [(family, share, shades[family]) for family, share in shares.items()]
    caption = "How much the tumour's RNA resembles each family. These are not shares of cells; most tumours mix."
    if FAMILIES.get(tumour.get("pam50_4class")) not in (None, shares.idxmax()):
        caption += " The largest part differs from the subtype above, and does not overrule it."
    table = tumour.table(*PROPORTIONS.values(), "entropy", "admixture_genes")
    return Drawing(caption, 1, table, html=render("proportions", parts=sorted(parts, key=lambda part: -part[1])))


ROR = tumour_panel("ror", "Risk of recurrence (ROR)", draw_ror)
ADMIXTURE = tumour_panel("admixture", "Resemblance to each subtype", draw_admixture)
