"""The `subtypes` command. Each command imports what it needs, so that `--help` answers at once."""

import logging
import os
import sys
from pathlib import Path

import click

from api.commands import COMMANDS
from core.errors import InputError

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
INPUT = click.Path(exists=True, path_type=Path)

cohorts_option = click.option("--cohorts", type=FOLDER, required=True, help="The folder of reference cohorts.")
only_option = click.option("--only", multiple=True, metavar="STEP", help="Run this step alone; may be repeated.")


@click.group(commands=COMMANDS)
@click.option("--models", type=click.Path(file_okay=False), help="Use, or train into, this folder of models.")
def subtypes(models: str | None) -> None:
    """Breast cancer subtypes from expression data. For research use only."""
    if models:
        os.environ["SUBTYPES_MODELS"] = models


@subtypes.command()
@click.argument("expression", nargs=-1, required=True, type=INPUT)
@click.option("--units", help="The units of the expression values, if they are not recognised.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write here, not to standard output.")
def classify(expression: tuple[Path, ...], units: str | None, out: Path | None) -> None:
    """Write one CSV row of calls per sample."""
    from core.ingest import Corrections, read_cohort
    from core.methods import runner

    runner.classify(read_cohort(expression, Corrections(units=units))).to_csv(out or sys.stdout)


@subtypes.command()
@cohorts_option
@only_option
def train(cohorts: Path, only: tuple[str, ...]) -> None:
    """Fit the models on reference cohorts."""
    from core.training import steps

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    steps.train(cohorts, only)


@subtypes.command()
@cohorts_option
@only_option
def validate(cohorts: Path, only: tuple[str, ...]) -> None:
    """Measure the models on patients that they did not see."""
    from core.training import steps

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    click.echo(steps.as_text(steps.validate(cohorts, only)))


def main() -> None:
    try:
        subtypes()
    except InputError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)


if __name__ == "__main__":
    main()
