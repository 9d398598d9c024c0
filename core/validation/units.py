"""How often units are misread without a question, and what that does to the calls. Nothing is trained."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..ingest import read
from ..ingest.background import LANE_BACKGROUND
from ..ingest.cells import spaced
from ..ingest.content import SAMPLES_JUDGED
from ..ingest.conversion import HOUSEKEEPERS, convert, linear
from ..ingest.genes import GeneMap
from ..ingest.recognition import recognise
from ..ingest.tpm import MILLION, kilobases
from ..ingest.units import Quantity, Units
from ..methods.quality import LOW_SIGNAL
from ..methods.runner import classify
from ..models import Models
from ..profile.centroids import pam50_genes
from ..training.cohorts import CALGB, METABRIC_INTCLUST, REFERENCES, described
from ..training.references import References
from .measure import Measure, Report, percentage, share

DRAWS = {1: 20, 8: 4, 100: 1}  # files of so many samples, for each cohort, set of genes and units
FEWEST_BEYOND_PANEL = 300
WEAK_RUN = 0.04
CALLS = ["bcc", "pam50"]


@dataclass(frozen=True)
class Form:
    """A cohort in one of the units that it might come in."""

    name: str
    values: pd.DataFrame
    units: Units
    is_ordinary: bool = False


def validate(references: References) -> list[Measure]:
    keys = [key for key in REFERENCES if key != METABRIC_INTCLUST]  # which has 4 PAM50 genes
    files = pd.concat([trials(key, references.as_in_file(key), references.models) for key in keys])
    return [*measures(files), *weak_lanes(references.as_in_file(CALGB), references.models)]


def weak_lanes(counts: pd.DataFrame, models: Models) -> list[Measure]:
    """Real nCounter lanes beside themselves with a share of their counts, over the usual background."""

    def called(lanes: pd.DataFrame) -> pd.DataFrame:
        return classify(read(lanes, units="nanostring", models=models), ["pam50", "quality"], models).table

    random = np.random.default_rng(0)
    fewer = random.binomial(counts.astype(int), WEAK_RUN) + random.poisson(LANE_BACKGROUND, counts.shape)
    good, weak = called(counts), called(pd.DataFrame(fewer, counts.index, counts.columns))
    how = f"The same lanes, simulated at {WEAK_RUN:.0%} of their counts over a background of {LANE_BACKGROUND}"
    return [
        percentage(
            "NanoString lanes of a trial that are marked Low signal",
            "CALGB 9741, which also set the threshold",
            good["quality"] == LOW_SIGNAL,
            floor=0.01,
            lower_is_better=True,
        ),
        percentage("Weak lanes that are marked Low signal", how, weak["quality"] == LOW_SIGNAL, floor=0.95),
        percentage("Weak lanes that keep their PAM50 call", how, weak["pam50"] == good["pam50"]),
    ]


def measures(files: pd.DataFrame) -> list[Measure]:
    found = []
    for (genes, samples), own in files.groupby(["genes", "samples"], sort=False):
        what = f"{genes}, {samples} sample{'' if samples == 1 else 's'}"
        calls = int(own["calls"].sum())
        how = f"{len(own):,} files: each reference cohort in each of its units; these cohorts also set the thresholds"
        changed = share(np.arange(calls) < own["changed"].sum())
        name = f"BCC and PAM50 calls changed by units misread without a question: {what}"
        found.append(percentage(name, how, changed, floor=0.005, lower_is_better=True))
    for genes, own in files[files["ordinary"]].groupby("genes", sort=False):
        how = "Each reference cohort as it is published, linear and in log2, with 1, 8 and 100 samples"
        name = f"Ordinary files that raise a question about units: {genes}"
        found.append(percentage(name, how, own["asked"], aim=0, lower_is_better=True))
    asked = files[files["asked"]]
    if asked.empty:
        return found
    how = "The files of all rows above that raised a question; the Check page's Units menu offers every unit"
    return [*found, percentage("Questions whose few choices include the right units", how, asked["offered"])]


def trials(key: str, matrix: pd.DataFrame, models: Models) -> pd.DataFrame:
    """One row for each file that is made from this cohort."""
    random = np.random.default_rng(0)
    matrix = matrix.sample(min(max(DRAWS), len(matrix)), random_state=0).astype(float)
    gene_sets = {"PAM50 panel": matrix.columns.intersection(pam50_genes())}
    if matrix.shape[1] >= FEWEST_BEYOND_PANEL:
        gene_sets["all genes"] = matrix.columns
    forms, rows = list(_forms(matrix, Units.parse(described(key).units), random, models)), []
    for name, genes in gene_sets.items():
        gene_map = GeneMap({symbol: [place] for place, symbol in enumerate(genes)})
        for form in forms if len(genes) >= 30 else ():
            values = form.values[genes].to_numpy(np.float32)
            for samples, draws in DRAWS.items():
                for _ in range(draws):
                    file = values[random.permutation(len(values))[:samples]]
                    about = {"cohort": key, "genes": name, "form": form.name, "samples": samples}
                    rows.append(about | {"ordinary": form.is_ordinary} | _trial(file, gene_map, form.units, models))
    return pd.DataFrame(rows)


def _trial(values: np.ndarray, genes: GeneMap, right: Units, models: Models) -> dict[str, object]:
    model = models["tpm"]
    found = recognise(spaced(values, SAMPLES_JUDGED), genes.symbols, model, probes=False)
    trial: dict[str, object] = {
        "read_as": "|".join([found.units.key, *found.rivals]),
        "asked": bool(found.rivals),
        "calls": len(CALLS) * len(values),
        "changed": 0,
    }
    offered = {Units.parse(key).treatment for key in (found.units.key, *found.rivals)}
    trial["offered"] = right.treatment in offered
    if found.rivals or found.units == right:
        return trial
    ours, true = (convert(values, genes, units, model) for units in (found.units, right))
    if ours.symbols == true.symbols and np.allclose(ours.values, true.values, atol=0.02, equal_nan=True):
        return trial
    calls = []
    for converted in (ours, true):
        expression = pd.DataFrame(converted.values, list(map(str, range(len(values)))), list(converted.symbols))
        cohort = Cohort(expression, converted.scale, expression.iloc[:, :0])
        calls.append(classify(cohort, CALLS, models).table[CALLS].astype(object).fillna(""))
    return trial | {"changed": int((calls[0] != calls[1]).sum().sum())}


def _forms(matrix: pd.DataFrame, own: Units, random: np.random.Generator, models: Models) -> Iterator[Form]:
    yield Form("as published", matrix, own, is_ordinary=True)
    if own.quantity is Quantity.CENTRED:
        yield Form("linear ratios", 2**matrix, Units(Quantity.RATIO))
        return
    is_array = own.quantity is Quantity.ARRAY
    abundance = (
        2**matrix if is_array else pd.DataFrame(linear(matrix.to_numpy(copy=True), own), matrix.index, matrix.columns)
    )
    logs, units = matrix if is_array else np.log2(abundance + 1), Units(own.quantity, "log2")
    if own.log:
        yield Form("linear", abundance, Units(own.quantity), is_ordinary=True)
    if units != own:
        yield Form("log2", logs, units, is_ordinary=True)
    yield Form("natural logarithms", logs * np.log(2), replace(units, log="ln"))
    yield Form("log10", logs * np.log10(2), replace(units, log="log10"))
    ratios = logs - logs.median()
    yield Form("log ratios", ratios, Units(Quantity.CENTRED))
    yield Form("linear ratios", 2**ratios, Units(Quantity.RATIO))

    housekeepers = logs.columns.intersection(HOUSEKEEPERS)
    level = logs[housekeepers].mean(axis=1) if len(housekeepers) >= 3 else logs.quantile(0.9, axis=1)
    relative = replace(units, offset=0, relative=True)
    yield Form("less housekeepers", logs.sub(level, axis=0), relative)
    yield Form("over housekeepers", abundance.div(2**level, axis=0), replace(relative, log=""))
    if not own.quantity.is_rna_seq:
        return
    shifts = random.normal(0, 0.3, (2, logs.shape[1]))[np.arange(len(logs)) % 2]
    yield Form("batch-corrected", logs + shifts, units)
    if own.quantity.grows_with_length:
        abundance = (abundance / kilobases(list(abundance.columns))).fillna(0)
    genes = GeneMap({symbol: [place] for place, symbol in enumerate(abundance.columns)})
    yield from _of_molecules(abundance, genes, models)


def _of_molecules(abundance: pd.DataFrame, genes: GeneMap, models: Models) -> Iterator[Form]:
    """No reference cohort has qPCR or UMI counts. Their like is made from abundance per molecule."""
    converted = convert(abundance.to_numpy(), genes, Units(Quantity.TPM), models["tpm"])
    logs = pd.DataFrame(converted.values, abundance.index, abundance.columns).astype(float)
    per_10000 = (2**logs - 1) / MILLION * 10_000
    yield Form("log2 TPM", logs, Units(Quantity.TPM, "log2"), is_ordinary=True)
    yield Form("ln TPM", logs * np.log(2), Units(Quantity.TPM, "ln"))
    yield Form("counts per 10,000", per_10000, Units(Quantity.CP10K))
    yield Form("ln(counts per 10,000 + 1)", np.log1p(per_10000), Units(Quantity.CP10K, "ln"))
    yield Form("Ct", 35 - logs, Units.parse("ct"))
    yield Form("delta Ct", (-logs).add(logs.quantile(0.9, axis=1), axis=0), Units.parse("ct"))


REPORT = Report("Recognition of units", (), validate)
