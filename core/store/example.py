"""Every user's own copy of the example cohort."""

from subtype_explorer.analysis.embedding import example_outcome
from subtype_explorer.ingest import read_files
from subtype_explorer.methods.runner import classify
from subtype_explorer.resources import DATA, models_version
from subtype_explorer.store import locks
from subtype_explorer.store.datasets import save_dataset
from subtype_explorer.store.hashes import input_hash
from subtype_explorer.store.job import EMBEDDING
from subtype_explorer.store.shelf import Record, Shelf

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
