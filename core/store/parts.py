"""Cohorts, results and outcomes as files. Nothing is pickled."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd
from pydantic import TypeAdapter

from ..cohort import MEASURES, Cohort, Mutations, Scale, Specimen
from ..dataset import Dataset, Outcome
from ..ingest.findings import Series
from ..ingest.reading import Reading
from ..methods.method import Column
from .checksums import read_checked, spare_of, write_twice
from .folder import creating
from .old_flags import findings_from_flags

GENES_PER_WRITE = 512
MATRICES = ("expression", "copy_number", "mirna")


def save_cohort(folder: Path, cohort: Cohort, reading: Reading | None = None) -> None:
    _save_table(folder / "clinical.parquet", cohort.clinical)
    for name in MATRICES:
        if (matrix := getattr(cohort, name)) is not None:
            _save_matrix(folder, name, matrix)
    if cohort.mutations:
        _save_table(folder / "mutations.parquet", cohort.mutations.calls)
    profiled = cohort.mutations.profiled if cohort.mutations else None
    measures = {name: getattr(cohort, name) for name in MEASURES}
    listed = {name: None if each is None else each.reindex(cohort.samples).tolist() for name, each in measures.items()}
    facts = {"scale": cohort.scale.name, "units": cohort.units, "notes": cohort.notes, "specimen": cohort.specimen}
    _save_json(folder / "cohort.json", facts | {"profiled": profiled, "accessions": cohort.accessions} | listed)
    if reading:
        with creating(folder / "reading.json") as file:
            file.write(reading.model_dump_json().encode())


def load_cohort(folder: Path) -> Cohort:
    facts = _load_json(folder / "cohort.json")
    mutations = None
    if facts["profiled"] is not None:
        mutations = Mutations(_load_table(folder / "mutations.parquet"), tuple(facts["profiled"]))
    stored = {name: _load_matrix(folder, name) for name in MATRICES if name == "expression" or (folder / name).exists()}
    samples = stored["expression"].index
    stored |= {name: pd.Series(facts[name], samples, dtype=float) for name in MEASURES if facts.get(name)}
    return Cohort(
        scale=Scale[facts["scale"]],
        clinical=_load_table(folder / "clinical.parquet"),
        mutations=mutations,
        notes=tuple(facts["notes"]),
        accessions=tuple(facts.get("accessions", ())),
        units=facts["units"] if "units" in facts else _units_read(folder),
        specimen=Specimen(facts.get("specimen", Specimen.TISSUE)),
        **stored,
    )


def _units_read(folder: Path) -> str:
    """Format 1 has them only in the reading."""
    reading = load_reading(folder)
    units = {each.units for each in reading.expression} if reading else set()
    return units.pop() if len(units) == 1 else ""


def load_reading(folder: Path) -> Reading | None:
    path = folder / "reading.json"
    return Reading.model_validate_json(path.read_bytes()) if path.exists() else None


def save_series(folder: Path, series: Series, fingerprint: str) -> None:
    _save_json(folder / "series.json", vars(series) | {"fingerprint": fingerprint})


def load_series(folder: Path) -> tuple[Series, str] | None:
    if not (folder / "series.json").exists():
        return None
    stored = _load_json(folder / "series.json")
    fingerprint = stored.pop("fingerprint")
    return Series(**stored), fingerprint


def save_results(folder: Path, dataset: Dataset) -> None:
    _save_table(folder / "results.parquet", dataset.results)
    _save_table(folder / "findings.parquet", dataset.findings)
    if dataset.stored_space is not None:
        _save_table(folder / "space.parquet", dataset.stored_space)


def load_results(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame | None]:
    """The results, their findings and the reference space. Format 1 has only the first."""
    results = _load_table(folder / "results.parquet")
    findings, space = folder / "findings.parquet", folder / "space.parquet"
    return (
        results,
        _load_table(findings) if findings.exists() or space.exists() else findings_from_flags(results),
        _load_table(space) if space.exists() else None,
    )


def save_outcome(folder: Path, outcome: Outcome) -> None:
    _save_table(folder / "columns.parquet", outcome.columns)
    for number, table in enumerate(outcome.tables.values()):
        _save_table(folder / f"table{number}.parquet", table)
    described = [asdict(column) for column in outcome.described]
    _save_json(folder / "outcome.json", {"described": described, "tables": [*outcome.tables], "facts": outcome.facts})


def load_outcome(folder: Path) -> Outcome:
    stored = _load_json(folder / "outcome.json")
    return Outcome(
        columns=_load_table(folder / "columns.parquet"),
        described=TypeAdapter(tuple[Column, ...]).validate_python(stored["described"]),
        tables={name: _load_table(folder / f"table{number}.parquet") for number, name in enumerate(stored["tables"])},
        facts=stored["facts"],
    )


def save_settings(folder: Path, settings: Mapping[str, Any]) -> None:
    write_twice(folder / "settings.json", _as_json(settings))


def load_settings(folder: Path) -> dict[str, Any]:
    return orjson.loads(read_checked(folder / "settings.json"))


def rescue_settings(folder: Path) -> dict[str, Any] | None:
    """Those of a damaged part, from whichever copy is whole."""
    for path in (folder / "settings.json", spare_of(folder / "settings.json")):
        with suppress(ValueError, FileNotFoundError):
            return orjson.loads(read_checked(path))
    return None


def _save_matrix(folder: Path, name: str, matrix: pd.DataFrame) -> None:
    """Gene after gene, so that one gene of a large cohort is one short read."""
    values = matrix.to_numpy()
    with creating(folder / name) as file:
        for start in range(0, values.shape[1], GENES_PER_WRITE):
            file.write(np.ascontiguousarray(values[:, start : start + GENES_PER_WRITE].T).data)
    axes = {"samples": matrix.index.tolist(), "genes": matrix.columns.tolist()}
    names = {"samples_name": matrix.index.name, "genes_name": matrix.columns.name}
    _save_json(folder / f"{name}.json", {"dtype": values.dtype.str} | axes | names)


def _load_matrix(folder: Path, name: str) -> pd.DataFrame:
    stored = _load_json(folder / f"{name}.json")
    samples = pd.Index(stored["samples"], name=stored["samples_name"])
    genes = pd.Index(stored["genes"], name=stored["genes_name"])
    if samples.empty or genes.empty:  # an empty file cannot be mapped
        return pd.DataFrame(index=samples, columns=genes, dtype=stored["dtype"])
    values = np.memmap(folder / name, dtype=stored["dtype"], mode="r", shape=(len(genes), len(samples)))
    return pd.DataFrame(np.asarray(values).T, index=samples, columns=genes, copy=False)


def _save_table(path: Path, table: pd.DataFrame) -> None:
    with creating(path) as file:
        file.write(table.to_parquet())


def _load_table(path: Path) -> pd.DataFrame:
    table = pd.read_parquet(path, use_threads=False)
    for name in table.columns[table.dtypes == "object"]:  # Parquet brings missing text back as None
        values = table[name].to_numpy(copy=True)
        values[pd.isna(values)] = np.nan
        table[name] = values
    return table


def _save_json(path: Path, value: Any) -> None:
    with creating(path) as file:
        file.write(_as_json(value))


def _as_json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)


def _load_json(path: Path) -> Any:
    return orjson.loads(path.read_bytes())
