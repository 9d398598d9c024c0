"""The measures of single-sample PAM50, ROR and the cohort-centred call."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from core.cohort import Cohort
from core.methods.centroids import FOUR_CLASSES, LARGE_TUMOUR_POINTS, pam50_genes
from core.methods.features import best_class
from core.methods.pam50 import CLOSE_CALL
from core.methods.pam50_cohort import ER_POSITIVE_RANGE, MIN_SAMPLES, median_centred_correlations
from core.methods.profile import HELPING_GENES, MIN_GENES, MIN_GENES_WITH_HELP
from core.methods.ror import is_large, risk_groups
from core.training import stability
from core.training.calibration import calibration_error
from core.training.labels import er_positive, ncn_labels
from core.training.measure import Estimate, Measure, bootstrap, share
from core.training.pam50 import platform_of, predict
from core.training.platforms import fit_profile_model
from core.training.references import FOLDS, References, subset, title

CROSS_VALIDATED = "cross-validated by patient"
Share = partial(Measure, percent=True)


def measures(references: References) -> list[Measure]:
    held_out = stability.cross_validated(lambda fold, cohort: predict(references, cohort, fold))
    known = {name: held_out(references.tumours(name)) for name in references.labelled}
    unseen = {
        name: predict(references, references.tumours(name), None, platform_of(name))
        for name in references.labelled
        if not name.startswith("tcga")
    }
    return [
        *_against_ncn(references, known),
        *_stability(references, lambda cohort: held_out(cohort)["pam50_4class"]),
        *_transfer(references, unseen),
        *_confidence(references, known, unseen),
        *_risk(references, known["tcga"], unseen),
        *_cohort_centring(references),
    ]


def _hits(references: References, results: dict[str, pd.DataFrame], column: str) -> pd.Series:
    return pd.concat({name: calls[column] == ncn_labels(references, name)[column] for name, calls in results.items()})


def _against_ncn(references: References, known: dict[str, pd.DataFrame]) -> list[Measure]:
    others = {name: calls for name, calls in known.items() if not name.startswith("tcga")}
    found = []
    for column, classes, floor, aim, outside in (
        ("pam50_4class", "four", 0.93, 0.95, "90% (Staaf 2022)"),
        ("pam50", "five", 0.89, 0.93, "85% (Staaf 2022)"),
    ):
        for where, results in (("TCGA", {"tcga": known["tcga"]}), ("the other cohorts together", others)):
            name, estimate = (
                f"Agreement with NCN in {classes} classes: {where}",
                share(_hits(references, results, column)),
            )
            how = f"Platform known, {CROSS_VALIDATED}"
            found.append(Share(name, how, estimate, floor=floor, aim=aim, outside=outside))
    published = references.tumours("tcga").clinical["pam50_published"]
    agree = (known["tcga"]["pam50_4class"] == published)[published.isin(FOUR_CLASSES)]
    how = f"Four classes, {CROSS_VALIDATED}; TCGA's calls hold more LumA than NCN's"
    return [*found, Share("Agreement with TCGA's published calls", how, share(agree), outside="62% (sspbc)")]


def _stability(references: References, call: stability.Call) -> list[Measure]:
    tcga = references.tumours("tcga")
    in_every_fold = set.intersection(*(set(fit_profile_model(references, fold, ()).genes) for fold in range(FOLDS)))
    companions = sorted(in_every_fold - set(pam50_genes()))
    alone = stability.same_in_any_company(tcga, lambda cohort: predict(references, cohort, None))
    how = f"TCGA, four classes, {CROSS_VALIDATED}"
    return [
        Share(
            "Same call from counts, RSEM and STAR (worst pair)",
            how,
            stability.same_across_pipelines(references, call),
            floor=0.92,
            aim=0.96,
        ),
        Share(
            "Same results alone, in a subset and in another order",
            "TCGA, every PAM50 and ROR column",
            alone,
            floor=1,
            outside="48-72% (median centring)",
        ),
        Share(
            "Same call with a random fifth of the genes missing",
            how,
            stability.same_with_genes_missing(tcga, call),
            floor=0.92,
            aim=0.96,
        ),
        Share(
            "Same call with a random fifth of a 50-gene panel missing",
            f"TCGA's STAR file, {CROSS_VALIDATED}",
            stability.same_with_genes_missing(references.tumours("tcga_star"), call),
            floor=0.92,
            aim=0.96,
        ),
        Share(f"Same call from only {MIN_GENES} of the 50 genes", how, _from_few_genes(tcga, call, MIN_GENES, [], 0)),
        Share(
            f"Same call from {MIN_GENES_WITH_HELP} of the 50 and {HELPING_GENES} other genes",
            how,
            _from_few_genes(tcga, call, MIN_GENES_WITH_HELP, companions, HELPING_GENES),
        ),
    ]


def _from_few_genes(cohort: Cohort, call: stability.Call, core: int, companions: list[str], helping: int) -> Estimate:
    random, calls = np.random.default_rng(0), []
    for rows in np.array_split(np.arange(len(cohort.samples)), 10):
        genes = [*random.permutation(pam50_genes())[:core], *random.permutation(companions)[:helping]]
        part = subset(cohort, rows)
        calls.append(call(replace(part, expression=part.genes(genes))))
    return share(pd.concat(calls) == call(cohort))


def _transfer(references: References, unseen: dict[str, pd.DataFrame]) -> list[Measure]:
    study = references.tumours("metabric").clinical
    discovery = (study["split"] == "discovery") & study["pam50_published"].isin(FOUR_CLASSES)
    agree = (unseen["metabric"]["pam50_4class"] == study["pam50_published"])[discovery]
    hits = _hits(references, unseen, "pam50_4class")
    return [
        Share(
            "METABRIC discovery against its published four classes",
            "METABRIC left out of training",
            share(agree),
            floor=0.76,
            aim=0.85,
        ),
        *(
            Share(
                f"Unseen platform, against NCN in four classes: {title(name)}",
                f"{' and '.join(map(title, platform_of(name)))} left out of training",
                share(hits[name]),
                floor=0.8 if name == "calgb9741" else None,
            )
            for name in unseen
        ),
    ]


def _confidence(
    references: References, known: dict[str, pd.DataFrame], unseen: dict[str, pd.DataFrame]
) -> list[Measure]:
    found = []
    for where, how, results in (
        ("known platforms", f"All cohorts, {CROSS_VALIDATED}", known),
        ("unseen platforms", "Each cohort but TCGA, left out of the model and of its calibration", unseen),
    ):
        confidence, hits = pd.concat(results)["pam50_confidence"], _hits(references, results, "pam50")
        found += [
            Measure(
                f"Calibration error of the confidence: {where}",
                how,
                calibration_error(confidence, hits),
                floor=0.05,
                aim=0.03,
                lower_is_better=True,
            ),
            Share(f"Calls flagged as close: {where}", how, share(confidence < CLOSE_CALL)),
            Share(
                f"Agreement with NCN of the five-class calls not flagged: {where}",
                how,
                share(hits[confidence >= CLOSE_CALL]),
            ),
        ]
    return found


def _risk(references: References, tcga: pd.DataFrame, unseen: dict[str, pd.DataFrame]) -> list[Measure]:
    study = references.tumours("tcga").clinical
    stated = study["pN"].str[:2].map({"N0": "0", "N1": "1-3", "N2": "4+", "N3": "4+"})
    clinical = pd.DataFrame({"pt": study["pT"], "positive_nodes": study["nodes_positive_he"], "node_group": stated})
    points = LARGE_TUMOUR_POINTS * is_large(clinical)
    ours, theirs = (
        risk_groups(table["ror_genomic"] + points, clinical) for table in (tcga, ncn_labels(references, "tcga"))
    )
    scores = pd.concat(unseen)["ror_genomic"]
    labels = pd.concat({name: ncn_labels(references, name)["ror_genomic"] for name in unseen})
    node_negative = pd.DataFrame({"node_group": "0"}, index=scores.index)
    left_out = "Each cohort but TCGA, left out of training"
    return [
        Share(
            "ROR risk group against NCN's",
            f"TCGA with its pT and nodes, {CROSS_VALIDATED}",
            share((ours == theirs)[theirs.notna()]),
            floor=0.88,
            aim=0.92,
            outside="84% (Staaf 2022)",
        ),
        Share(
            "ROR risk group against NCN's: unseen platforms",
            f"{left_out}; all scored as small and node-negative",
            share(risk_groups(scores, node_negative) == risk_groups(labels, node_negative)),
        ),
        Measure(
            "ROR against NCN's, mean gap in points: unseen platforms",
            left_out,
            bootstrap(np.mean, (scores - labels).abs()),
            lower_is_better=True,
        ),
    ]


def _cohort_centring(references: References) -> list[Measure]:
    """What the limits on the cohort-centred call protect against."""
    expression = references.tumours("tcga").genes(pam50_genes())
    positive, random = er_positive(references, "tcga"), np.random.default_rng(0)
    whole = best_class(median_centred_correlations(expression)[:, :4], FOUR_CLASSES)

    def kept(size: int, positive_share: float) -> Estimate:
        hits = []
        for _ in range(1000 // size):
            count = round(size * positive_share)
            rows = np.r_[
                random.permutation(np.flatnonzero(positive))[:count],
                random.permutation(np.flatnonzero(~positive))[: size - count],
            ]
            hits.append(
                best_class(median_centred_correlations(expression.iloc[rows])[:, :4], FOUR_CLASSES) == whole[rows]
            )
        return share(np.concatenate(hits))

    cohorts = [
        (10, positive.mean()),
        (MIN_SAMPLES, positive.mean()),
        *((200, part) for part in (0, *ER_POSITIVE_RANGE, 1)),
    ]
    how = "Four classes, in cohorts drawn from TCGA, against the call in all of TCGA"
    return [
        Share(f"Cohort-centred call kept among {size} tumours, {part:.0%} ER-positive", how, kept(size, part))
        for size, part in cohorts
    ]
