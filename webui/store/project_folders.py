"""Which folder under the memory root holds which project."""

import os
from contextlib import suppress
from pathlib import Path

from webui.core import files
from webui.core.errors import Conflict, Refusal
from webui.store import repository
from webui.store.home import Home
from webui.store.layout import Layout
from webui.store.ownership import Record, earlier_paths, probe, read_record, write_record
from webui.store.project_root import Root, distinct_key, find_root, identity, is_windows, key_of, real

_LONGEST_NAME = 255


class ProjectFolders:
    def __init__(self, home: Home, layout: Layout) -> None:
        self._home = home
        self._layout = layout
        # Reading never writes, so a folder's record waits here for the first write.
        self._claims: dict[str, tuple[Root, str]] = {}
        self._fingerprinted: dict[Path, str] = {}

    def own_key(self, path: str) -> str:
        """The folder that holds, or will hold, the project's record."""
        root, plain = self._layout.root, key_of(path)
        if is_windows(path):
            keys = self._layout.keys()
            plain = next((key for key in keys if key.casefold() == plain.casefold()), plain)
        distinct = distinct_key(path)
        if len(plain.encode()) > _LONGEST_NAME or (root / distinct).exists():
            return distinct
        if record := read_record(root / plain):
            owners = [record.path]
        elif (claim := self._claims.get(plain)) and claim[1] == plain:
            owners = [claim[0].path]
        else:
            owners = earlier_paths(plain, self._home) if (root / plain).exists() else []
        return plain if not owners or identity(path) in (identity(real(owner)) for owner in owners) else distinct

    def keys_for(self, root: Root, own: str, cwd: str) -> list[str]:
        """The folder to write to, then those that the project had before."""
        keys, record = self._layout.keys(), read_record(self._layout.root / own)
        linked = record.same_as if record else "" if own in keys else self._moved_from(root, keys)
        main = linked if linked in keys else own
        self._claims[own] = self._claims[main] = root, own
        prefix, launch = identity(key_of(root.path)[:-1]), (key_of(cwd), key_of(root.checkout))
        fold = str.casefold if is_windows(root.path) else str
        near = [key for key in keys if fold(key).startswith(fold(prefix)) or key in (own, *launch)]
        return [main, *(key for key in near if key != main and (key == own or self._belongs(key, root, cwd)))]

    def path_of(self, key: str) -> str:
        if record := read_record(self._layout.root / key):
            return record.path
        paths = earlier_paths(key, self._home) or probe(key)
        return paths[0] if len(paths) == 1 else ""

    def link(self, root: Root, key: str) -> None:
        own, mark = self.own_key(root.path), repository.fingerprint(root.checkout)
        write_record(self._layout.root / own, Record(path=root.path, repository=mark, sameAs="" if key == own else key))

    def claim(self, key: str) -> None:
        if (claim := self._claims.get(key)) is None:
            return
        root, own = claim
        folder = self._layout.root / own
        record = read_record(folder)
        if record and identity(real(record.path)) != identity(root.path):
            raise Conflict("store.changed_meanwhile", path=folder)
        wanted = record or Record(path=root.path, sameAs="" if own == key else key)
        # A repository gets its first commit and its remote after its first note, as often as not.
        revision = repository.revision(root.path, committed=bool(wanted.repository))
        if record is None or self._fingerprinted.get(folder) != revision:
            self._fingerprinted[folder] = revision
            mark = repository.fingerprint(root.checkout) if files.is_folder(root.checkout) else ""
            wanted = wanted.model_copy(update={"repository": mark or wanted.repository})
        if wanted != record:
            write_record(folder, wanted)

    def _belongs(self, key: str, root: Root, cwd: str) -> bool:
        path = self.path_of(key) or (cwd if key == key_of(cwd) and not probe(key) else "")
        with suppress(Refusal):
            return bool(path) and identity(find_root(path, self._home).path) == identity(root.path)
        return False

    def _moved_from(self, root: Root, keys: list[str]) -> str:
        if not files.is_folder(root.checkout):
            return ""
        records = [(key, record) for key in keys if (record := read_record(self._layout.root / key))]
        marked = [(key, record) for key, record in records if record.repository]
        if all(os.path.lexists(record.path) for _, record in marked):
            return ""
        mark = repository.fingerprint(root.checkout)
        same = [(record.same_as or key, record) for key, record in marked if record.repository == mark]
        # A second clone beside one that is still there is a project of its own.
        in_use = {key for key, record in same if os.path.lexists(record.path)}
        candidates = {key for key, _ in same} - in_use
        return candidates.pop() if len(candidates) == 1 else ""
