"""`dsh-memory demo`."""

import click

COMMANDS: list[click.Command] = []
