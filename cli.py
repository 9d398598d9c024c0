"""The `subtypes` command. Each command imports what it needs, so that `--help` answers at once."""

import gc
import logging
import os
import shlex
import sys
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .api.commands import COMMANDS, data_dir_option
from .core.errors import InputError
from .core.ingest.corrections import Corrections
from .core.ingest.findings import Role, counted
from .core.resources import VERSION

if TYPE_CHECKING:
    from .core.models import Models
    from .core.result import Result

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
INPUT = click.Path(exists=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)
# Imports and the gene tables make about so many, in few cycles. Python's own 700 would search them over and over.
OBJECTS_BETWEEN_COLLECTIONS = 300_000

cohorts_option = click.option("--cohorts", type=FOLDER, required=True, help="The folder of reference cohorts.")
only_option = click.option("--only", multiple=True, metavar="STEP", help="Run this step alone; may be repeated.")


def _pairs(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if odd := [each for each in given if "=" not in each]:
        raise click.BadParameter(f"'{odd[0]}' is not of the form {parameter.metavar}.")
    return dict(each.split("=", 1) for each in given)


def _meanings(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, dict[str, str]]:
    """A cell may itself hold a colon or an equals sign."""
    found: dict[str, dict[str, str]] = {}
    for each in given:
        field, _, rest = each.partition(":")
        cell, _, meaning = rest.rpartition("=")
        if not (cell and meaning):
            raise click.BadParameter(f"'{each}' is not of the form {parameter.metavar}.")
        found.setdefault(field, {})[cell] = meaning
    return found


def _by_file(*allowed: str) -> dict[str, Any]:
    """An option that takes ANSWER for every file, or FILE=ANSWER for one, and may be repeated."""

    def answers(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
        found = {file: answer for file, _, answer in (each.rpartition("=") for each in given)}
        if allowed and (odd := set(found.values()) - set(allowed)):
            raise click.BadParameter(f"'{min(odd)}' is not one of {', '.join(allowed)}.")
        return found

    return {"multiple": True, "callback": answers, "metavar": f"[FILE=]{'|'.join(allowed) or 'NAME'}"}


def input_options(command: Callable[..., None]) -> Callable[..., None]:
    """The files, and the options that correct how they are read."""
    mapping: dict[str, Any] = {"multiple": True, "callback": _pairs}
    options = (
        click.argument("expression", nargs=-1, required=True, type=INPUT),
        click.option("--clinical", multiple=True, type=INPUT, help="A clinical sheet; may be repeated."),
        click.option("--signature", "signatures", multiple=True, type=FILE, help="Gene sets to score, a column each."),
        click.option("--units", help="Such as counts, tpm, log2-fpkm-0.1, log2-array, ct or centred.", **_by_file()),
        click.option("--genes-in", help="Which way the matrix lies.", **_by_file("rows", "columns")),
        click.option("--gene-ids", help="Ids to go by.", **_by_file("symbol", "entrez", "ensembl", "probe")),
        click.option("--decimal", help="The decimal mark.", **_by_file("point", "comma")),
        click.option("--layer", help="The matrix of an h5ad file: X, raw or a layer.", **_by_file()),
        click.option("--id-column", help="The heading of a clinical sheet's ids.", **_by_file()),
        click.option("--specimen", metavar="tissue|cell-line|xenograft|single-cell", help="What the samples are."),
        click.option("--role", "roles", metavar="FILE=ROLE", help=f"One of {', '.join(Role)}.", **mapping),
        click.option("--repeats", metavar="FILE=replace|supersede|both", help="Ids of an earlier file.", **mapping),
        click.option("--column", "columns", metavar="FIELD=COLUMN", help="A clinical field's column.", **mapping),
        click.option("--coding", "codings", metavar="FIELD=CODING", help="Such as os_days=months.", **mapping),
        click.option(
            "--meaning",
            "meanings",
            metavar="FIELD:CELL=MEANING",
            help="What a clinical cell means, such as er:dodatni=Positive.",
            multiple=True,
            callback=_meanings,
        ),
        click.option(
            "--confirm", metavar="FIELD=keep|reverse|drop", help="For a field that other data contradict.", **mapping
        ),
    )
    for option in reversed(options):
        command = option(command)
    return data_dir_option(command)


def _classify(
    expression: tuple[Path, ...],
    clinical: tuple[Path, ...],
    methods: str | None,
    signatures: tuple[Path, ...],
    outputs: dict[str, Path | None],
    **corrections: Any,
) -> "Result":
    """Say on standard error how the files were read, then what holds for the whole cohort."""
    from .core.ingest.genes import read_ahead

    reader = threading.Thread(target=read_ahead)  # on the second core, while the first imports the rest
    reader.start()

    from .core import interface
    from .core.ingest import read_strictly
    from .core.ingest.account import account
    from .core.methods.catalogue import chosen
    from .core.signatures import read_signatures

    taken = [*expression, *clinical, *signatures]
    for option, path in outputs.items():
        if path:
            _check_output(option, path, taken)
            taken.append(path)
    chosen(methods, _models())  # mistakes in the options are refused before a large file is read
    own = read_signatures(signatures)
    reader.join()
    cohort, reading = read_strictly(expression, clinical, Corrections.of(**corrections), _models())
    click.echo("\n".join(account(cohort, reading)), err=True)
    result = interface.classify(cohort, methods, signatures=own)
    for line in result.remarks:
        click.echo(line, err=True)
    return result


def _check_output(option: str, path: Path, others: list[Path]) -> None:
    if not path.parent.is_dir():
        raise InputError(f"{option}: there is no folder {path.parent}.")
    if any(
        path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other))
        for other in others
    ):
        raise InputError(f"{option}: {path} is one of the input files, or another output. Choose another name.")


def _models() -> "Models":
    from .core.store.models import installed_models

    return installed_models()


@click.group(commands=COMMANDS)
@click.version_option(VERSION, prog_name="Subtype Explorer")
@click.option(
    "--models",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="SUBTYPES_MODELS",
    help="Use, or train into, this folder of models.",
)
@click.pass_context
def subtypes(context: click.Context, models: Path | None) -> None:
    """Breast cancer subtypes from expression data. For research use only."""
    context.obj = models
    if context.invoked_subcommand in ("classify", "report"):
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    if models:
        os.environ["SUBTYPES_MODELS"] = str(models.absolute())  # the server's workers read the setting too
        if context.invoked_subcommand not in ("train", "validate"):
            _models()  # an empty folder is refused before any work starts


@subtypes.command()
@input_options
@click.option("--methods", metavar="KEY,...", help="Keys that 'subtypes methods' lists, or 'all'.")
@click.option("--out", type=OUTPUT, help="Write here, not to standard output.")
@click.option("--findings", type=OUTPUT, help="Also write the findings, one a row, to this CSV file.")
@click.option("--multiqc", type=OUTPUT, help="Also write the calls and the quality for MultiQC, as NAME_mqc.json.")
def classify(out: Path | None, findings: Path | None, multiqc: Path | None, **inputs: Any) -> None:
    """Write one CSV row of calls per sample. EXPRESSION is any mix of files, folders and archives."""
    from .core.export.tables import to_csv, write_file

    result = _classify(outputs={"--out": out, "--findings": findings, "--multiqc": multiqc}, **inputs)
    if multiqc:
        from .core.export.multiqc import name_problem, to_multiqc

        write_file(multiqc, to_multiqc(result))
        if problem := name_problem(multiqc):
            click.echo(problem, err=True)
    if findings:
        write_file(findings, to_csv(result.findings))
    if out:
        write_file(out, to_csv(result.table))
    else:
        click.echo(to_csv(result.table), nl=False)


@subtypes.command()
@data_dir_option
def methods() -> None:
    """List the keys that 'classify --methods' takes."""
    from .core.methods import catalogue

    available = catalogue.methods(_models())
    width = max(len(method.key) for method in available) + 2
    for method in available:
        marks = ["default"] * method.default + ["depends on the cohort"] * method.depends_on_cohort
        click.echo(f"{method.key:{width}}{method.name}" + (f" ({', '.join(marks)})" if marks else ""))


@subtypes.command()
@input_options
@click.option("--out", type=click.Path(path_type=Path), required=True, help="The HTML file, or the folder, to write.")
@click.option("--hide-ids", is_flag=True, help="Number the samples instead of naming them.")
@click.option("--key", type=OUTPUT, help="Also write the key from those numbers back to the samples, as CSV.")
@click.option("--each-sample", is_flag=True, help="Write a small report for each sample, into the folder --out.")
@click.option("--sample", "samples", metavar="ID", multiple=True, help="Only this sample's report; may be repeated.")
@click.option("--release", metavar="ID", multiple=True, help="Do not hold back this suspect sample; may be repeated.")
@click.option("--laboratory", metavar="NAME", default="", help="The name that heads each sample's report.")
@click.option("--heading", "headings", metavar="COLUMN", multiple=True, help="A column to head it; may be repeated.")
@click.option("--folders-by", metavar="COLUMN", default="", help="Make a folder for each of this column's values.")
def report(out: Path, hide_ids: bool, key: Path | None, each_sample: bool, **inputs: Any) -> None:
    """Write HTML that works offline: every analysis of a cohort, or a report for each sample."""
    from .core.store.hashes import input_hash
    from .pages import offline

    of_each_sample = ("samples", "release", "laboratory", "headings", "folders_by")
    layout = {name: given for name in of_each_sample if (given := inputs.pop(name))}
    if layout and not each_sample:
        raise InputError("--sample, --release, --laboratory, --heading and --folders-by go with --each-sample.")
    if key and not hide_ids:
        raise InputError("--key goes with --hide-ids. Without that, the report has the real ids.")
    if out.exists() and out.is_dir() != each_sample:
        raise InputError(
            f"--out: {out} must be a {'folder' if each_sample else 'file, unless you give --each-sample'}."
        )
    result = _classify(methods="all", outputs={"--out": None if each_sample else out, "--key": key}, **inputs)
    files = inputs["expression"] + inputs["clinical"]
    asked: dict[str, Any] = {"hide_ids": hide_ids, "key": key, "input_hash": input_hash(files)}
    with warnings.catch_warnings(record=True) as said:  # they are for the user, without Python's file and line
        warnings.simplefilter("always", UserWarning)
        if each_sample:
            written = offline.reports(result, out, **asked, **layout)
            click.echo(f"Wrote {counted(len(written), 'report')} into {out}.", err=True)
        else:
            offline.report(result, out, name=files[0].resolve().name, **asked)
    for warning in said:
        click.echo(warning.message, err=True)


@subtypes.command()
@click.argument("accession")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="The folder for its files."
)
@click.option("--platform", default="", metavar="GPL", help="The platform to take, of a series that has several.")
@click.option("--file", default="", metavar="NAME", help="The supplementary file that holds the expression.")
@data_dir_option
def fetch(accession: str, out: Path, platform: str, file: str) -> None:
    """Download a public cohort: a GEO series, a cBioPortal study, or a standard cohort by its name."""
    from .core.archives.fetching import fetch_into
    from .core.archives.request import Wanted
    from .core.store.folder import download_cache

    def show(_share: float, step: str) -> None:
        if sys.stderr.isatty():
            click.echo(f"{step}\x1b[K\r", nl=False, err=True)  # over the step before it

    paths = fetch_into(out, Wanted(accession, platform, file), download_cache(), show)
    show(1, "")
    click.echo("\n".join(map(str, paths)))
    click.echo(f"To read and classify them: subtypes classify {shlex.quote(str(out))} --out calls.csv", err=True)


@subtypes.command()
@click.argument("file", type=FILE)
@data_dir_option
def import_sspbc(file: Path) -> None:
    """Add Staaf's published predictors, from sspbc.models.rda, to the results."""
    from .core.store import models

    models.import_sspbc(file)
    click.echo("Imported. Results now have the sspbc_* columns.")


@subtypes.command()
@cohorts_option
@only_option
@click.pass_obj
def train(folder: Path | None, cohorts: Path, only: tuple[str, ...]) -> None:
    """Fit the models on reference cohorts, into the folder that --models names."""
    if folder is None:
        raise InputError("Name the folder to train into: subtypes --models FOLDER train --cohorts DIR.")

    from .core.training import steps

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    steps.train(cohorts, folder, only)


@subtypes.command()
@cohorts_option
@only_option
@click.pass_obj
def validate(folder: Path | None, cohorts: Path, only: tuple[str, ...]) -> None:
    """Measure the models on patients that they did not see."""
    from .core.models import SHIPPED, Models
    from .core.validation import runner

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    click.echo(runner.as_text(runner.validate(cohorts, Models.started_in(folder or SHIPPED), only)))


def main() -> None:
    # Our matrix products are small, and idle BLAS threads spin on the cores that parsing and other users need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        subtypes()
    except InputError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)
    finally:
        gc.freeze()  # or Python would search the gene tables and models for cycles as it exits
