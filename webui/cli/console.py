"""What the commands share: the reader's language, common options and the home's memory."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from webui.core.catalogue import Language, translate
from webui.core.events import Changes
from webui.core.settings_file import SettingsFile
from webui.store.home import Home

if TYPE_CHECKING:
    from webui.tools.memory import Memory


def _absolute(context: click.Context, parameter: click.Parameter, value: str) -> str:
    from webui.store.project_root import is_windows

    return value if is_windows(value) or value.startswith("memory:") else str(Path(value).expanduser().absolute())


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
cwd_option = click.option("--cwd", default=".", callback=_absolute, metavar="FOLDER", help="A folder in the project.")


def language() -> Language:
    return SettingsFile(Home.find().dsh, Changes()).lenient().language()


def say(key: str, *, err: bool = False, **values: object) -> None:
    click.echo(translate(language(), key, **values), err=err)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


@contextmanager
def opened() -> Iterator["Memory"]:
    from webui.tools.memory import Memory

    with closing(Memory(Home.find())) as memory:
        yield memory
