"""Datasets into and out of the store. Open ones are kept, so that a callback need only read the Record."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Mapping
from contextlib import ExitStack

import pandas as pd

from subtype_explorer.cohort import Cohort
from subtype_explorer.dataset import Dataset, Outcome
from subtype_explorer.ingest import Reading
from subtype_explorer.resources import models_version
from subtype_explorer.store import parts
from subtype_explorer.store.folder import NotFound
from subtype_explorer.store.job import CALLS
from subtype_explorer.store.shelf import Analysis, Record, Shelf

MOST_OPEN = 24

_open: OrderedDict[Shelf, tuple[Record, Dataset]] = OrderedDict()
_guard = threading.Lock()


def open_dataset(shelf: Shelf) -> Dataset:
    record = shelf.record()
    with _guard:
        if shelf in _open and _open[shelf][0] == record:
            _open.move_to_end(shelf)
            return _open[shelf][1]
    with shelf.lock():
        record = shelf.record()
        dataset = _load(shelf, record)
        with _guard:
            _open[shelf] = record, dataset
            if len(_open) > MOST_OPEN:
                _open.popitem(last=False)
    return dataset


def close_dataset(shelf: Shelf) -> None:
    with _guard:
        _open.pop(shelf, None)


def save_dataset(
    shelf: Shelf,
    cohort: Cohort,
    results: pd.DataFrame,
    outcomes: Mapping[str, Outcome],
    input_hash: str,
    reading: Reading | None = None,
) -> None:
    """Store a cohort that was classified elsewhere."""
    with ExitStack() as stack:
        cohort_folder, results_folder = stack.enter_context(shelf.staging()), stack.enter_context(shelf.staging())
        outcome_folders = {key: stack.enter_context(shelf.staging()) for key in outcomes}
        parts.save_cohort(cohort_folder, cohort, reading)
        parts.save_results(results_folder, results)
        for key, folder in outcome_folders.items():
            parts.save_outcome(folder, outcomes[key])
        with shelf.changing() as record:
            record.draft, record.samples = shelf.keep(cohort_folder), len(results)
            record.analysis = Analysis(
                cohort=record.draft,
                results=shelf.keep(results_folder),
                outcomes={key: shelf.keep(folder) for key, folder in outcome_folders.items()},
                input_hash=input_hash,
                models_version=models_version(),
            )
            drop_procedure_jobs(shelf)


def drop_procedure_jobs(shelf: Shelf) -> None:
    """New results make the procedures that ran, or are running, on the old ones meaningless."""
    for key in shelf.job_keys():
        if key != CALLS:
            shelf.drop_job(key)


def _load(shelf: Shelf, record: Record) -> Dataset:
    analysis = record.analysis
    if analysis is None:
        raise NotFound("This cohort has not been analysed yet.")
    earlier_record, earlier = _open.get(shelf, (None, None))
    if earlier and earlier_record == record:  # another thread opened it while this one waited
        return earlier
    if earlier and earlier_record and earlier_record.analysis == analysis:
        cohort, results, outcomes = earlier.cohort, earlier.results, earlier.outcomes
    else:
        cohort = parts.load_cohort(shelf.part(analysis.cohort))
        results = parts.load_results(shelf.part(analysis.results))
        outcomes = {key: parts.load_outcome(shelf.part(part)) for key, part in analysis.outcomes.items()}
    return Dataset(
        id=shelf.id,
        name=record.name,
        cohort=cohort,
        results=results,
        outcomes=outcomes,
        settings=parts.load_settings(shelf.part(record.settings)) if record.settings else {},
        revision=hashlib.sha256(record.model_dump_json().encode()).hexdigest()[:16],
        input_hash=analysis.input_hash,
        models_version=analysis.models_version,
    )
