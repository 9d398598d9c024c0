"""Every user's own copy of the example cohort."""

from core.analysis.embedding import example_outcome
from core.ingest import read_files
from core.methods.runner import classify
from core.resources import DATA, models_version
from core.store import locks
from core.store.datasets import save_dataset
from core.store.hashes import input_hash
from core.store.job import EMBEDDING
from core.store.shelf import Record, Shelf

EXAMPLE = "example"
NAME = "Example: TCGA breast tumours"
FILES = (DATA / "example" / "expression.tsv.gz", DATA / "example" / "clinical.csv")


def example_shelf(owner: str) -> Shelf:
    """Build it on first use, and again when the models have changed. Saved groups and links stay."""
    shelf = Shelf(owner, EXAMPLE)
    if not _is_current(shelf):
        with locks.lock(f"{owner}.{EXAMPLE}.build"):
            if not _is_current(shelf):
                _build(shelf)
    return shelf


def _is_current(shelf: Shelf) -> bool:
    analysis = shelf.record().analysis if shelf.exists() else None
    return analysis is not None and analysis.models_version == models_version()


def _build(shelf: Shelf) -> None:
    ingested = read_files(FILES)
    with shelf.lock():
        if not shelf.exists():
            shelf.create(Record(name=NAME))
    outcomes = {EMBEDDING: example_outcome()}
    save_dataset(shelf, ingested.cohort, classify(ingested.cohort), outcomes, input_hash(FILES), ingested.reading)
