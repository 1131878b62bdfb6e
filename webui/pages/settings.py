"""The Settings page: the form, what applies at once, and the repair of a broken settings file."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.connect.formats import FORMATS
from webui.connect.linking import format_named
from webui.core import files
from webui.core.errors import Refusal
from webui.core.events import Change
from webui.core.settings_file import InvalidSettings
from webui.pages import settings_debug, settings_storage
from webui.pages.page import Page, get, post
from webui.pages.paging import paged
from webui.pages.settings_form import AT_ONCE, fields_of
from webui.search.models import DEFAULT_MODEL
from webui.store import relocation
from webui.store.bundle_reading import MAX_ARCHIVE_MB
from webui.store.project_root import identity
from webui.store.workspaces import Workspace

SECTIONS = ("general", "recall", "learning", "projects", "storage", "debug")


def show(page: Page) -> Response:
    try:
        settings = page.store.settings.current()
    except Refusal as refusal:
        return _show_broken(page, refusal)
    return page.render(
        "settings/page.html",
        sections=SECTIONS,
        section=page.choice("section", *SECTIONS),
        fields=fields_of(settings),
        default_model=DEFAULT_MODEL,
        places={"userMemoryDir": page.store.layout.user.folder, "memoryRoot": page.store.layout.root},
        limit=MAX_ARCHIVE_MB,
    )


def save(page: Page) -> Response:
    """Only what differs from the form as it was shown is saved, so that a change made elsewhere stays."""
    values, errors = {}, {}
    for key, field in fields_of(page.store.settings.current()).items():
        if key not in AT_ONCE and (typed := page.text(key)) != page.text(f"was-{key}", typed):
            try:
                values[key] = field.read(typed)
            except Refusal as refusal:
                errors[key] = refusal.message(page.language)
    try:
        if (shared := values.get("projectMemoryDir")) and not page.store.home.expand(str(shared)).is_absolute():
            errors["projectMemoryDir"] = page.t("settings.not_a_folder")
        page.store.settings.preview(values)
        if not errors:
            return page.done(_saved(page, relocation.save_settings(page.store, values)))
    except InvalidSettings as invalid:
        errors.update(_problems(page, invalid))
    except relocation.UnfitFolder as unfit:
        errors[unfit.setting] = unfit.message(page.language)
    return page.render("settings/_errors.html", status=422, errors=errors)


def apply_look(page: Page) -> Response:
    page.store.settings.update({key: page.text(key) for key in AT_ONCE if page.text(key)})
    return page.done()


def list_models(page: Page) -> Response:
    model = page.memory.model
    return page.render("settings/_models.html", routes=model.routes() if model else None)


def show_semantic(page: Page) -> Response:
    return page.render("settings/_semantic.html", embeddings=page.memory.index.status().embeddings)


def list_projects(page: Page) -> Response:
    return page.render("settings/_projects.html", projects=paged(_projects(page), page.number("page")))


def switch_project(page: Page) -> Response:
    address = page.text("project")
    workspace = next((each for each in _projects(page) if each.address == address), None)
    page.store.workspaces.switch(workspace or page.store.workspaces.resolve(address), on=bool(page.text("on")))
    return page.done()


def list_sources(page: Page) -> Response:
    allowed = page.memory.connect.links.is_allowed
    return page.render("settings/_sources.html", sources={name: allowed(name) for name in FORMATS})


def switch_source(page: Page) -> Response:
    page.memory.connect.linking.switch(format_named(page.text("source")), on=bool(page.text("on")))
    return page.done()


def repair(page: Page) -> Response:
    """Saves the text as it is: the file is broken already, and the page then says whether it still is."""
    path = page.store.settings.path
    files.replace(path, page.text("text").encode(), page.text("stamp"))
    page.store.changes.publish(Change("settings"))
    return page.done(page.t("pages.saved"))


def use_default(page: Page) -> Response:
    try:
        page.store.settings.current()
    except InvalidSettings as invalid:
        page.store.settings.update(dict.fromkeys(invalid.problems))
    return page.done(page.t("pages.saved"))


def start_afresh(page: Page) -> Response:
    path = page.store.settings.path
    kept = path.with_name(f"{path.name}.broken-{page.store.clock.now():%Y%m%d-%H%M%S}")
    with files.writing(path), suppress(FileNotFoundError):
        path.rename(kept)
    files.replace(path, b"{}\n")
    page.store.changes.publish(Change("settings"))
    return page.done(page.t("settings.broken_kept", name=kept.name))


def _show_broken(page: Page, refusal: Refusal) -> Response:
    text, stamp = None, files.stamp(page.store.settings.path)
    with suppress(Refusal):
        text = files.read_text(Path(str(refusal.values["path"])))[0]
    problems = _problems(page, refusal) if isinstance(refusal, InvalidSettings) else {}
    return page.render("settings/broken.html", refusal=refusal, problems=problems, text=text, stamp=stamp)


def _problems(page: Page, invalid: InvalidSettings) -> Mapping[str, str]:
    fields, problems = fields_of(page.settings), {}
    for key in invalid.problems:
        if (field := fields.get(key)) is None:
            problems[key] = page.t(f"settings.wants_{key}")
        elif field.control in ("number", "time"):
            problems[key] = page.t("settings.not_in_range", least=field.least, most=field.most)
        elif field.control == "folder":
            problems[key] = page.t("settings.not_a_folder")
        else:
            problems[key] = page.t(f"settings.wants_{field.control}", choices=", ".join(field.choices))
    return problems


def _saved(page: Page, moved: relocation.Relocated) -> str:
    news = [page.t(f"settings.files_{name}", count=count) for name, count in asdict(moved).items() if count]
    return " ".join([page.t("pages.saved"), *news])


def _projects(page: Page) -> list[Workspace]:
    """Those with memory, the open one, and any that was switched off before it had memory."""
    store = page.store
    paths = (path.rstrip("/\\") for path in page.settings.disabled_projects)
    named = [Workspace(path, path, store.layout.project("default")) for path in paths]
    found = (*named, *store.workspaces.all(), *filter(None, [page.project]))
    projects = {identity(each.path or each.address).rstrip("/\\"): each for each in found}
    return [projects[key] for key in sorted(projects) if key != "memory:default"]


routes: list[BaseRoute] = [
    get("/settings", show),
    post("/settings", save),
    post("/settings/look", apply_look),
    get("/settings/models", list_models),
    get("/settings/semantic", show_semantic),
    get("/settings/projects", list_projects),
    post("/settings/projects", switch_project),
    get("/settings/sources", list_sources),
    post("/settings/sources", switch_source),
    post("/settings/repair", repair),
    post("/settings/defaults", use_default),
    post("/settings/afresh", start_afresh),
    *settings_storage.routes,
    *settings_debug.routes,
]
