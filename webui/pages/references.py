"""How a form names a file or an entry: only ever within the shelves of the page's project."""

from collections.abc import Sequence

from webui.core.errors import Conflict, NotFound
from webui.pages.page import Page
from webui.store.entry import Entry, MemoryFile, hashed_id
from webui.store.shelf import Shelf


def shelves(page: Page) -> Sequence[Shelf]:
    """The user's is among them even while it is switched off, because a person may still tidy it."""
    return page.store.layout.user, *page.workspace.shelves


def of_file(file: MemoryFile) -> str:
    folder = file.path.parent.name
    below = f"{folder}/" if folder in ("archive", "reflections", "handoff") and file.shelf != "user" else ""
    return f"{hashed_id(file.shelf)}/{below}{file.path.name}"


def of_entry(entry: Entry) -> str:
    """Holds a digest of the text, so that an action never lands on words that the person has not seen."""
    return f"{entry.id}.{hashed_id(entry.text)}.{of_file(entry.file)}"


def file_at(page: Page, reference: str) -> MemoryFile:
    name, *parts = reference.split("/")
    if parts and "\\" not in reference and "\0" not in reference:
        for shelf in shelves(page):
            if hashed_id(shelf.name) == name and (file := shelf.file_named(tuple(parts))):
                return file
    raise NotFound("notes.no_file")


def present(page: Page, reference: str) -> Entry:
    """The entry as it is now, whatever has been done to its text."""
    entry_id, _, rest = reference.partition(".")
    entry = page.store.load(file_at(page, rest.partition(".")[2])).by_id.get(entry_id)
    if entry is None:
        raise NotFound("notes.gone")
    return entry


def entry_at(page: Page, reference: str) -> Entry:
    entry = present(page, reference)
    if of_entry(entry) != reference:
        raise Conflict("notes.changed")
    return entry
