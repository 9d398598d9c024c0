"""What the cohort got: its subtypes under one scheme, and the samples that need a look."""

from functools import partial
from typing import Any

import pandas as pd

from ...core.analysis.groups.patients import independent, normal_tissue
from ...core.analysis.samples.percentiles import ranges_of
from ...core.analysis.summary.shares import subtype_shares
from ...core.export.provenance import RELATIVE, TRAINED_ON, missing_genes
from ...core.figures.base import colours
from ...core.figures.shares import share_bars
from ...core.findings import Severity, needing_a_look
from ...core.views.once import once_per_scene
from ...core.views.scene import Scene, these
from ...core.vocabulary.schemes import displayed
from ..card import templates
from ..commands import sends
from ..grouping import class_colours
from ..outcomes.survival.choices import sentences
from ..panel import Drawing, Panel
from ..sample.tumour import shown_findings
from ..samples import puts_in_doubt

parts: Any = templates.get_template("summary.html").module

NAMES = {"bcc": "BCC", "pam50": "PAM50", "pam50_cohort": "Cohort-centred PAM50"}
WHY = {
    "bcc": "{follows} BCC, the Breast Cancer Classifier, which calls each tumour {how}. Its BCC-HER2-low is a "
    "molecular subtype, not the IHC class. Its BCC-LumB "
    "is far broader than the LumB of PAM50, the scheme to compare with most published studies.",
    "pam50": "{follows} PAM50, the scheme of most published studies, called for each tumour {how}. "
    "BCC, the Breast Cancer Classifier, adds a subtype and draws the line between its luminal classes elsewhere.",
    "pam50_cohort": "{follows} PAM50 as first published, which centres each gene on this cohort's median. "
    "That suits only an unselected cohort, with the usual mix of subtypes.",
}
REASONS = {
    "close-call": "Close call",
    "low-esr1": "Luminal with low ESR1",
    "atypical": "Atypical profile",
    "not-breast": "Not like breast",
    "normal-tissue": "Like normal breast",
    "too-little-tumour": "Too little tumour",
    "host-tissue": "Another organ around it",
    "her2-conflict": "HER2 in conflict",
    "pathology-conflict": "RNA against pathology",
    "possible-swap": "Possibly swapped",
    "labelled-normal": "Labelled normal",
    "schemes-differ": "BCC against PAM50",
    "near-normal": "Luminal or Normal-like",
    "her2-discordant": "IHC against ISH",
}
VERDICTS = {Severity.REFUSED: "No subtype", Severity.DOUBT: "In doubt", Severity.WARNING: "Call stands, with a warning"}
MOST_LISTED = 100
REFERENCE_STUDY = "TCGA-BRCA"  # its own tumours are not compared with it


def calls(scene: Scene, scheme: str = "") -> pd.Series:
    """The scheme's subtypes, one tumour per patient. If every patient's tumours disagree, they all count."""
    every = scene.groups(scheme or scene.scheme).dropna()
    return one_each if len(one_each := independent(scene.table, every)) else every


def _is_reference(findings: pd.DataFrame) -> bool:
    """Whether these tumours are from the reference study. The finding says so even when their ids are hidden."""
    return any(REFERENCE_STUDY in text for text in findings.loc[findings["code"] == TRAINED_ON, "text"])


def draw_shares(scene: Scene, other: bool = False) -> Drawing:
    """By the cohort's scheme, or by the other."""
    key = next(key for key in scene.schemes if key != scene.scheme) if other else scene.scheme
    own = calls(scene, key)
    known = ranges_of(scene.dataset).map_calls
    reference = displayed(pd.Series(known.get(key) or known["pam50"]), key).value_counts()
    classes = [name for name in scene.levels(key) if name in reference or name in own.cat.categories]
    shares = subtype_shares(own.cat.set_categories(classes))
    source = f"TCGA (n = {reference.sum():,})"
    intervals = [f"{row.share:.1%} ({100 * row.lower_95:.1f}–{row.upper_95:.1%})" for row in shares.itertuples()]
    shown = pd.DataFrame(
        {"Subtype": classes, "Tumours": shares["tumours"].map("{:,}".format), "Share (95% CI)": intervals}
    )
    compared = not _is_reference(scene.dataset.findings)
    if compared:
        shares["reference_share"] = reference.reindex(classes, fill_value=0) / reference.sum()
        shown[source] = shares["reference_share"].map("{:.1%}".format)
    buttons = {
        NAMES[each]: sends("scheme", each) | {"aria-pressed": str(each == key).lower()}
        for each in scene.schemes
        if scene.live and len(scene.schemes) > 1 and key == scene.scheme
    }
    uncalled = int(scene.values(key).isna().sum())
    repeated = len(scene.table) - uncalled - len(own)
    subtitle = sentences(
        f"{scene.label(key)}.",
        "Whiskers are 95% Wilson intervals.",
        "A cohort that was chosen by receptor or by risk will differ from TCGA." if compared else "",
        f"Each patient counts once, by her baseline tumour: {repeated:,} further samples are left out."
        if repeated
        else "",
        f"Without a call: {uncalled:,}." if uncalled else "",
    )
    relative = (scene.dataset.findings["code"] == RELATIVE).any()
    why = WHY[key].format(
        follows="Here is" if key != scene.scheme else "Every page follows" if scene.live else "These results follow",
        how="relative to its cohort (the values came centred)" if relative else "on its own",
    )
    shades = colours(classes) | colours(scene.levels(key)) | class_colours(scene, own)
    figure = share_bars(shares, shades, scene.conditions(own), source)
    caption, table = (
        f"{subtitle} Click a bar to select its subtype.",
        shares.reset_index().assign(scheme=scene.label(key)),
    )
    html, notes = parts.scheme(why, buttons), missing_genes(scene.dataset, key)
    return Drawing(caption, len(own), table, figure, shown=shown, notes=notes, html=html, subtitle=subtitle)


@once_per_scene
def flagged(scene: Scene) -> pd.DataFrame:
    """What a tumour's report warns of, but for doubts of another scheme's call. Normal tissue needs no look."""
    table = scene.everyone.table
    found = needing_a_look(shown_findings(scene, table.index))
    doubts = found[found["severity"] == Severity.DOUBT]
    found = found.drop([each.Index for each in doubts.itertuples() if not puts_in_doubt(each, scene.scheme)])
    return found[found["sample"].isin(table.index[~normal_tissue(table)])]


def draw_flagged(scene: Scene) -> Drawing:
    found, total = flagged(scene), len(scene.everyone.table)
    subtypes = scene.all_values(scene.scheme) if scene.has(scene.scheme) else pd.Series(dtype=object)
    table = found.assign(subtype=found["sample"].map(subtypes))[["sample", "subtype", "severity", "code", "text"]]
    if found.empty:
        whom = "any of these samples" if total > 1 else "this sample"
        return Drawing(f"No check has anything to say against {whom}.", total, table)
    listing = table.groupby("sample", sort=False).agg({"subtype": "first", "severity": "first", "text": "; ".join})
    shown = listing.assign(severity=listing["severity"].map(VERDICTS)).reset_index().head(MOST_LISTED)
    shown.columns = pd.Index(["Sample", "Call", "Verdict", "Why"])
    kinds = []
    for severity, gravest in listing.groupby("severity", sort=False):
        own = found[found["sample"].isin(gravest.index) & (found["severity"] == severity)]
        by_code = sorted(own.groupby("code")["sample"].unique().items(), key=lambda each: -len(each[1]))
        reasons = [
            these(samples, REASONS.get(code) or code.replace("-", " ").capitalize()) for code, samples in by_code
        ]
        kinds.append((VERDICTS[severity], len(gravest), reasons))
    caption = sentences(
        f"Each of these {len(listing):,} samples counts once, under its gravest finding, and may have several reasons.",
        "A close call lies near the line between two subtypes, as some tumours of every cohort do.",
        f"The gravest {MOST_LISTED} are listed. The CSV has all." if len(listing) > MOST_LISTED else "",
        "Click a reason to select its samples.",
    )
    return Drawing(caption, total, table, shown=shown, html=parts.reasons(kinds, scene.live))


SHARES = Panel("shares", "Subtypes", draw_shares, height=226)
OTHER_SHARES = Panel(
    "other-shares",
    "Subtypes by the other scheme",
    partial(draw_shares, other=True),
    height=226,
    when=lambda scene: len(scene.schemes) > 1,
)
FLAGGED = Panel("flagged", "Samples that need a look", draw_flagged, width=12)
