"""The `subtypes` command. Each command imports what it needs, so that `--help` answers at once."""

import gc
import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from subtype_explorer.api.commands import COMMANDS, data_dir_option
from subtype_explorer.errors import InputError
from subtype_explorer.ingest.corrections import Corrections
from subtype_explorer.ingest.findings import Role
from subtype_explorer.resources import VERSION

if TYPE_CHECKING:
    from subtype_explorer.cohort import Cohort

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
INPUT = click.Path(exists=True, path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)

cohorts_option = click.option("--cohorts", type=FOLDER, required=True, help="The folder of reference cohorts.")
only_option = click.option("--only", multiple=True, metavar="STEP", help="Run this step alone; may be repeated.")


def _pairs(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if odd := [each for each in given if "=" not in each]:
        raise click.BadParameter(f"'{odd[0]}' is not of the form {parameter.metavar}.")
    return dict(each.split("=", 1) for each in given)


def input_options(command: Callable[..., None]) -> Callable[..., None]:
    """The files, and one option for each field of Corrections."""
    mapping: dict[str, Any] = {"multiple": True, "callback": _pairs}
    options = (
        click.argument("expression", nargs=-1, required=True, type=INPUT),
        click.option("--clinical", multiple=True, type=INPUT, help="A clinical sheet; may be repeated."),
        click.option("--units", help="Such as counts, tpm, log2-fpkm-0.1, log2-array, nanostring or centred."),
        click.option("--genes-in", type=click.Choice(["rows", "columns"]), help="Which way the matrix lies."),
        click.option("--gene-ids", type=click.Choice(["symbol", "entrez", "ensembl", "probe"]), help="Ids to go by."),
        click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark."),
        click.option("--role", "roles", metavar="FILE=ROLE", help=f"One of {', '.join(Role)}.", **mapping),
        click.option("--column", "columns", metavar="FIELD=COLUMN", help="A clinical field's column.", **mapping),
        click.option("--coding", "codings", metavar="FIELD=CODING", help="Such as os_days=months.", **mapping),
    )
    for option in reversed(options):
        command = option(command)
    return command


def _read(expression: tuple[Path, ...], clinical: tuple[Path, ...], out: Path | None, **given: Any) -> "Cohort":
    """Read the files, and say on standard error how they were read."""
    from subtype_explorer.ingest.account import account
    from subtype_explorer.ingest.assembly import assemble
    from subtype_explorer.ingest.findings import refuse_open_questions

    if out and not out.parent.is_dir():
        raise InputError(f"--out: there is no folder {out.parent}.")
    if out and out.is_file() and any(map(out.samefile, expression + clinical)):
        raise InputError(f"--out: {out} is one of the input files. Choose another name.")
    roles = {name: Role.CLINICAL for path in clinical for name in (path.name, str(path))} | given["roles"]
    cohort, findings = assemble([*expression, *clinical], Corrections(**(given | {"roles": roles})))
    if strays := [name for name in given["roles"] if not any(name in file.name for file in findings.files)]:
        raise InputError(f"--role: no file is called {strays[0]}. Give its name without the folder.")
    refuse_open_questions(findings.questions)
    click.echo("\n".join(account(cohort, findings)), err=True)
    return cohort


def _write(out: Path, content: bytes) -> None:
    try:
        out.write_bytes(content)
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}.") from error


@click.group(commands=COMMANDS)
@click.version_option(VERSION, prog_name="Subtype Explorer")
@click.option("--models", type=click.Path(file_okay=False), help="Use, or train into, this folder of models.")
def subtypes(models: str | None) -> None:
    """Breast cancer subtypes from expression data. For research use only."""
    if models:
        os.environ["SUBTYPES_MODELS"] = models


@subtypes.command()
@input_options
@click.option("--out", type=OUTPUT, help="Write here, not to standard output.")
def classify(out: Path | None, **inputs: Any) -> None:
    """Write one CSV row of calls per sample. EXPRESSION is any mix of files, folders and archives."""
    gc.disable()  # the process is short, and makes many objects but few cycles

    from subtype_explorer.export import to_csv
    from subtype_explorer.methods import runner

    content = to_csv(runner.classify(_read(out=out, **inputs)))
    if out:
        _write(out, content)
    else:
        click.echo(content, nl=False)


@subtypes.command()
@input_options
@click.option("--out", type=OUTPUT, required=True, help="The HTML file to write.")
@click.option("--hide-ids", is_flag=True, help="Number the samples instead of naming them.")
def report(out: Path, hide_ids: bool, **inputs: Any) -> None:
    """Write one HTML file that works offline: every analysis of a cohort, or the page of a single tumour."""
    from subtype_explorer.components.report import Wishes, cohort_report
    from subtype_explorer.dataset import Dataset
    from subtype_explorer.methods import runner
    from subtype_explorer.pages.catalogue import PAGES
    from subtype_explorer.resources import models_version
    from subtype_explorer.store.hashes import input_hash

    cohort, files = _read(out=out, **inputs), inputs["expression"] + inputs["clinical"]
    name, results = files[0].resolve().name, runner.classify(cohort)
    dataset = Dataset("report", name, cohort, results, input_hash=input_hash(files), models_version=models_version())
    _write(out, cohort_report(dataset, PAGES, Wishes(hide_ids=hide_ids)).encode())


@subtypes.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_dir_option
def import_sspbc(file: Path) -> None:
    """Add Staaf's published predictors, from sspbc.models.rda, to the results."""
    from subtype_explorer.methods.sspbc import import_models

    import_models(file)
    click.echo("Imported. Results now have the sspbc_* columns.")


@subtypes.command()
@cohorts_option
@only_option
def train(cohorts: Path, only: tuple[str, ...]) -> None:
    """Fit the models on reference cohorts."""
    from subtype_explorer.training import steps

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    steps.train(cohorts, only)


@subtypes.command()
@cohorts_option
@only_option
def validate(cohorts: Path, only: tuple[str, ...]) -> None:
    """Measure the models on patients that they did not see."""
    from subtype_explorer.training import steps

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    click.echo(steps.as_text(steps.validate(cohorts, only)))


def main() -> None:
    # Our matrix products are small, and idle BLAS threads spin on the cores that parsing and other users need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        subtypes()
    except InputError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)


if __name__ == "__main__":
    main()
