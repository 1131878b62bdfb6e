"""Erase for good: a person's act, which no undo, catch-up or search takes back."""

from collections.abc import Sequence

from webui.store import revising
from webui.store.entry import PERSON, Entry, Scope
from webui.tools.memory import Memory


def erase(memory: Memory, entries: Sequence[Entry]) -> None:
    """Also takes entries that were already forgotten. Blocks until the index is rebuilt."""
    store = memory.store
    versions = {(entry.id, entry.text, entry.quote) for entry in entries}
    waiting, ids = [entry.id for entry in entries], set()
    while waiting:
        ids.add(entry_id := waiting.pop())
        for step in store.history.of_entry(entry_id, limit=-1):
            for version in filter(None, (step.before, step.after)):
                versions.add((version.id, version.text, version.quote))
                waiting += [] if version.id in ids else [version.id]
    for entry_id, text, quote in versions:
        store.withheld.erase_id(entry_id)
        store.withheld.erase(text)
        store.withheld.erase(quote)
    # The index may not yet know of a line that was just typed.
    here = (memory.lookup.in_file(entry.file, entry.id) for entry in entries)
    copies = {*filter(None, here), *(copy for entry_id in ids for copy in memory.lookup.copies(entry_id))}
    revising.forget(store, [copy for copy in copies if copy.file.scope is not Scope.LINKED], PERSON)
    store.history.purge(ids)
    memory.audit.purge(list(ids), store.withheld.holds_erased)
    memory.learning.purge()
    memory.connect.purge()
    for damaged in store.home.data.glob("*.damaged-*"):
        damaged.unlink(missing_ok=True)
    memory.index.rebuild()
