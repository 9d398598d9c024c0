"""The measures of single-sample PAM50."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..methods.pam50 import CLOSE_CALL
from ..profile.centroids import pam50_genes
from ..profile.normal_tissue import HELPING_GENES, LITTLE_NORMAL, MIN_GENES, MIN_GENES_WITH_HELP
from ..training.cohorts import (
    CALGB,
    DUKE,
    EXPO,
    METABRIC,
    PIPELINES,
    SCANB,
    TCGA,
    TCGA_STAR,
    by_platform,
    described,
    platform_of,
    title,
)
from ..training.labels import er_positive, ncn_labels
from ..training.pam50 import with_published_border
from ..training.references import FOLDS, References, subset
from ..training.unmixing import fit_profile_model
from . import stability
from .calibration import calibration
from .held_out import predict, with_platform_known, with_platform_unseen
from .measure import Estimate, Measure, Report, bootstrap, percentage, share
from .simple_methods import (
    MEDIAN_CENTRING,
    against_published,
    beside,
    by_median_centring,
    by_staafs_rules,
    simple_calls,
)

CROSS_VALIDATED = "cross-validated by patient"
SURE = 0.9
CLEAN = f"normal_share under {LITTLE_NORMAL}"


def validate(references: References) -> list[Measure]:
    held_out = stability.cross_validated(lambda fold, cohort: predict(references, cohort, fold))
    known, unseen = with_platform_known(references), with_platform_unseen(references)
    return [
        *_against_ncn(references, known),
        *_stability(references, lambda cohort: held_out(cohort)["pam50_4class"]),
        *_transfer(references, unseen),
        *_new_sources(references),
        *_confidence(references, known, unseen),
        *_second_opinion(references, unseen),
    ]


def _clean(results: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The specimens with little normal tissue: only there is NCN's label the tumour's."""
    together = pd.concat(results)
    return together[together["normal_share"] < LITTLE_NORMAL]


def _hits(references: References, results: dict[str, pd.DataFrame], column: str) -> pd.Series:
    labels = pd.concat({name: ncn_labels(references, name)[column] for name in results})
    return pd.concat(results)[column] == labels


def _clean_hits(references: References, results: dict[str, pd.DataFrame], column: str) -> pd.Series:
    return _hits(references, results, column)[_clean(results).index]


def _against_ncn(references: References, known: dict[str, pd.DataFrame]) -> list[Measure]:
    others = {name: calls for name, calls in known.items() if name not in PIPELINES}
    found, how = [], f"Platform known, {CROSS_VALIDATED}"
    for column, classes, floor, aim, outside in (
        ("pam50_4class", "four", 0.93, 0.95, "90% (Staaf 2022)"),
        ("pam50", "five", 0.89, 0.93, "85% (Staaf 2022)"),
    ):
        for where, results in (("TCGA", {TCGA: known[TCGA]}), ("the other cohorts together", others)):
            name, hits = f"Agreement with NCN in {classes} classes: {where}", _hits(references, results, column)
            clean = share(hits[_clean(results).index])
            found.append(
                percentage(name, f"{how}; {CLEAN}", clean, floor=floor, aim=aim, outside=outside, column=where)
            )
            name = f"Agreement with NCN in {classes} classes, whatever the normal_share: {where}"
            found.append(percentage(name, f"{how}. NCN reads the normal tissue too", hits, column=where))
    tcga = references.tumours(TCGA)
    rules = by_staafs_rules(references).filter(["sspbc_4class"]).rename(columns={"sspbc_4class": "Staaf's rules"})
    published = against_published(
        "Agreement with TCGA's published calls",
        f"Four classes, {CROSS_VALIDATED}; TCGA's calls hold more LumA than NCN's",
        tcga.clinical["pam50_published"],
        known[TCGA]["pam50_4class"],
        simple_calls(references, tcga).join(rules),
    )
    return [*found, published]


def _stability(references: References, call: stability.Call) -> list[Measure]:
    tcga = references.tumours(TCGA)
    in_every_fold = set.intersection(*(set(fit_profile_model(references, fold, ()).genes) for fold in range(FOLDS)))
    companions = sorted(in_every_fold - set(pam50_genes()))
    alone = stability.same_in_any_company(tcga, lambda cohort: predict(references, cohort, None))
    how = f"TCGA, four classes, {CROSS_VALIDATED}"
    positive = subset(tcga, er_positive(references, TCGA))
    ours, simple = (share(each(positive) == each(tcga)[positive.samples]) for each in (call, by_median_centring))
    return [
        beside(
            percentage("Same call when only the ER-positive tumours are given", how, ours), {MEDIAN_CENTRING: simple}
        ),
        percentage(
            "Same call from counts, RSEM and STAR (worst pair)",
            how,
            stability.same_across_pipelines(references, call),
            floor=0.97,
            aim=0.99,
        ),
        percentage(
            "Same results alone, in a subset and in another order", "TCGA, every PAM50 and ROR column", alone, floor=1
        ),
        percentage(
            "Same call with a random fifth of the genes missing",
            how,
            stability.same_with_genes_missing(tcga, call),
            floor=0.92,
            aim=0.96,
        ),
        percentage(
            "Same call with a random fifth of a 50-gene panel missing",
            f"TCGA's STAR file, {CROSS_VALIDATED}",
            stability.same_with_genes_missing(references.tumours(TCGA_STAR), call),
            floor=0.92,
            aim=0.96,
        ),
        percentage(
            f"Same call from only {MIN_GENES} of the 50 genes", how, _from_few_genes(tcga, call, MIN_GENES, [], 0)
        ),
        percentage(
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


def _transfer(references: References, unseen: dict[str, pd.DataFrame]) -> Iterator[Measure]:
    def published(cohort: str, name: str, rows: pd.Series | slice = slice(None)) -> Measure:
        tumours, how = references.tumours(cohort), f"{title(cohort)} left out of training; every tumour"
        calls, simple = tumours.clinical[described(cohort).published], simple_calls(references, tumours, (cohort,))
        return against_published(name, how, calls[rows], unseen[cohort]["pam50_4class"], simple)

    discovery = references.tumours(METABRIC).clinical["split"] == "discovery"
    metabric = published(METABRIC, "METABRIC discovery against its published four classes", discovery)
    yield replace(metabric, floor=0.88, aim=0.91, headline="PAM50 in METABRIC's discovery set (Illumina)")
    scanb = published(SCANB, "SCAN-B against its published four classes")
    yield replace(scanb, headline="PAM50 in SCAN-B (RNA-seq)")
    hits, how = _clean_hits(references, unseen, "pam50_4class"), f"Its whole platform left out of training; {CLEAN}"
    for name in unseen:
        text = f"Unseen platform, against NCN in four classes: {title(name)}"
        yield percentage(text, how, hits[name], floor=0.8 if name == CALGB else None)


def _new_sources(references: References) -> list[Measure]:
    """Between a known platform and an unseen one: another pipeline, and another laboratory."""
    held_out = stability.cross_validated(lambda fold, cohort: predict(references, cohort, fold, PIPELINES[1:]))
    arrays = {name: predict(references, references.tumours(name), None, (name,)) for name in platform_of(EXPO)}
    return [
        percentage(
            "Same call from counts, RSEM and STAR (worst pair), with two pipelines unseen",
            f"Four classes, {CROSS_VALIDATED}; the RSEM and STAR files left out of training",
            stability.same_across_pipelines(references, lambda cohort: held_out(cohort)["pam50_4class"]),
        ),
        percentage(
            "Another laboratory on a known platform, against NCN in four classes",
            f"Each U133 cohort left out of training, with the other two in it; {CLEAN}",
            _clean_hits(references, arrays, "pam50_4class"),
        ),
    ]


def _confidence(
    references: References, known: dict[str, pd.DataFrame], unseen: dict[str, pd.DataFrame]
) -> list[Measure]:
    found = []
    how = f"Known platforms are {CROSS_VALIDATED}; unseen ones are left out of the model and its calibration; {CLEAN}"
    for where, results in (("known platforms", known), ("unseen platforms", unseen)):
        confidence, hits = _clean(results)["pam50_confidence"], _clean_hits(references, results, "pam50")
        found += [
            calibration(f"Calibration error of the confidence: {where}", how, confidence, hits, column=where),
            percentage(f"Calls flagged as close: {where}", how, confidence < CLOSE_CALL, column=where),
            percentage(
                f"Agreement with NCN of the five-class calls not flagged: {where}",
                how,
                hits[confidence >= CLOSE_CALL],
                column=where,
            ),
        ]
    return [*found, *_by_platform(references, unseen), _against_other_borders(references, known), *_duke(known, unseen)]


def _by_platform(references: References, unseen: dict[str, pd.DataFrame]) -> Iterator[Measure]:
    for platform, names in by_platform(unseen).items():
        results = {name: unseen[name] for name in names}
        confidence, hits = _clean(results)["pam50_confidence"], _clean_hits(references, results, "pam50")
        how = (
            f"Left out of the model and its calibration, whose terms were chosen with these figures in view; "
            f"{CLEAN}. Mean confidence {confidence.mean():.2f}, "
            f"agreement with NCN {hits.mean():.2f}"
        )
        yield calibration(f"Calibration error on an unseen platform: {platform}", how, confidence, hits)
    for platform, names in by_platform(unseen).items():
        results = {name: unseen[name] for name in names}
        sure = pd.concat(results)["pam50_4class_confidence"] >= SURE
        name = f"Four-class calls at {SURE} or more that equal NCN's, on an unseen platform: {platform}"
        how = f"Left out of the model and its calibration; {sure.mean():.0%} of its calls are so sure"
        yield percentage(name, how, _hits(references, results, "pam50_4class")[sure], floor=0.93)


def _against_other_borders(references: References, known: dict[str, pd.DataFrame]) -> Measure:
    results = {name: known[name] for name in known if described(name).published and name not in PIPELINES[1:]}
    calls, labels = _clean(results), pd.concat({name: with_published_border(references, name) for name in results})
    how = f"TCGA, SCAN-B and METABRIC, with LumA and LumB as each study published them; {CROSS_VALIDATED}; {CLEAN}"
    name = "Calibration error against other laboratories' LumA-LumB border"
    return calibration(name, how, calls["pam50_confidence"], calls["pam50"] == labels[calls.index], has_floor=False)


def _second_opinion(references: References, unseen: dict[str, pd.DataFrame]) -> Iterator[Measure]:
    pairs = pd.concat({name: simple_calls(references, references.tumours(name), platform_of(name)) for name in unseen})
    calls, hits = pd.concat(unseen), _hits(references, unseen, "pam50_4class")
    agreed, how = (
        calls["pam50_4class"] == pairs["gene pairs"],
        "Four classes; each platform left out of both; every tumour",
    )
    for column, rows in (("agree", agreed), ("dissent", ~agreed)):
        yield percentage(f"Calls that equal NCN's where the gene pairs {column}", how, hits[rows], column=column)
        confidence = bootstrap(np.mean, calls["pam50_4class_confidence"][rows])
        yield Measure(f"Mean confidence where the gene pairs {column}", how, confidence, column=column)


def _duke(known: dict[str, pd.DataFrame], unseen: dict[str, pd.DataFrame]) -> Iterator[Measure]:
    for calls, column in ((known[DUKE], "known platforms"), (unseen[DUKE], "unseen platforms")):
        luminal = calls["pam50"][calls["pam50"].isin(("LumA", "LumB"))]
        name = f"Luminal calls that are LumB in {title(DUKE)}: {column}"
        yield percentage(name, "Every tumour", luminal == "LumB", column=column)


REPORT = Report("PAM50", ("pam50",), validate)
