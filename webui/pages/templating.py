"""The templates' environment: escaping always on, dates in the reader's language, icons."""

import tomllib
from datetime import date, datetime
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from webui.core.assets import TEMPLATES
from webui.core.text import one_line, shorten

if TYPE_CHECKING:
    from jinja2 import Environment
    from jinja2.runtime import Context
    from markupsafe import Markup


@cache
def environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context

    from webui.pages import markdown, references

    made = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.globals["icon"] = _icon
    made.filters.update(
        markdown=markdown.blocks,
        plain=markdown.plain,
        inline=markdown.inline,
        brief=lambda text, chars=80: shorten(one_line(text), chars),
        number="{:,}".format,
        dashed=lambda attributes: {name.replace("_", "-"): value for name, value in attributes.items()},
        day=pass_context(_day),
        moment=pass_context(_moment),
        path=pass_context(_path),
        entry_ref=references.of_entry,
        file_ref=references.of_file,
        ago=pass_context(_ago),
    )
    return made


@cache
def _icon(name: str) -> "Markup":
    from markupsafe import Markup

    return Markup('<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d="{}"/></svg>').format(
        _paths()[name]
    )


@cache
def _paths() -> dict[str, str]:
    return tomllib.loads((TEMPLATES / "icons.toml").read_text("utf-8"))


def _day(context: "Context", day: date, skeleton: str = "") -> str:
    """`skeleton` is a CLDR one, such as `MMMEd`. Without it the year shows only when it is not this one."""
    page = context["page"]
    return _formatted(day, skeleton or ("MMMd" if day.year == page.store.clock.now().year else "yMMMd"), page.language)


@lru_cache(maxsize=2000)
def _formatted(day: date, skeleton: str, language: str) -> str:
    from babel.dates import format_skeleton

    return format_skeleton(skeleton, datetime(day.year, day.month, day.day), locale=language)


def _path(context: "Context", path: object) -> str:
    """With `~` for the user's home folder."""
    text, user = str(path), str(context["page"].store.home.user)
    return f"~{text[len(user) :]}" if text.startswith((f"{user}/", f"{user}\\")) else text


def _moment(context: "Context", moment: datetime) -> str:
    moment = moment.astimezone()
    is_today = moment.date() == context["page"].store.clock.now().date()
    return f"{moment:%H:%M}" if is_today else f"{_day(context, moment.date())} {moment:%H:%M}"


def _ago(context: "Context", moment: datetime) -> str:
    from babel.dates import format_timedelta

    page = context["page"]
    gap = moment - page.store.clock.now()
    if abs(gap.total_seconds()) < 60:
        return str(page.t("pages.just_now"))
    return format_timedelta(gap, threshold=1, add_direction=True, locale=page.language)
