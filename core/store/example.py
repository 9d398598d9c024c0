"""Every user's own copy of the example cohort."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from ..analysis.explore.embedding import example_outcome
from ..dataset import Dataset
from ..ingest import read_files
from ..methods.catalogue import ALL
from ..methods.runner import classify
from ..resources import DATA
from . import locks, parts
from .checksums import LISTING
from .cohort_folder import CohortFolder, Damaged, Record, cohort_folders
from .damage import opening_parts, repair
from .datasets import save_dataset, storing
from .folder import NotFound
from .hashes import input_hash
from .job import EMBEDDING
from .models import installed_models

EXAMPLE = "example"
NAME = "Example: TCGA breast tumours"
FILES = tuple(sorted((DATA / "example").iterdir()))


def example_folder(owner: str) -> CohortFolder:
    """Build it on first use, and again if it is damaged. Like any cohort, it never changes by itself otherwise."""
    folder = CohortFolder(owner, EXAMPLE)
    if not _is_whole(folder):
        with locks.in_use(f"{owner}.{EXAMPLE}.build"):
            if not _is_whole(folder):
                _build(folder)
    return folder


def is_earlier(record: Record) -> bool:
    """Whether this copy was made from an earlier release's files. They are gone, so it is never read again."""
    return record.analysis is not None and record.analysis.input_hash != _hash_of(FILES)


def has_earlier(owner: str) -> bool:
    """The same of a user's copy, which is not built for the asking."""
    folder = CohortFolder(owner, EXAMPLE)
    return _is_whole(folder) and is_earlier(folder.record())


@cache
def _hash_of(files: tuple[Path, ...]) -> str:
    return input_hash(files)


def _is_whole(folder: CohortFolder) -> bool:
    with suppress(Damaged):
        return folder.exists() and not folder.damage_mark.exists() and folder.record().analysis is not None
    return False


def _build(folder: CohortFolder) -> None:
    with folder.lock():
        if not folder.exists():
            folder.create(Record(name=NAME))
    repair(folder)
    record = folder.record()
    if record.analysis or (record.rescued is None and _share_anothers(folder)):
        return
    if record.draft and record.rescued:  # only the results were damaged, and the data may be an earlier release's
        part, files = folder.part(record.draft), record.rescued.input_hash
        cohort, reading = parts.load_cohort(part), parts.load_reading(part)
    else:
        ingested, files = read_files(FILES, models=installed_models()), _hash_of(FILES)
        cohort, reading = ingested.cohort, ingested.reading
    result = classify(cohort, ALL, installed_models())
    save_dataset(folder, Dataset.of(result, outcomes={EMBEDDING: example_outcome()}, input_hash=files), reading)


def _share_anothers(folder: CohortFolder) -> bool:
    """Take the data and calls of a copy that a new build would equal. Parts never change, so links to them will do."""
    wanted = _hash_of(FILES), installed_models().version, folder.record().upload
    for other in cohort_folders():
        if other.id == EXAMPLE and other != folder:
            with suppress(Damaged, NotFound, OSError), other.lock():
                record = other.record()
                theirs = record.analysis
                if theirs and (theirs.input_hash, theirs.models_version, theirs.upload) == wanted:
                    with opening_parts(other, record, theirs.cohort, theirs.results):
                        sources = other.part(theirs.cohort), other.part(theirs.results)
                    _link(folder, *sources, record.samples)
                    return True
    return False


def _link(folder: CohortFolder, cohort: Path, results: Path, samples: int) -> None:
    with storing(folder, samples, {EMBEDDING: example_outcome()}, _hash_of(FILES), installed_models().version) as own:
        for source, staged in zip((cohort, results), own, strict=True):
            for file in source.iterdir():
                if file.name != LISTING:
                    (staged / file.name).hardlink_to(file)
