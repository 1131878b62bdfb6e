"""Settings for where memory is kept: the folder browser, export and import."""

import os
from io import BytesIO
from pathlib import Path

from starlette.datastructures import UploadFile
from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.core.errors import Refusal
from webui.pages.page import Page, get, post
from webui.store import bundle, bundle_import

_LISTED = 500


def browse(page: Page) -> Response:
    """Opens the nearest folder that exists. A typed one that does not can still be chosen, and is made on saving."""
    home, typed = page.store.home, page.text("path").strip().strip('"')
    wanted = Path(os.path.normpath(home.user / home.expand(typed.replace("\0", ""))))
    folder = next((each for each in (wanted, *wanted.parents) if os.path.isdir(each)), home.user)  # noqa: PTH112
    names, problem = [], ""
    try:
        with os.scandir(folder) as found:
            names = [each.name for each in found if os.path.isdir(each) and each.name.isprintable()]  # noqa: PTH112
    except OSError as error:
        problem = page.t("store.unreadable", path=folder, cause=error.strerror)
    names.sort(key=lambda name: (name.startswith("."), name.casefold()))
    return page.render(
        "settings/_browser.html",
        key=page.choice("key", "userMemoryDir", "memoryRoot", "projectMemoryDir"),
        wanted=wanted,
        folder=folder,
        names=names[:_LISTED],
        more=max(0, len(names) - _LISTED),
        problem=problem,
    )


def export(page: Page) -> Response:
    bundle.export(page.store, packed := BytesIO())
    headers = {"Content-Disposition": f'attachment; filename="{bundle.archive_name(page.store)}"'}
    return Response(packed.getvalue(), headers=headers, media_type="application/zip")


def import_archive(page: Page) -> Response:
    if not isinstance(upload := page.form.get("archive"), UploadFile):
        raise Refusal("bundle.no_file")
    try:
        return page.render("settings/_imported.html", done=bundle_import.merge(page.store, upload.file), refusal=None)
    except Refusal as refusal:
        return page.render("settings/_imported.html", status=refusal.status, refusal=refusal)


routes: list[BaseRoute] = [
    get("/settings/folders", browse),
    get("/settings/export", export),
    post("/settings/import", import_archive),
]
