"""Every user's own copy of the example cohort."""

from subtype_explorer.analysis.embedding import example_outcome
from subtype_explorer.ingest import read_files
from subtype_explorer.methods.runner import classify
from subtype_explorer.resources import DATA
from subtype_explorer.store import locks
from subtype_explorer.store.cohort_folder import CohortFolder, Record
from subtype_explorer.store.datasets import save_dataset
from subtype_explorer.store.hashes import input_hash
from subtype_explorer.store.job import EMBEDDING
from subtype_explorer.store.models import installed_models

EXAMPLE = "example"
NAME = "Example: TCGA breast tumours"
FILES = (DATA / "example" / "expression.tsv.gz", DATA / "example" / "clinical.csv")


def example_folder(owner: str) -> CohortFolder:
    """Build it on first use, and again when the models have changed. Saved groups and links stay."""
    folder = CohortFolder(owner, EXAMPLE)
    if not _is_current(folder):
        with locks.lock(f"{owner}.{EXAMPLE}.build"):
            if not _is_current(folder):
                _build(folder)
    return folder


def _is_current(folder: CohortFolder) -> bool:
    analysis = folder.record().analysis if folder.exists() else None
    return analysis is not None and analysis.models_version == installed_models().version


def _build(folder: CohortFolder) -> None:
    ingested = read_files(FILES)
    with folder.lock():
        if not folder.exists():
            folder.create(Record(name=NAME))
    outcomes = {EMBEDDING: example_outcome()}
    result = classify(ingested.cohort, "all", installed_models())
    save_dataset(
        folder,
        result.cohort,
        result.table,
        outcomes,
        input_hash(FILES),
        ingested.reading,
        result.findings,
        result.space,
    )
