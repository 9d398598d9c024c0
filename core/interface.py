"""The functions at the top of the package. They use the models that the command would."""

import inspect
import tempfile
from collections.abc import Collection, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from . import ingest
from .archives.request import Wanted
from .cohort import Cohort
from .errors import InputError
from .methods import catalogue, runner
from .models import Models
from .resources import DATA
from .result import Result
from .signatures import Signatures, read_signatures, with_signatures
from .store.folder import download_cache
from .store.models import installed_models

if TYPE_CHECKING:
    from .ingest.frames import Input


def read(
    source: "Input | Sequence[Input]",
    clinical: "Input | Sequence[Input] | None" = None,
    *,
    models: Models | None = None,
    **corrections: Any,
) -> Cohort:
    """Read expression, and whatever comes with it, as `subtypes classify` does. Nothing that is passed in is changed.

    The arguments from `layer` on overrule what would be worked out. Those up to `id_column` take one answer for every
    file, or a dict of answers by file name. Where two readings would give different calls, `OpenQuestion` names the
    argument to pass. What cannot be read raises `InputError`.

    Parameters:
        source: A file, folder or archive, a DataFrame with genes in rows or in columns, an AnnData, or a list of them.
        clinical: A sheet or DataFrame with a row for each sample or patient, or a list of them. An AnnData's `obs` is
            read as one too.
        models: The fitted models. By default, those that the command would use.
        layer: "X", "raw" or a layer of an AnnData.
        units: Such as "counts", "tpm", "log2-fpkm-0.1", "log2-array", "nanostring", "ct" or "centred".
        genes_in: "rows" or "columns".
        gene_ids: "symbol", "entrez", "ensembl" or "probe".
        decimal: "point" or "comma".
        id_column: The heading of a clinical sheet's ids.
        roles: What each file holds, by its name.
        columns: The column of each clinical field, such as {"age": "Age at surgery"}.
        codings: The coding of each clinical field, such as {"os_days": "months"}.
        meanings: What the cells of a clinical field mean, such as {"er": {"dodatni": "Positive"}}.
        confirm: "keep", "reverse" or "drop", for each clinical field that other data contradict.
        specimen: "tissue", "cell-line" (organoids too), "xenograft" or "single-cell" (summed by sample).
        repeats: By file, "replace", "supersede" or "both", for its samples whose ids an earlier file has too.

    Returns:
        The cohort. Its `notes` say what was left out, and which clinical columns wait for an answer.

    Example:
        >>> cohort = se.read("data/templates/expression.csv", clinical="data/templates/clinical.csv")
    """
    refuse_unknown(corrections)
    return ingest.read(source, clinical, models=models or installed_models(), **corrections)


def classify(
    source: "Cohort | Input | Sequence[Input]",
    methods: str | Sequence[str] | None = None,
    *,
    signatures: Signatures | None = None,
    models: Models | None = None,
    **reading: Any,
) -> Result:
    """Which subtype is each sample?

    Parameters:
        source: A cohort, or anything that `read` takes.
        methods: Keys from `list_methods()`, or "all". Without them the default methods run, and the tissue check always
            does.
        signatures: Your own, which each get a column: files, or a dict of names to genes or to weights.
        models: The fitted models. By default, those that the command would use.
        **reading: Arguments of `read`, such as `clinical=` and `units=`.

    Returns:
        The result: its `table` has a row for each sample, and its `findings` say what to read with care.

    Example:
        >>> result = se.classify("data/templates/expression.csv", methods=["bcc", "pam50"])
        >>> calls = result.table[["bcc", "pam50"]]
    """
    refuse_unknown(reading)
    models = models or installed_models()
    catalogue.chosen(methods, models)  # mistakes here are refused before a large file is read
    own = {} if signatures is None else read_signatures(signatures)
    if isinstance(source, Cohort) and reading:
        raise InputError(f"This cohort has been read already. Pass {next(iter(reading))}= to read().")
    cohort = source if isinstance(source, Cohort) else read(source, models=models, **reading)
    result = runner.classify(cohort, methods, models)
    return with_signatures(result, own) if own else result


def list_methods(models: Models | None = None) -> pd.DataFrame:
    """Which methods can `classify` run?

    Parameters:
        models: The fitted models. By default, those that the command would use.

    Returns:
        A row for each method, by its key: its name, whether it runs by default, its columns and its references.

    Example:
        >>> columns = se.list_methods().loc["pam50", "columns"]
    """
    rows = {
        method.key: {
            "name": method.name,
            "default": method.default,
            "depends_on_cohort": method.depends_on_cohort,
            "needs_of_cohort": str(method.demands or ""),
            "columns": [column.name for column in method.columns],
            "summary": method.summary,
            "references": " ".join(map(str, method.citations)),
        }
        for method in catalogue.methods(models or installed_models())
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("key")


def fetch(
    accession: str, out: str | PathLike[str] | None = None, *, platform: str = "", file: str = "", **reading: Any
) -> Cohort:
    """Download a public cohort from GEO or cBioPortal, and read it.

    Only the accession is sent. Downloads are cached. If a series has several platforms or supplementary files, the
    `InputError` lists them.

    Parameters:
        accession: A GEO series such as "GSE25066", a cBioPortal study such as "brca_metabric", or the name of a
            standard cohort such as "SCAN-B".
        out: A folder in which to keep its files.
        platform: The platform to take, such as "GPL96".
        file: The supplementary file that holds the expression.
        **reading: Arguments of `read`, such as `units=` and `clinical=`.

    Returns:
        The cohort, as `read` gives it.

    Example:
        >>> cohort = se.fetch("GSE25066")
    """
    from .archives.fetching import fetch_into  # only a download loads the libraries that go online

    refuse_unknown(reading)
    with tempfile.TemporaryDirectory(prefix="subtypes-") as scratch:
        folder = Path(out or scratch).expanduser()
        return read(fetch_into(folder, Wanted(accession, platform, file), download_cache()), **reading)


def example() -> Cohort:
    """TCGA-BRCA (TCGA Network 2012), with pathology, follow-up, mutations and copy number.

    It has 1,091 primary tumours, 113 samples of normal tissue and 7 metastases.

    Returns:
        The cohort, as `read` gives it.

    Example:
        >>> ages = se.example().clinical["age"]
    """
    return read(DATA / "example")


def refuse_unknown(reading: Collection[str], *others: str) -> None:
    """As Python would, were the arguments of `read` spelt out in each function that passes them on."""
    if unknown := set(reading) - {*inspect.signature(ingest.read).parameters, *others}:
        raise TypeError(f"There is no argument '{min(unknown)}'. help() lists those that this function takes.")
