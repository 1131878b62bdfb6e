"""Saving settings that may name other memory folders. The memory is copied there, and the old files stay."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from webui.core import files
from webui.core.errors import Refusal
from webui.core.settings import Settings
from webui.store.bundle import contents
from webui.store.bundle_merging import KEY, add_keeping_dates, folder_key, past_of, substance
from webui.store.document import Document
from webui.store.entry import Draft, Entry, MemoryFile, Scope, Trust, hashed_id
from webui.store.layout import SHARED
from webui.store.ownership import read_record
from webui.store.parser import parse
from webui.store.shelf import USER, Shelf, names_in
from webui.store.store import Store

# Which of the other tools' sources are linked. It lies beside the user's memory.
_LINKS = "links.json"


class UnfitFolder(Refusal):
    """`setting` is the key that names the folder, for showing this at its field."""

    def __init__(self, setting: str, key: str, /, **values: object) -> None:
        super().__init__(key, **values)
        self.setting = setting


@dataclass(slots=True)
class Relocated:
    """Counts of files. One is set `aside`, as a conflict copy, when it cannot be merged with the one there."""

    copied: int = 0
    merged: int = 0
    aside: int = 0


def save_settings(store: Store, values: Mapping[str, Any]) -> Relocated:
    """Copies first, so that a failure leaves the old folders in use and the settings as they were."""
    before, after = store.settings.current(), store.settings.preview(values)
    _check(store, before, after)
    copier = _Copier(store)
    for old, new in _moves(store, before, after):
        there = list(new.files())
        copier.copy(old, new)
        if there:
            copier.retire_outdated(old, there)
    store.settings.update(values)
    # Another process may have written to the old folders in the meantime.
    for old, new in _moves(store, before, after):
        copier.copy(old, new)
        store.history.touch(file.path for file in new.files())
    return copier.result


def _folders(store: Store, settings: Settings) -> dict[str, Path | None]:
    home = store.home
    return {
        "userMemoryDir": home.user_folder(settings),
        "memoryRoot": home.root(settings),
        "projectMemoryDir": home.shared_folder(settings),
    }


def _check(store: Store, before: Settings, after: Settings) -> None:
    old, new = _folders(store, before), _folders(store, after)
    real = {setting: Path(os.path.realpath(folder)) for setting, folder in new.items() if folder}
    for setting, folder in new.items():
        if folder is None or folder == old[setting]:
            continue
        if not folder.is_absolute():
            raise UnfitFolder(setting, "settings.folder_of_another_system", path=folder)
        user = real["userMemoryDir"]
        is_a_projects = user.parent == real["memoryRoot"] and KEY.fullmatch(user.name)
        if is_a_projects or user == real.get("projectMemoryDir"):
            raise UnfitFolder(setting, "settings.folder_shared", path=user)
        if real[setting].is_relative_to(store.home.data.resolve()):
            raise UnfitFolder(setting, "settings.folder_is_state", path=folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except FileExistsError as error:
            raise UnfitFolder(setting, "settings.folder_is_file", path=folder) from error
        except OSError as error:
            raise UnfitFolder(setting, "settings.folder_unwritable", path=folder, cause=error.strerror) from error


def _moves(store: Store, before: Settings, after: Settings) -> list[tuple[Shelf, Shelf]]:
    home = store.home
    user = Shelf(USER, Scope.USER, home.user_folder(before))
    moves = [(user, replace(user, folder=home.user_folder(after)))]
    if (was := home.shared_folder(before)) and (shared := home.shared_folder(after)):
        moves.append((Shelf(SHARED, Scope.PROJECT, was), Shelf(SHARED, Scope.PROJECT, shared)))
    if (was := home.root(before)) != (root := home.root(after)):
        for name in filter(KEY.fullmatch, names_in(was)):
            key = folder_key(root, name, read_record(was / name))
            moves.append((Shelf(name, Scope.PROJECT, was / name), Shelf(key, Scope.PROJECT, root / key)))
    return [(old, new) for old, new in moves if old.folder.resolve() != new.folder.resolve()]


class _Copier:
    def __init__(self, store: Store) -> None:
        self.result = Relocated()
        self._store = store
        self._locks = files.Locks()
        self._stamps: dict[Path, str] = {}

    def copy(self, old: Shelf, new: Shelf) -> None:
        """Takes the files that have changed since the last call."""
        for path in self._paths(old, new):
            stamp = files.stamp(path)
            if self._stamps.get(path) != stamp and (found := contents(path)):
                self._stamps[path] = stamp
                self._place(old, new, path.relative_to(old.folder).parts, found[0])

    def _paths(self, old: Shelf, new: Shelf) -> list[Path]:
        """A project's folder is all ours. The others can be any folder of the user's, so only memory leaves them."""
        paths = [file.path for file in old.files()]
        if old.name == USER:
            paths.append(old.folder / _LINKS)
        elif old.name != SHARED:
            paths += [Path(folder, name) for folder, _, names in os.walk(old.folder) for name in names]
        inside = new.folder.is_relative_to(old.folder)
        return [
            path
            for path in dict.fromkeys(paths)
            if path.name != files.LOCK_NAME and path.suffix != ".tmp" and not (inside and new.folder in path.parents)
        ]

    def _place(self, old: Shelf, new: Shelf, parts: tuple[str, ...], data: bytes) -> None:
        target = new.folder.joinpath(*parts)
        with self._locks.holding(target):
            if not target.exists():
                files.replace(target, data, "")
                self.result.copied += 1
            elif (source := old.file_named(parts)) and (file := new.file_named(parts)):
                if (contents(target) or (None,))[0] == data:
                    return
                try:
                    self.result.merged += _add_missing(file, self._store.load(source, keep=False).entries)
                except Refusal:
                    # Named as sync tools do, so that the Notes page offers its entries.
                    aside = target.with_stem(f"{target.stem} (conflict {hashed_id(data.hex())})")
                    files.replace(aside, data)
                    self.result.aside += 1

    def retire_outdated(self, old: Shelf, there: list[MemoryFile]) -> None:
        """A folder that was used before still holds what has been forgotten, reworded or retired since."""
        store, past = self._store, past_of(self._store, old.name)
        current = list(store.readable(old.files()))
        standing = {substance(entry) for entry in current if not entry.marks.trust.retired}
        retired = {substance(entry): entry.marks for entry in current if entry.marks.trust.retired}

        def outdated(entry: Entry) -> Draft | None:
            said = substance(entry)
            if entry.marks.trust.retired or said in standing:
                return None
            if said in retired:
                return replace(Draft.of(entry), marks=retired[said])
            if store.withheld.holds_id(entry.id) or store.withheld.holds_erased(entry.text):
                return replace(Draft.of(entry), marks=replace(entry.marks, trust=Trust.DISPUTED))
            if entry.id in past.forgotten or said in past.reworded:
                return replace(Draft.of(entry), marks=replace(entry.marks, trust=Trust.SUPERSEDED))
            return None

        for file in there:
            with self._locks.holding(file.path), suppress(Refusal), _editing(file) as document:
                if changes := {entry.id: draft for entry in document.entries if (draft := outdated(entry))}:
                    document.change(changes, judged=False)


def _add_missing(file: MemoryFile, entries: tuple[Entry, ...]) -> bool:
    """Of two wordings under one id both are kept. An entry in both files gains the pin and the verification."""
    with _editing(file) as document:
        before = document.text
        there = {substance(entry): entry for entry in document.entries}
        kept = {
            found.id: replace(Draft.of(found), text=entry.text, marks=entry.marks)
            for entry in entries
            if (found := there.get(substance(entry)))
            and not found.marks.trust.retired
            and (entry.protected > found.protected or entry.text.startswith("[x]") > found.text.startswith("[x]"))
        }
        if kept:
            document.change(kept, judged=False)
        if missing := [Draft.of(entry) for entry in entries if substance(entry) not in there]:
            add_keeping_dates(document, missing)
        return document.text != before


@contextmanager
def _editing(file: MemoryFile) -> Iterator[Document]:
    """For a file that is not the store's yet. The caller holds its lock."""
    stamp = files.stamp(file.path)
    text, encoding = files.read_text(file.path)
    document = Document(file, text, parse(text, file))
    yield document
    if document.text != text:
        try:
            files.replace(file.path, encoding.encode(document.text), stamp)
        except UnicodeEncodeError as error:
            raise Refusal("store.cannot_hold", path=file.path, encoding=encoding.name) from error
