"""The commands that host the app. Imported by `subtypes --help`, so heavy imports stay inside the commands."""

import os
import sys
from pathlib import Path

import click


def _use_data_folder(context: click.Context, parameter: click.Parameter, folder: Path | None) -> None:
    if folder:
        os.environ["SUBTYPES_DATA_DIR"] = str(folder.absolute())


data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_use_data_folder,
    expose_value=False,
    help="Where accounts, cohorts and imported models are kept. Default: SUBTYPES_DATA_DIR, or your user data folder.",
)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but a loopback address requires sign-in.")
@click.option("--port", type=click.IntRange(1, 65535), default=8050, show_default=True)
@data_dir_option
def serve(host: str, port: int) -> None:
    """Serve the dashboard."""
    from ..core.store.folder import open_store
    from . import serving

    open_store()
    serving.serve(host, port)


@click.command()
@data_dir_option
def worker() -> None:
    """Run the jobs of a server that shares this data folder and SUBTYPES_REDIS_URL."""
    import logging

    from ..core.jobs.supervisor import supervise
    from ..core.store.folder import open_store

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("subtype_explorer.core.jobs").setLevel(logging.INFO)
    open_store()
    supervise()


@click.group()
@data_dir_option
def users() -> None:
    """Manage the accounts of a hosted app."""


def _new_password() -> str:
    """From the terminal or a pipe; never from an argument, which other users of the machine could see."""
    if sys.stdin.isatty():
        return click.prompt("Password", hide_input=True, confirmation_prompt=True)
    return sys.stdin.readline().rstrip("\r\n")


@users.command()
@click.argument("name")
@click.option("--take-local-cohorts", is_flag=True, help="Give it the cohorts from before there were accounts.")
@data_dir_option
def add(name: str, take_local_cohorts: bool) -> None:
    """Add an account. From the first one on, everybody signs in, on this machine too."""
    from ..core.store import users as accounts
    from ..core.store.library import Library

    click.echo(f"Added {accounts.add_user(name, _new_password(), take_local_cohorts).name}.")
    unclaimed = all(user.owner != accounts.LOCAL for user in accounts.users())
    if unclaimed and Library(accounts.LOCAL).cohorts():
        click.echo("The cohorts from before there were accounts are kept for one added with --take-local-cohorts.")


@users.command("list")
@data_dir_option
def list_users() -> None:
    """List the accounts."""
    from ..core.store import users as accounts

    for user in accounts.users():
        click.echo(user.name)


@users.command()
@click.argument("name")
@data_dir_option
def password(name: str) -> None:
    """Set a new password, which signs the account out everywhere."""
    from ..core.store.users import set_password

    set_password(name, _new_password())


@users.command()
@click.argument("name")
@data_dir_option
def token(name: str) -> None:
    """Print a new API token. The account's last one stops working."""
    from ..core.store.users import issue_token

    click.echo(issue_token(name))


@users.command()
@click.argument("name")
@click.confirmation_option(prompt="Remove the account with all its cohorts and links?")
@data_dir_option
def remove(name: str) -> None:
    """Remove an account with its cohorts and links."""
    from ..core.store.library import Library
    from ..core.store.users import existing_user, remove_user

    Library(existing_user(name).owner).delete_everything()
    remove_user(name)


COMMANDS: list[click.Command] = [serve, worker, users]
