"""`dsh-memory export` and `dsh-memory import`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO

import click

from webui.cli.console import json_option, language, opened, print_json, say
from webui.core import files
from webui.core.catalogue import translate
from webui.core.errors import Refusal


@click.command()
@click.argument("archive", default=".", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace ARCHIVE if it exists.")
@json_option
def export(archive: Path, force: bool, as_json: bool) -> None:
    """Write all memory to one ZIP archive. For a folder, the archive gets a dated name inside it."""
    from io import BytesIO

    from webui.store import bundle

    with opened() as memory:
        path = (archive / bundle.archive_name(memory.store) if archive.is_dir() else archive).absolute()
        if path.exists() and not force:
            raise Refusal("bundle.exists", path=path)
        with _progress("bundle.exporting") as progress:
            done = bundle.export(memory.store, packed := BytesIO(), progress)
        files.replace(path, packed.getvalue())
    if as_json:
        print_json({"path": str(path), **asdict(done)})
    else:
        say("bundle.exported", path=path, count=done.files)


@click.command("import")
@click.argument("archive", type=click.File("rb"))
@json_option
def import_(archive: BinaryIO, as_json: bool) -> None:
    """Merge an exported ARCHIVE into this memory. What is already here stays as it is."""
    from io import BytesIO

    from webui.store import bundle_import, bundle_reading

    # A pipe cannot be searched, and one byte past the limit is enough to refuse it.
    source = archive if archive.seekable() else BytesIO(archive.read((bundle_reading.MAX_ARCHIVE_MB << 20) + 1))
    with opened() as memory, _progress("bundle.importing") as progress:
        done = bundle_import.merge(memory.store, source, progress)
    problems = [problem.message(language()) for problem in done.problems]
    if as_json:
        print_json({**{name: getattr(done, name) for name in bundle_import.COUNTS}, "problems": problems})
    else:
        click.echo("\n".join(done.lines(language())))
        for problem in problems:
            click.echo(problem, err=True)
    if problems:
        raise click.exceptions.Exit(1)


@contextmanager
def _progress(key: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(translate(language(), key), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


COMMANDS = [export, import_]
