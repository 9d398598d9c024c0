"""The report of a cohort and the files of its study, made without a server."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..components.sample.worklist import current
from ..components.sharing.choices import Letterhead, Sharing
from ..components.sharing.patients import HELD, Reports
from ..components.sharing.report import SAMPLE_PAGE, chapters_of, cohort_report, view_report
from ..components.sharing.study import study_files, with_choices
from ..core.analysis import arguments as read
from ..core.analysis.cohorts.pooling import pool
from ..core.analysis.samples.reviews import SETTING, held_in_words, holds, with_holds
from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.export.anonymity import Anonymiser
from ..core.export.notes import warning_of
from ..core.export.tables import to_csv, write_file
from ..core.ingest.findings import some
from ..core.interface import classify, refuse_unknown
from ..core.result import Result
from ..core.views.scene import Scene
from ..core.views.view import View
from .catalogue import PAGES
from .sample import TUMOUR

TO_RELEASE = (
    "Such a report is marked as not to be sent. Once you have checked a sample, release its report with "
    "--each-sample --release ID, or in Python with se.reports(release=[ID])."
)


def report(
    source: Any,
    path: str | PathLike[str],
    *,
    name: str = "",
    sample: str | int | None = None,
    note: str = "",
    hide_ids: bool = False,
    keep: Sequence[str] = (),
    key: str | PathLike[str] | None = None,
    input_hash: str = "",
    **reading: Any,
) -> Path:
    """Write one HTML file that works offline: every analysis of a cohort, or the page of a single tumour.

    Parameters:
        source: What `classify` returned; or anything that it takes, on which all methods then run.
        path: The file to write.
        name: The report's heading, unless the ids are hidden.
        sample: The id of one tumour, for its page alone.
        note: A message to the reader.
        hide_ids: Whether to replace the samples' ids, and leave out the clinical columns that were not recognised.
        keep: Other clinical columns to keep when the ids are hidden.
        key: A CSV file to write, which leads from each hidden id back to its sample and patient.
        input_hash: A hash of the input files, which the report records.
        **reading: Arguments of `read`.

    Returns:
        The file's path.

    Example:
        >>> result = se.classify(se.example())
        >>> path = se.report(result, "tumour.html", sample=result.table.index[0])
    """
    dataset = Dataset.of(_result(source, reading, hide_ids, keep=keep, key=key), name, input_hash=input_hash)
    keep = _columns(dataset, keep, "keep")
    sharing = Sharing(note, hide_ids, keep, Letterhead("" if hide_ids or sample is None else name, ()))
    if hide_ids and (warning := warning_of(note, Anonymiser(dataset, keep))):
        warnings.warn(warning, stacklevel=2)
    if sample is None:
        page = cohort_report(dataset, PAGES, sharing)
    else:
        [sample] = read.chosen_samples([sample], "sample", dataset.table.index)
        page = view_report(Scene(dataset, View(options={"sample": sample})), PAGES[SAMPLE_PAGE], sharing)
    write_file(Path(path), page.encode())
    if sample is not None or len(dataset.results) == 1:
        _warn_of_holds(dataset, [sample or dataset.results.index[0]])
    if key:
        write_file(Path(key), to_csv(Reports(Scene(dataset, View()), TUMOUR, sharing).key()))
    return Path(path)


def reports(
    source: Any,
    folder: str | PathLike[str],
    *,
    samples: Sequence[str | int] | None = None,
    release: Sequence[str | int] = (),
    laboratory: str = "",
    headings: Sequence[str] | None = None,
    folders_by: str = "",
    hide_ids: bool = False,
    key: str | PathLike[str] | None = None,
    input_hash: str = "",
    **reading: Any,
) -> list[Path]:
    """Write a small HTML report for each sample, which needs no script and holds nothing of any other patient.

    As in the app, the report of a sample that may be swapped or duplicated, or whose signal is low, is held back. It
    says so at its head, its file's name starts with HELD BACK, and it lies outside the folders of `folders_by`.

    Parameters:
        source: What `classify` returned; or anything that it takes, on which all methods then run.
        folder: Where to write. It is made if it does not exist.
        samples: The ids of the samples that get a report. By default, all. The whole cohort is classified either way.
        release: The ids of suspect samples that have been checked, and whose reports may be sent.
        laboratory: The laboratory's name, which heads every report.
        headings: The clinical columns that head a report, such as the name and the clinician. By default, `patient`.
        folders_by: A column whose values name a folder each.
        hide_ids: Whether to number the samples and the folders, and leave out the headings.
        key: A CSV file to write, which leads from each hidden id back to its sample and patient.
        input_hash: A hash of the input files, which the reports record.
        **reading: Arguments of `read`.

    Returns:
        The paths of the reports, in the order of the samples.

    Example:
        >>> expression = se.example().expression.iloc[:3]
        >>> paths = se.reports(expression, "reports", units="log2-tpm", laboratory="Core laboratory")
    """
    dataset = Dataset.of(_result(source, reading, hide_ids, key=key), input_hash=input_hash)
    if released := read.names(release, "release"):
        checked = read.chosen_samples(released, "release", dataset.results.index)
        dataset = replace(dataset, settings={SETTING: with_holds(None, dataset, checked, held=False)})
    scene = Scene(dataset, View(), every_sample=True)
    ids = read.chosen_samples(current(scene.table).index if samples is None else samples, "samples", scene.table.index)
    folders_by = folders_by and _columns(dataset, [folders_by], "folders_by")[0]
    columns = Letterhead.columns if headings is None else _columns(dataset, headings, "headings")
    letterhead = Letterhead(laboratory, columns)
    made, paths = Reports(scene, TUMOUR, Sharing(hide_ids=hide_ids, letterhead=letterhead)), []
    for name, content in made.files(ids, folders_by):
        paths.append(path := Path(folder, name))
        write_file(path, content, make_folder=True)
    # From an earlier call, under the name that the report no longer has.
    for outdated in {Path(folder, name) for both in made.paths(ids, folders_by).values() for name in both} - {*paths}:
        outdated.unlink(missing_ok=True)
    if not hide_ids:
        _warn_of_strays(Path(folder), paths)
    if key:
        write_file(Path(key), to_csv(made.key(folders_by)))
    _warn_of_holds(dataset, ids)
    return paths


def study(
    result: Result | Mapping[str, Result], folder: str | PathLike[str], *, choices: str | PathLike[str] | None = None
) -> Path:
    """Write every table, the paragraphs of results and methods, and report.html with every figure.

    Parameters:
        result: What `classify` returned. Several results, by name, are pooled.
        folder: Where to write.
        choices: The choices.json of a study from the app: its filters, menus, groups and signatures.

    Returns:
        The folder's path.

    Example:
        >>> folder = se.study(se.classify("data/templates/expression.csv", ["bcc", "pam50"]), "study")
    """
    if isinstance(result, Result):
        dataset = Dataset.of(result)
    else:
        dataset = pool([Dataset.of(each, name) for name, each in result.items()])
    scene = with_choices(dataset, Path(choices)) if choices else Scene(dataset, View())
    Path(folder, "tables").mkdir(parents=True, exist_ok=True)
    for name, content in study_files(scene, chapters_of(scene, PAGES)).items():
        write_file(Path(folder, name), content)
    return Path(folder)


def _warn_of_strays(folder: Path, written: Sequence[Path]) -> None:
    """An earlier sheet may have named another clinician. Nothing is deleted, as a folder may be an archive."""
    names = {path.name.removeprefix(HELD) for path in written}
    others = sorted(set(folder.glob("*/*.html")) - set(written))
    if strays := [path.relative_to(folder) for path in others if path.name in names]:
        text = f"Earlier reports of these samples lie in other folders: {some(strays)}. Remove them before sending."
        warnings.warn(text, stacklevel=3)


def _warn_of_holds(dataset: Dataset, samples: Sequence[str | int]) -> None:
    if held := {sample: why for sample, why in holds(dataset).items() if sample in samples}:
        warnings.warn(f"{held_in_words(held)} {TO_RELEASE}", stacklevel=3)


def _result(source: Any, reading: Mapping[str, Any], hide_ids: bool, **for_hidden_ids: Any) -> Result:
    """No argument is passed over: she would send a report that is not the one she asked for."""
    refuse_unknown(reading, "signatures")
    if not hide_ids and (unused := [name for name, given in for_hidden_ids.items() if given]):
        raise InputError(f"{unused[0]}= goes with hide_ids=True. Without that, the report has the real ids.")
    if isinstance(source, Result) and reading:
        raise InputError(f"This result has been classified already. Pass {next(iter(reading))}= to classify().")
    return source if isinstance(source, Result) else classify(source, "all", **reading)


def _columns(dataset: Dataset, given: Sequence[str], name: str) -> tuple[str, ...]:
    """Their names in the sample table. A clinical field also goes by its heading in her sheet."""
    table, cohort = dataset.table, dataset.cohort
    columns = tuple(each if each in table else cohort.headings.get(each, each) for each in read.names(given, name))
    if unknown := [column for column in columns if column not in table]:
        known = ", ".join(map(str, cohort.clinical.columns)) or "none, as there is no clinical sheet"
        raise InputError(f"There is no column '{unknown[0]}'. The clinical columns are {known}.")
    return columns
