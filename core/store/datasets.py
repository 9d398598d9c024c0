"""Datasets into and out of the store. Open ones are kept, so that a callback need only read the Record."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Mapping
from contextlib import ExitStack

import pandas as pd

from subtype_explorer.cohort import Cohort
from subtype_explorer.dataset import Dataset, Outcome
from subtype_explorer.findings import no_findings
from subtype_explorer.ingest import Reading
from subtype_explorer.store import parts
from subtype_explorer.store.cohort_folder import Analysis, CohortFolder, Record
from subtype_explorer.store.folder import NotFound
from subtype_explorer.store.job import CALLS
from subtype_explorer.store.models import installed_models

MOST_OPEN = 24

_open: OrderedDict[CohortFolder, tuple[Record, Dataset]] = OrderedDict()
_guard = threading.Lock()


def open_dataset(folder: CohortFolder) -> Dataset:
    record = folder.record()
    with _guard:
        if folder in _open and _open[folder][0] == record:
            _open.move_to_end(folder)
            return _open[folder][1]
    with folder.lock():
        record = folder.record()
        dataset = _load(folder, record)
        with _guard:
            _open[folder] = record, dataset
            if len(_open) > MOST_OPEN:
                _open.popitem(last=False)
    return dataset


def close_dataset(folder: CohortFolder) -> None:
    with _guard:
        _open.pop(folder, None)


def save_dataset(
    folder: CohortFolder,
    cohort: Cohort,
    results: pd.DataFrame,
    outcomes: Mapping[str, Outcome],
    input_hash: str,
    reading: Reading | None = None,
    findings: pd.DataFrame | None = None,
    space: pd.DataFrame | None = None,
) -> None:
    """Store a cohort that was classified elsewhere."""
    with ExitStack() as stack:
        cohort_folder, results_folder = stack.enter_context(folder.staging()), stack.enter_context(folder.staging())
        outcome_folders = {key: stack.enter_context(folder.staging()) for key in outcomes}
        parts.save_cohort(cohort_folder, cohort, reading)
        parts.save_results(results_folder, results, no_findings() if findings is None else findings, space)
        for key, staged in outcome_folders.items():
            parts.save_outcome(staged, outcomes[key])
        with folder.changing() as record:
            record.draft, record.samples = folder.keep(cohort_folder), len(results)
            record.analysis = Analysis(
                cohort=record.draft,
                results=folder.keep(results_folder),
                outcomes={key: folder.keep(staged) for key, staged in outcome_folders.items()},
                input_hash=input_hash,
                models_version=installed_models().version,
            )
            drop_procedure_jobs(folder)


def drop_procedure_jobs(folder: CohortFolder) -> None:
    """New results make the procedures that ran, or are running, on the old ones meaningless."""
    for key in folder.job_keys():
        if key != CALLS:
            folder.drop_job(key)


def _load(folder: CohortFolder, record: Record) -> Dataset:
    analysis = record.analysis
    if analysis is None:
        raise NotFound("This cohort has not been analysed yet.")
    earlier_record, earlier = _open.get(folder, (None, None))
    if earlier and earlier_record == record:  # another thread opened it while this one waited
        return earlier
    if earlier and earlier_record and earlier_record.analysis == analysis:
        cohort, results, outcomes = earlier.cohort, earlier.results, earlier.outcomes
        findings, space = earlier.findings, earlier.stored_space
    else:
        cohort = parts.load_cohort(folder.part(analysis.cohort))
        results, findings, space = parts.load_results(folder.part(analysis.results))
        outcomes = {key: parts.load_outcome(folder.part(part)) for key, part in analysis.outcomes.items()}
    return Dataset(
        id=folder.id,
        name=record.name,
        cohort=cohort,
        results=results,
        outcomes=outcomes,
        settings=parts.load_settings(folder.part(record.settings)) if record.settings else {},
        revision=hashlib.sha256(record.model_dump_json().encode()).hexdigest()[:16],
        input_hash=analysis.input_hash,
        models_version=analysis.models_version,
        findings=findings,
        stored_space=space,
        models=installed_models(),
    )
