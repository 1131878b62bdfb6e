"""One request to a panel: who asks, for which project, and the ways to answer."""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from webui.api.guard import MAX_REQUEST_MB
from webui.core.catalogue import Language, translate
from webui.core.errors import Refusal
from webui.core.settings import Settings
from webui.pages import projects, templating
from webui.store.caller import Caller, Visit
from webui.store.store import Store
from webui.store.workspaces import Workspace
from webui.tools.memory import Memory

ROOT = "/memory/"
_MAX_FIELDS = 5000


class Page:
    """Templates get it as `page`, and its `t`, `url` and `here` by those names."""

    def __init__(self, request: Request, form: FormData | None = None) -> None:
        self.request = request
        self.memory: Memory = request.app.state.memory
        self.store: Store = self.memory.store
        self.query = request.query_params
        self.form = form or FormData()
        self.session = self._given("session")[:200]
        self.view = self.choice("view", "alone", "main", "tab", "settings")
        self.theme = self.choice("theme", "", "light", "dark")

    @cached_property
    def settings(self) -> Settings:
        """Never raises, so that a page can show what is wrong with the file."""
        return self.store.settings.lenient()

    @cached_property
    def language(self) -> Language:
        return self.settings.language(self._given("lang") or self.request.headers.get("accept-language", ""))

    @cached_property
    def cwd(self) -> str:
        """With none in the address, the project last worked on."""
        with suppress(Refusal):
            return self._given("cwd") or projects.latest(self.store)
        return ""

    @cached_property
    def workspace(self) -> Workspace:
        return self.store.workspaces.resolve(self.cwd)

    @cached_property
    def caller(self) -> Caller:
        return self.memory.caller(Visit(cwd=self.cwd, session=self.session))

    @cached_property
    def project(self) -> Workspace | None:
        """For the frame, which is also drawn around the news that there is no such project."""
        with suppress(Refusal):
            return self.workspace
        return None

    def text(self, name: str, default: str = "") -> str:
        """From the path, else the form, else the address."""
        value = self.request.path_params.get(name, self.form.get(name, self.query.get(name)))
        return value.replace("\r\n", "\n") if isinstance(value, str) else default

    def texts(self, name: str) -> list[str]:
        return [value for value in self.form.getlist(name) or self.query.getlist(name) if isinstance(value, str)]

    def choice(self, name: str, *allowed: str) -> str:
        """The first of `allowed` stands in for anything else."""
        return value if (value := self.text(name)) in allowed else allowed[0]

    def number(self, name: str, default: int = 1) -> int:
        return int(value) if (value := self.text(name)).isdecimal() and len(value) < 10 else default

    def day(self, name: str = "day") -> date | None:
        if not (value := self.text(name)):
            return None
        with suppress(ValueError):
            if 1000 <= (day := date.fromisoformat(value)).year < 9000:
                return day
        raise Refusal("pages.bad_day", day=value[:40])

    def t(self, key: str, /, **values: object) -> str:
        return translate(self.language, key, **values)

    def url(self, path: str = "", /, **query: object) -> str:
        """An address below `/memory/` that keeps the project, session and look. None and "" are left out."""
        pairs = [(name, value) for name, value in {**self._carried, **query}.items() if value not in (None, "")]
        return f"{ROOT}{path}?{urlencode(pairs, doseq=True)}".removesuffix("?")

    def here(self, **changes: object) -> str:
        """This address with some of its query changed."""
        kept = {name: value for name, value in self.query.items() if name != "token"}
        return self.url(self.request.scope["path"].removeprefix(ROOT), **{**kept, **changes})

    def back(self, **changes: object) -> str:
        """In an action, the address of the page that it came from, with some of its query changed."""
        source = urlsplit(self.request.headers.get("hx-current-url", ""))
        return self.url(source.path.removeprefix(ROOT), **{**dict(parse_qsl(source.query)), **changes})

    def html(self, template: str, /, **values: Any) -> str:
        found = templating.environment().get_template(template)
        return found.render(page=self, t=self.t, url=self.url, here=self.here, **values)

    def render(self, template: str, /, *, status: int = 200, **values: Any) -> Response:
        return HTMLResponse(self.html(template, **values), status)

    def done(self, message: str = "", *, undo: str = "", go: str = "") -> Response:
        """Ends an action: the draft is dropped, the dialog closes, a toast shows and the page refreshes or goes on."""
        news = {"message": message, "undo": undo and self.url(f"undo/{undo}"), "go": go}
        return Response(status_code=204, headers={"Memory-Done": json.dumps(news)})

    def redirect(self, address: str) -> Response:
        return RedirectResponse(address, 303)

    @cached_property
    def _carried(self) -> dict[str, object]:
        view = "" if self.view == "alone" else self.view
        return {
            "cwd": self.cwd,
            "session": self.session,
            "lang": self._given("lang"),
            "theme": self.theme,
            "view": view,
        }

    def _given(self, name: str) -> str:
        return self.query.get(name, "")


Handler = Callable[[Page], Response]


def get(path: str, handler: Handler) -> Route:
    """Handlers run in a thread, so they may read files."""

    def endpoint(request: Request) -> Response:
        return handler(Page(request))

    return Route(path, endpoint)


def post(path: str, handler: Handler) -> Route:
    async def endpoint(request: Request) -> Response:
        async with request.form(max_fields=_MAX_FIELDS, max_part_size=MAX_REQUEST_MB << 20) as form:
            return await run_in_threadpool(handler, Page(request, form))

    return Route(path, endpoint, methods=["POST"])
