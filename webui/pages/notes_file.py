"""The whole-file editor."""

from difflib import unified_diff
from itertools import islice

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.core.errors import Conflict, TooLarge
from webui.core.masking import MARKER
from webui.pages import references
from webui.pages.page import Page, get, post
from webui.store.entry import PERSON
from webui.store.rewriting import revision_of, save_text

# In any script this fits one request, and the browser's room for a draft.
_MAX_CHARS = 900_000
_SHOWN_LINES = 60


def show(page: Page) -> Response:
    file = references.file_at(page, page.text("file"))
    text = page.store.load(file).text
    if len(text) > _MAX_CHARS:
        raise TooLarge("notes.file_too_long", path=file.path, limit=_MAX_CHARS)
    return page.render("notes/_file.html", file=file, text=text, revision=revision_of(text))


def save(page: Page) -> Response:
    store, file, text = page.store, references.file_at(page, page.text("file")), page.text("text")
    try:
        batch = save_text(store, file, text, page.text("over") or page.text("revision"), PERSON)
    except Conflict:
        theirs = store.load(file).text
        lines = islice(unified_diff(theirs.splitlines(), text.splitlines(), n=0, lineterm=""), 2, None)
        changes = list(islice((line for line in lines if not line.startswith("@@")), _SHOWN_LINES))
        return page.render("notes/_file_clash.html", status=409, file=file, changes=changes, over=revision_of(theirs))
    is_masked = store.load(file).text.count(MARKER) > text.count(MARKER)
    undo = batch if store.history.of_batch(batch) else ""
    return page.done(page.t("notes.masked" if is_masked else "pages.saved"), undo=undo)


routes: list[BaseRoute] = [get("/notes/file", show), post("/notes/file", save)]
