"""The commands that host the app. Imported by `subtypes --help`, so heavy imports stay inside the commands."""

import click

COMMANDS: list[click.Command] = []
