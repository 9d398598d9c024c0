"""A laboratory's runs over time: which stand apart from those before them, and whether they drift."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...cohort import MOST_BACKGROUND, Cohort
from ...ingest.conversion import HOUSEKEEPERS
from ..groups.comparisons import fisher_enriched

RUNS_REMEMBERED = 20  # a run is compared with so many before it, so a lasting change becomes the usual level
FEWEST_EARLIER = 8  # samples; fewer show no spread to judge by
FAR = 3.5  # robust standard errors, as for Iglewicz and Hoaglin's modified z-score
RARE = 0.001  # for shares: a laboratory with a run a week meets such a chance once in twenty years
DRIFT_RUNS, FEWEST_DRIFT_RUNS = 10, 6  # the sixth is where Nelson's rule for a trend starts too
DRIFT_CHANCE = 0.01
MAD_TO_SD = 1.4826
MEDIAN_VARIANCE = np.pi / 2  # of a median of normal values, against that of their mean
FEWEST_HOUSEKEEPERS = 3
MOST_CONTROLS_IN_A_RUN = 3
FEWEST_CONTROL_VALUES = 4


@dataclass(frozen=True)
class Measure:
    """A number that each sample has. A change under `least` is not marked, however steady the earlier runs were."""

    key: str
    label: str
    help: str
    least: float


SIGNAL = Measure(
    "signal",
    "Signal (log2; under 0 is low)",
    f"The counts of a weakly expressed gene ({MOST_BACKGROUND} TPM), over the probes' background. Under 0, such a gene "
    "is lost in the background, and the sample is flagged.",
    1,
)
DEPTH = Measure("depth", "Depth (log2 million reads)", "The reads on protein-coding genes.", 1)
HOUSEKEEPING = Measure(
    "housekeeping",
    "Housekeeping level (log2)",
    "The mean of the PAM50 assay's housekeeping genes. Probe counts are taken before they are normalised.",
    1,
)
NORMAL = Measure("normal_share", "Share of normal tissue", "As the tissue check estimates it.", 0.15)
MEASURES = (SIGNAL, DEPTH, HOUSEKEEPING, NORMAL)


def measures_of(cohort: Cohort, results: pd.DataFrame) -> pd.DataFrame:
    """Samples x the keys of MEASURES. A measure that the data do not give is empty."""
    measures = pd.DataFrame(np.nan, cohort.samples, [measure.key for measure in MEASURES])
    if cohort.background is not None:
        measures[SIGNAL.key] = np.log2(MOST_BACKGROUND / cohort.background.clip(lower=0.01))  # stored to two decimals
    if cohort.depth is not None:
        measures[DEPTH.key] = np.log2(cohort.depth.clip(lower=1) / 1e6)
    if cohort.housekeeping is not None:
        measures[HOUSEKEEPING.key] = cohort.housekeeping
    elif cohort.scale.within_sample and cohort.background is None:
        genes = cohort.genes(HOUSEKEEPERS)
        measures[HOUSEKEEPING.key] = genes.mean(axis=1).where(genes.count(axis=1) >= FEWEST_HOUSEKEEPERS)
    if NORMAL.key in results:
        measures[NORMAL.key] = results[NORMAL.key].astype(float)
    return measures


def in_time(runs: pd.Series, dates: pd.Series | None = None) -> pd.Series:
    """Each sample's run, as a categorical in order: by date if all are written as 2024-03-31, or else as they came."""
    order = list(runs.dropna().unique())
    if dates is not None:
        days = pd.to_datetime(dates, format="ISO8601", errors="coerce", utc=True).groupby(runs).min()
        order = sorted(order, key=days.get) if days.notna().all() else order
    return runs.astype(pd.CategoricalDtype(order, ordered=True))


def shifts(values: pd.Series, runs: pd.Series, least: float) -> pd.Series:
    """For each run that stands apart, its median less that of the runs before it.

    The standard error allows for the size and spread of both, and for how much earlier runs differ among themselves.
    """
    by_run = {name: own.to_numpy() for name, own in values.dropna().groupby(runs, observed=True)}
    samples, medians = list(by_run.values()), np.array([np.median(own) for own in by_run.values()])
    found = {}
    for place, name in enumerate(by_run):
        before = slice(max(place - RUNS_REMEMBERED, 0), place)
        earlier = np.concatenate([np.empty(0), *samples[before]])
        if len(earlier) < FEWEST_EARLIER or abs(shift := medians[place] - np.median(earlier)) < least:
            continue
        own = samples[place]
        variances = max(_spread(earlier), _spread(own)) ** 2 / len(own), _spread(earlier) ** 2 / len(earlier)
        of_sampling = np.sqrt(MEDIAN_VARIANCE * sum(variances))
        between_runs = _spread(medians[before]) if place > 3 else 0
        if abs(shift) > FAR * max(of_sampling, between_runs):
            found[name] = shift
    return pd.Series(found, dtype=float)


def excesses(marked: pd.Series, runs: pd.Series) -> list[str]:
    """The runs with more `marked` samples than those before them, by Fisher's exact test. Later runs ignore them."""
    counts = marked.groupby(runs, observed=True).agg(["sum", "count"])
    usual: list[tuple[int, int]] = []
    found = []
    for name, hits, size in counts.itertuples():
        earlier_hits, earlier = np.sum([(0, 0), *usual[-RUNS_REMEMBERED:]], axis=0)
        is_more = earlier >= FEWEST_EARLIER and hits * earlier > earlier_hits * size
        if is_more and fisher_enriched(hits, size, earlier_hits + hits, earlier + size) < RARE:
            found.append(name)
        else:
            usual.append((hits, size))
    return found


def drift(values: pd.Series, runs: pd.Series, least: float) -> tuple[float, int] | None:
    """The change over the latest runs, and their number, if their medians rise or fall steadily.

    The test is Mann and Kendall's, and the change is Theil and Sen's slope from the first of those runs to the last.
    """
    from scipy.stats import kendalltau, theilslopes

    medians = values.groupby(runs, observed=True).median().dropna().to_numpy()[-DRIFT_RUNS:]
    if len(medians) < FEWEST_DRIFT_RUNS or np.ptp(medians) == 0:
        return None
    change = theilslopes(medians).slope * (len(medians) - 1)
    is_steady = kendalltau(np.arange(len(medians)), medians).pvalue < DRIFT_CHANCE
    return (float(change), len(medians)) if is_steady and abs(change) >= least / 2 else None


def possible_controls(runs: pd.Series, patients: pd.Series | None = None) -> dict[str, pd.Index]:
    """The words of ids, and the patients, that come back from run to run, each with its samples. The commonest lead."""
    samples: dict[str, list[str]] = {}
    for id in runs.dropna().index:
        for name in _names(str(id), None if patients is None else patients[id]):
            samples.setdefault(name, []).append(id)
    run_of = runs.to_dict()
    controls: dict[tuple[str, ...], str] = {}
    for name in sorted(samples, key=lambda name: (-len(samples[name]), -len(name), name)):
        own = [run_of[id] for id in samples[name]]
        if len(set(own)) > 1 and max(map(own.count, set(own))) <= MOST_CONTROLS_IN_A_RUN:
            controls.setdefault(tuple(samples[name]), name)
    return {name: pd.Index(ids) for ids, name in controls.items()}


def departures(values: pd.Series) -> pd.Series:
    """Which of a control's values, in order, lie over three standard deviations from the mean of those before."""
    earlier = values.expanding(FEWEST_CONTROL_VALUES)
    return (values - earlier.mean().shift()).abs() > 3 * earlier.std().shift()


def _names(id: str, patient: object) -> Collection[str]:
    words = re.findall(r"[^\W_]*[^\W\d_][^\W_]*", id)
    return {*words, *(word.rstrip("0123456789") for word in words), *([patient] if isinstance(patient, str) else [])}


def _spread(values: np.ndarray) -> float:
    return MAD_TO_SD * float(np.median(np.abs(values - np.median(values))))
