"""Text for a model, from the files in `templates/prompts`. Values are data and are never read as a template."""

from functools import cache
from typing import TYPE_CHECKING

from webui.core.assets import TEMPLATES

if TYPE_CHECKING:
    from jinja2 import Environment


def prompt(name: str, /, **values: object) -> str:
    return _environment().get_template(f"{name}.txt").render(values).strip()


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(TEMPLATES / "prompts")
    return Environment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, auto_reload=False
    )
