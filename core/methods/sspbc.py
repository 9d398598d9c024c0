"""Staaf's published single-sample predictors (the sspbc package), once the user has imported them.

Their licence is unclear, so they are never shipped: `import_models` converts the user's copy into her data folder.
"""

import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd

from subtype_explorer.cohort import Cohort
from subtype_explorer.errors import InputError
from subtype_explorer.methods import gene_pairs
from subtype_explorer.methods.centroids import CLASSES, FOUR_CLASSES
from subtype_explorer.methods.method import Column, Method, Needs
from subtype_explorer.methods.pair_rules import RuleModel
from subtype_explorer.resources import DATA
from subtype_explorer.store.folder import data_folder, needing_room, open_store, write

LARGEST_FILE = 1_000_000  # bytes; the published file has 64,000
RULES_NEEDED = 0.6  # from here on, about nine in ten of TCGA's class calls are those that all the rules give
NEAR_ZERO = 0.001  # what R's e1071 puts in place of a standard deviation or a density of 0
REMEDY = "Choose data/sspbc.models.rda from the sspbc package (github.com/StaafLab/sspbc)."


STATUS = {"Positiv": "Positive", "Negativ": "Negative"}

# The file's name for a model: our column, and the English for its classes
PUBLISHED = {
    "ssp.pam50": ("sspbc_pam50", {name: name for name in CLASSES}),
    "ssp.subtype": ("sspbc_4class", {name: name for name in FOUR_CLASSES}),
    "ssp.ror": ("sspbc_ror", {f"c{top:03}": str(top) for top in range(5, 105, 5)}),
    "ssp.er": ("sspbc_er", STATUS),
    "ssp.pr": ("sspbc_pr", STATUS),
    "ssp.her2": ("sspbc_her2", STATUS),
    "ssp.her2.erp": ("sspbc_her2_erp", {"HER2pERp": "Positive", "HER2nERp": "Negative"}),
    "ssp.her2.ern": ("sspbc_her2_ern", {"HER2pERn": "Positive", "HER2nERn": "Negative"}),
    "ssp.ki67": ("sspbc_ki67", {"Hog": "High", "Lag": "Low"}),
    "ssp.nhg": ("sspbc_grade", {"Grad 1": "1", "Grad 2": "2", "Grad 3": "3"}),
    "ssp.cc15": ("sspbc_cc15", {"Norm15": "Norm15", "Rest": "Rest"}),
}


def is_imported() -> bool:
    return _stored_path().is_file()


def import_models(path: Path | str, name: str = "") -> None:
    """Convert sspbc.models.rda and keep it in the user's data folder. A wrong file leaves an earlier import as it is.

    Messages call the file `name`, if one is given.
    """
    name = name or Path(path).name
    published = _read_rda(Path(path), name)
    hgnc = pd.read_csv(DATA / "genes/hgnc.tsv.gz", sep="\t", usecols=["symbol", "entrez"], dtype=str).dropna()
    symbols = dict(zip("e" + hgnc["entrez"], hgnc["symbol"], strict=True))
    try:
        models = {
            column: _convert(published["sspbc.models"][key], english, symbols).to_json(decimals=12)
            for key, (column, english) in PUBLISHED.items()
        }
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{name} is R data, but not the {len(PUBLISHED)} sspbc models. {REMEDY}") from error
    with needing_room():
        open_store()
        write(_stored_path(), orjson.dumps(models))


def _read_rda(path: Path, name: str) -> dict[str, Any]:
    import rdata

    if not path.is_file():
        raise InputError(f"{name} is not a file. {REMEDY}")
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{name} is too large to be the sspbc models. {REMEDY}")
    try:
        with warnings.catch_warnings(action="ignore"):  # rdata warns of each R class that it leaves as a plain list
            return rdata.read_rda(path)
    except Exception as error:  # the parser raises whatever its decompressor or its reader meets
        raise InputError(f"{name} cannot be read as an R data file. {REMEDY}") from error


def _convert(published: dict[str, Any], english: dict[str, str], symbols: dict[str, str]) -> RuleModel:
    """Staaf's naive Bayes takes each rule's 0 or 1 as Gaussian, with a mean and a standard deviation per class."""
    bayes = published["one.vs.all.tsp"][int(published["k"][0]) - 1]
    counts = bayes["apriori"].to_series()
    rules = [str(rule).split(".") for rule in bayes["tables"]]
    mean, deviation = np.array([table.to_numpy() for table in bayes["tables"].values()]).transpose(2, 0, 1)
    deviation = np.where(deviation > 0, deviation, NEAR_ZERO)

    def log_density(outcome: int) -> np.ndarray:
        density = np.exp(-(((outcome - mean) / deviation) ** 2) / 2) / (deviation * np.sqrt(2 * np.pi))
        return np.log(np.where(density > 0, density, NEAR_ZERO))

    return RuleModel(
        classes=[english[name] for name in counts.index],
        pairs=[(symbols[lower], symbols[higher]) for lower, higher in rules],
        log_priors=np.log(counts.to_numpy() / counts.sum()),
        if_true=log_density(1),
        if_false=log_density(0),
    )


def _stored_path() -> Path:
    return data_folder() / "sspbc.json"


def _models() -> dict[str, RuleModel]:
    return _read_models(_stored_path(), _stored_path().stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _read_models(path: Path, modified: int) -> dict[str, RuleModel]:
    """`modified` is part of the cache's key, so that a running worker notices a new import."""
    return {column: RuleModel.from_json(stored) for column, stored in orjson.loads(path.read_bytes()).items()}


def _run(cohort: Cohort, earlier: pd.DataFrame) -> pd.DataFrame:
    calls = gene_pairs.calls_of(_models(), cohort.expression, RULES_NEEDED, key_genes={})
    calls = gene_pairs.with_derived(calls, "sspbc", cohort.clinical)
    return calls.assign(flags=gene_pairs.withheld_flags(calls, gene_pairs.labels_of("sspbc"), "Published sspbc models"))


def _columns() -> tuple[Column, ...]:
    calls = (
        *gene_pairs.described("sspbc", "sspbc", "From Staaf's published rules, which suit SCAN-B's pipeline best."),
        Column("sspbc_cc15", "CC15 (sspbc)", "The file's ssp.cc15 model, as it is.", ("Norm15", "Rest"), detail=True),
    )
    modelled = [column for column, _ in PUBLISHED.values()]
    probabilities = (
        Column(f"{call.name}_probability", f"{call.label}, probability", "Naive Bayes: not calibrated.", detail=True)
        for call in calls
        if call.name in modelled
    )
    return (*calls, *probabilities)


METHODS = (
    Method(
        name="Published sspbc models",
        summary="Staaf's own gene-pair rules for subtype, risk of recurrence and markers, from the file you imported.",
        citation=gene_pairs.CITATION,
        population="About 5,000 Swedish SCAN-B tumours, by one RNA-seq pipeline (StringTie).",
        departures=(
            "Class names are in English, and a ROR bin is shown as its upper edge.",
            f"A model gives no call when fewer than {RULES_NEEDED:.0%} of its rules have both their genes.",
        ),
        columns=_columns(),
        needs=Needs.WITHIN_SAMPLE,
        genes=lambda: sorted({gene for model in _models().values() for gene in model.genes}),
        min_coverage=0.0,  # each of the models has its own floor
        run=_run,
        installed=is_imported,
    ),
)
