"""`dsh-memory`. Each command imports what it needs when it runs, so that the others stay quick."""

import io
import sys
from typing import Any

import click

from webui.cli import bundle, demo, host, memory, serving
from webui.cli.console import language
from webui.core.errors import Refusal


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            raise click.ClickException(refusal.message(language())) from refusal


@click.group(
    cls=Commands, commands=[*host.COMMANDS, *serving.COMMANDS, *demo.COMMANDS, *memory.COMMANDS, *bundle.COMMANDS]
)
@click.version_option(package_name="dsh-auto-memory")
def main() -> None:
    """Memory for DeepSeek Harness."""
    # On Windows a pipe gets the legacy code page, which cannot hold most memories.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
