"""The Connect panel."""

from collections.abc import Sequence
from dataclasses import dataclass

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.connect import importing, listing
from webui.connect.formats import FORMATS
from webui.connect.formats.conventions import is_loaded_by_dsh
from webui.connect.linking import format_named
from webui.connect.listing import Row, State
from webui.connect.sources import Format, Source
from webui.core.errors import StorageFault
from webui.pages.page import Page, get, post
from webui.tools.connect import rows


@dataclass(frozen=True, slots=True)
class Group:
    """One tool's sources: those that concern this project or need an answer, and the others."""

    first: Format
    near: Sequence[Row]
    far: Sequence[Row]

    @property
    def states(self) -> set[State]:
        return {row.state for row in (*self.near, *self.far)}

    @property
    def is_linked_together(self) -> bool:
        """Whether "Link all" would do more than one row's button."""
        sources = [row.source for row in (*self.near, *self.far) if row.source.files]
        return len(sources) > 1 and not all(source.in_repository for source in sources)


def show(page: Page) -> Response:
    broken = None
    try:
        page.memory.connect.links.saved()
    except StorageFault as fault:
        broken = fault
    return page.render("connect/page.html", groups=_groups(page, tuple(FORMATS.values())), broken=broken)


def show_others(page: Page) -> Response:
    return page.render("connect/_others.html", groups=_groups(page, _formats_of_tool(page)))


def show_preview(page: Page) -> Response:
    source = _source(page)
    loaded = {found.path for found in source.files if is_loaded_by_dsh(found)}
    samples = listing.preview(page.store, source)
    return page.render("connect/_preview.html", source=source, samples=samples, loaded=loaded)


def link(page: Page) -> Response:
    source, linking = _source(page), page.memory.connect.linking
    if source.unplaced:
        linking.place(page.workspace, source, page.text("project"))
    else:
        linking.link(page.workspace, [source], to_user=page.text("target") == "user")
    return page.done(page.t("connect.linked"))


def unlink(page: Page) -> Response:
    page.memory.connect.linking.unlink(page.workspace, [_source(page)])
    return page.done(page.t("connect.unlinked"))


def link_all(page: Page) -> Response:
    connect = page.memory.connect
    allowed = [each for each in _formats_of_tool(page) if connect.links.is_allowed(each.id)]
    connect.linking.link_everywhere(page.workspace, allowed)
    return page.done(page.t("connect.linked"))


def unlink_all(page: Page) -> Response:
    page.memory.connect.linking.unlink(page.workspace, [], everywhere=_formats_of_tool(page))
    return page.done(page.t("connect.unlinked"))


def switch(page: Page) -> Response:
    page.memory.connect.linking.switch(format_named(page.text("source")), on=page.text("to") == "on")
    return page.done()


def show_import(page: Page) -> Response:
    source = _source(page)
    return page.render("connect/_import.html", source=source, offers=importing.offers(page.store, source))


def apply_import(page: Page) -> Response:
    """Only the boxes that the person changed count, so a dialog left open undoes nothing done elsewhere."""
    source, ticked, before = _source(page), set(page.texts("ticked")), set(page.texts("was"))
    if page.text("all"):
        ticked = before | {offer.id for offer in importing.offers(page.store, source)}
    outcome = importing.choose(page.store, source, ticked - before, before - ticked)
    counts = {"imported": outcome.added, "taken_back": outcome.removed, "kept": outcome.kept}
    news = [page.t(f"connect.{name}", count=count) for name, count in counts.items() if count]
    undo = outcome.batch if news else ""
    for offer, refusal in outcome.refused[:1]:
        cause = refusal.message(page.language)
        news.append(page.t("connect.refused", count=len(outcome.refused), name=offer.found.path.name, cause=cause))
    return page.done(" ".join(news) or page.t("connect.unchanged"), undo=undo)


def _groups(page: Page, formats: Sequence[Format]) -> list[Group]:
    by_tool: dict[str, list[Row]] = {}
    for row in rows(page.memory, page.workspace, formats):
        by_tool.setdefault(row.source.format.tool, []).append(row)
    groups = []
    for found in by_tool.values():
        far = sorted(
            (row for row in found if not _is_near(row)), key=lambda row: (row.source.unplaced, row.source.owner)
        )
        near = sorted((row for row in found if _is_near(row)), key=lambda row: not row.source.project)
        groups.append(Group(found[0].source.format, near, far))
    return groups


def _is_near(row: Row) -> bool:
    return bool(row.here or row.source.faults or len(row.source.candidates) > 1)


def _source(page: Page) -> Source:
    return page.memory.connect.linking.source(page.workspace, page.text("source"), page.text("key"))


def _formats_of_tool(page: Page) -> list[Format]:
    tool = format_named(page.text("source")).tool
    return [each for each in FORMATS.values() if each.tool == tool]


routes: list[BaseRoute] = [
    get("/connect", show),
    get("/connect/others", show_others),
    get("/connect/preview", show_preview),
    get("/connect/import", show_import),
    post("/connect/import", apply_import),
    post("/connect/link", link),
    post("/connect/unlink", unlink),
    post("/connect/link-all", link_all),
    post("/connect/unlink-all", unlink_all),
    post("/connect/switch", switch),
]
