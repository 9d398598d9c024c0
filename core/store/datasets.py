"""Datasets into and out of the store. Open ones are kept, so that a callback need only read the Record."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..dataset import Dataset, Outcome
from ..ingest.reading import Reading
from ..models import Models
from ..signatures import ADDED_HERE
from . import parts
from .checksums import Stamp, stamps_of
from .cohort_folder import Analysis, CohortFolder, Record
from .damage import opening_parts, salvaged_record
from .folder import NotFound
from .hashes import combined_hash
from .job import EMBEDDING, JobState
from .models import installed_models
from .pools import load_pool, save_pool
from .user_files import SIGNATURES

MOST_OPEN = 24
CHANGED = "These results are out of date: the cohort's files, or how they are read, have changed since."


@dataclass(frozen=True)
class Sources:
    """All that an open dataset was made from."""

    record: Record
    analysis_stamps: tuple[tuple[Stamp, ...], ...]  # a matrix is mapped, so a write to its file would change it
    settings_stamps: tuple[Stamp, ...]
    changed_members: tuple[str, ...]
    signatures: tuple[tuple[int, int], ...]
    models: Models


_open: OrderedDict[CohortFolder, tuple[Sources, Dataset]] = OrderedDict()
_guard = threading.Lock()


def open_dataset(folder: CohortFolder) -> Dataset:
    sources = _sources(folder)
    with _guard:
        if folder in _open and _open[folder][0] == sources:
            _open.move_to_end(folder)
            return _open[folder][1]
    with folder.lock():
        sources = _sources(folder)
        record = sources.record
        with opening_parts(folder, record, record.settings, *(record.analysis.parts if record.analysis else ())):
            dataset = _load(folder, sources)
        with _guard:
            _open[folder] = sources, dataset
            if len(_open) > MOST_OPEN:
                _open.popitem(last=False)
    return dataset


def close_dataset(folder: CohortFolder) -> None:
    with _guard:
        _open.pop(folder, None)


def save_dataset(folder: CohortFolder, dataset: Dataset, reading: Reading | None = None) -> None:
    """Store a cohort that was classified elsewhere."""
    with storing(folder, len(dataset.results), dataset.outcomes, dataset.input_hash, dataset.models_version) as staged:
        save_cohort(staged[0], dataset, reading)
        parts.save_results(staged[1], dataset)


@contextmanager
def storing(
    folder: CohortFolder, samples: int, outcomes: Mapping[str, Outcome], input_hash: str, models_version: str
) -> Iterator[tuple[Path, Path]]:
    """Folders to fill with a cohort and with its results. They then become its analysis, with these outcomes."""
    with folder.staging() as cohort, folder.staging() as results, ExitStack() as stack:
        yield cohort, results
        staged = {key: stack.enter_context(folder.staging()) for key in outcomes}
        for key, part in staged.items():
            parts.save_outcome(part, outcomes[key])
        with folder.changing() as record:
            record.draft, record.samples = folder.keep(cohort), samples
            record.analysis = Analysis(
                cohort=record.draft,
                results=folder.keep(results),
                outcomes={key: folder.keep(part) for key, part in staged.items()},
                input_hash=input_hash,
                models_version=models_version,
                upload=record.upload,
            )


def save_cohort(staged: Path, dataset: Dataset, reading: Reading | None = None) -> None:
    parts.save_cohort(staged, dataset.cohort, reading)
    if dataset.pool:
        save_pool(staged, dataset.pool)


def changed_members(folder: CohortFolder, record: Record) -> tuple[str, ...]:
    """The names of a pool's cohorts whose files, or the reading of them, have changed since it was made."""
    changed = []
    for source in record.sources:
        own = CohortFolder(folder.owner, source.id)
        with suppress(NotFound):  # the pool has a copy of its own
            now = salvaged_record(own)
            if now.analysis and (
                now.analysis.cohort != source.part or _files_changed(now) or changed_members(own, now)
            ):
                changed.append(now.name)
    return tuple(changed)


def why_outdated(record: Record, members: tuple[str, ...]) -> str:
    """Empty if there are no results, or if a new analysis would give the same. `members` are those that changed."""
    reasons, models = [CHANGED] if _files_changed(record) else [], installed_models().version
    if members:
        reasons.append(f"These results are out of date: the pool was made before {' and '.join(members)} changed.")
    if record.analysis and record.analysis.models_version != models:
        reasons.append(
            f"These calls were made by older models ({record.analysis.models_version}) than the app now has "
            f"({models}). They stay as they are until you analyse the cohort again."
        )
    return " ".join(reasons)


def _files_changed(record: Record) -> bool:
    analysis = record.analysis
    if analysis is None or record.draft == analysis.cohort:
        return False
    # Newer models have the same files read again, which changes the draft too.
    same_files = not record.files or combined_hash(record.files.values()) == analysis.input_hash
    return record.draft is None or analysis.models_version == installed_models().version or not same_files


def _sources(folder: CohortFolder) -> Sources:
    record = folder.record()
    stamps = tuple(stamps_of(folder.part(name)) for name in record.analysis.parts) if record.analysis else ()
    of_settings = stamps_of(folder.part(record.settings)) if record.settings else ()
    members = changed_members(folder, record)
    return Sources(record, stamps, of_settings, members, SIGNATURES.stamp(folder.owner), installed_models())


def _load(folder: CohortFolder, sources: Sources) -> Dataset:
    record = sources.record
    if record.analysis is None:
        raise NotFound("This cohort has not been analysed yet.")
    earlier, dataset = _open.get(folder, (None, None))
    if dataset and earlier == sources:  # another thread opened it while this one waited
        return dataset
    analysed = earlier and (earlier.record.analysis, earlier.analysis_stamps)
    if not dataset or analysed != (record.analysis, sources.analysis_stamps):
        dataset = _load_analysis(folder, record.analysis)
    described = f"{record.model_dump_json()} {sources.changed_members} {sources.signatures} {sources.models.version}"
    return replace(
        dataset,
        name=record.name,
        settings=(settings := parts.load_settings(folder.part(record.settings)) if record.settings else {}),
        revision=hashlib.sha256(described.encode()).hexdigest()[:16],
        outdated=why_outdated(record, sources.changed_members),
        files_changed=_files_changed(record) or bool(sources.changed_members),
        models=sources.models,
        signatures=(signatures := SIGNATURES.load(folder.owner)),
        borrowed=frozenset(signatures).difference(settings.get(ADDED_HERE, ())),
    )


def _load_outcome(folder: CohortFolder, analysis: Analysis, key: str) -> Outcome:
    """With the filters that it was run under, which format 1 has only in the job. EMBEDDING is of all samples."""
    outcome, request = parts.load_outcome(folder.part(analysis.outcomes[key])), analysis.requests.get(key)
    if request is None and (job := folder.stored_job(key)) and job.state is JobState.DONE:
        request = job.request
    filters = request.view.filters if request and key != EMBEDDING else ()
    return replace(outcome, filters=filters, outdated=analysis.outdated_runs.get(key, ""))


def _load_analysis(folder: CohortFolder, analysis: Analysis) -> Dataset:
    cohort = parts.load_cohort(folder.part(analysis.cohort))
    results, findings, space = parts.load_results(folder.part(analysis.results))
    return Dataset(
        id=folder.id,
        name="",
        cohort=cohort,
        results=results,
        findings=findings,
        stored_space=space,
        outcomes={key: _load_outcome(folder, analysis, key) for key in analysis.outcomes},
        input_hash=analysis.input_hash,
        models_version=analysis.models_version,
        pool=load_pool(folder.part(analysis.cohort), cohort, analysis.input_hash, analysis.models_version),
    )
