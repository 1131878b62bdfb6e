"""One loaded model, and the work of giving every entry its vector."""

import json
import threading
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import tantivy
from filelock import FileLock, Timeout

from webui.core.database import Database
from webui.core.errors import Refusal
from webui.core.files import stamp, writing
from webui.search import documents
from webui.search.encoding import ENTRY_TOKENS, MESSAGE_TOKENS, Encoding
from webui.search.models import Model
from webui.search.shared import SharedIndex, Snapshot
from webui.search.vectors import Bank, Comparison, SmallTalk, packed

_SMALL_TALK = Path(__file__).with_name("small_talk.txt")
_LOADED_AT_ONCE = 1000
_ENCODED_AT_ONCE = 8
_BUSIEST = 4


class Embedding:
    """`compare` and `notice` are for any thread; the rest is for the one that does the work."""

    def __init__(self, model: Model, name: str, shared: SharedIndex, cache: Database) -> None:
        self.done = 0
        self._key = documents.digest(f"{model.graph} {stamp(model.graph)}".encode(errors="replace"))
        self._shared = shared
        self._cache = cache
        self._encoding = Encoding(model, name)
        self._small_talk: SmallTalk | None = None
        self._banks: dict[int, Bank] = {}
        self._missing: dict[int, deque[int]] = {}
        self._changed: set[int] = set()
        self._changing = threading.Lock()
        self._wanted: Sequence[int] = ()

    @property
    def left(self) -> int:
        return sum(map(len, list(self._missing.values())))

    def close(self) -> None:
        self._encoding.close()

    def compare(self, text: str, shelves: Sequence[str] | None, patience: float) -> Comparison | None:
        """None when there is nothing to compare with, or the encoder does not answer in time."""
        if shelves is None:
            banks = self._banks.copy()
        else:
            self._wanted = numbers = list(map(documents.shelf_number, shelves))
            banks = {shelf: self._banks[shelf] for shelf in numbers if shelf in self._banks}
        if not banks or self._small_talk is None or self._encoding.backlog >= _BUSIEST:
            return None
        try:
            vector = self._encoding.encode(text, MESSAGE_TOKENS).result(patience)
        except (TimeoutError, Refusal):
            return None
        return Comparison.of(vector, banks, self._small_talk)

    def notice(self, files: Sequence[int]) -> None:
        """Takes the numbers of changed files."""
        with self._changing:
            self._changed.update(files)

    def survey(self) -> None:
        """Starts from the whole index. Vectors that are in the cache are only loaded."""
        lines = _SMALL_TALK.read_text(encoding="utf-8").splitlines()
        self._small_talk = SmallTalk([self._encoding.encode(line, MESSAGE_TOKENS).result() for line in lines])
        for shelf, _ in self._shared.read(lambda snapshot: snapshot.searcher.terms_with_prefix("shelf", "")):
            self._queue(documents.on_shelves([shelf]))

    def step(self) -> bool:
        """Does a little of the work, the newest entries of the shelves in use first. False when none is left."""
        self._encoding.check()
        with self._changing:
            changed, self._changed = self._changed, set()
        if changed:
            self._queue(documents.any_of("file", list(changed)).and_must_match(documents.label("entry")))
        shelf = next((shelf for shelf in chain(self._wanted, self._missing) if shelf in self._missing), None)
        if shelf is None:
            return False
        waiting = self._missing[shelf]
        batch = [waiting[place] for place in range(min(len(waiting), _ENCODED_AT_ONCE))]
        # Held across a batch, so that two processes share the work instead of both doing it.
        lock = FileLock(f"{self._cache.path}.work")
        with writing(self._cache.path):
            try:
                lock.acquire(timeout=1)
            except Timeout:
                return True
        try:
            vectors = self._cached(batch)
            vectors |= self._encoded(set(batch) - vectors.keys())
        finally:
            lock.release()
        self._keep(shelf, vectors)
        for _ in batch:
            waiting.popleft()
        if not waiting:
            del self._missing[shelf]
        return True

    def _queue(self, entries: tantivy.Query) -> None:
        def newest_first(snapshot: Snapshot) -> Iterable[tuple[int, int]]:
            found = snapshot.best(entries, snapshot.count(entries) or 1, "moment")
            return zip(snapshot.numbers("owner", found), snapshot.numbers("meaning", found), strict=True)

        by_shelf: dict[int, list[int]] = {}
        for shelf, meaning in self._shared.read(newest_first):
            if shelf not in self._banks or meaning not in self._banks[shelf].known:
                by_shelf.setdefault(shelf, []).append(meaning)
        for shelf, meanings in by_shelf.items():
            missing = []
            for start in range(0, len(meanings), _LOADED_AT_ONCE):
                batch = meanings[start : start + _LOADED_AT_ONCE]
                self._keep(shelf, vectors := self._cached(batch))
                missing += [meaning for meaning in batch if meaning not in vectors]
            if missing:
                self._missing[shelf] = deque(dict.fromkeys([*missing, *self._missing.get(shelf, ())]))

    def _keep(self, shelf: int, vectors: dict[int, bytes]) -> None:
        assert self._small_talk is not None
        bank = self._banks.get(shelf) or Bank(self._small_talk.width)
        if fresh := {meaning: vector for meaning, vector in vectors.items() if meaning not in bank.known}:
            bank.add(fresh)
            self._banks[shelf] = bank
            self.done += len(fresh)

    def _cached(self, meanings: Sequence[int]) -> dict[int, bytes]:
        rows = self._cache.query(
            "SELECT meaning, vector FROM vectors WHERE model = ? AND meaning IN (SELECT value FROM json_each(?))",
            (self._key, json.dumps(meanings)),
        )
        return {row["meaning"]: row["vector"] for row in rows}

    def _encoded(self, meanings: Iterable[int]) -> dict[int, bytes]:
        def texts(snapshot: Snapshot) -> dict[int, str]:
            found = ((meaning, snapshot.best(documents.any_of("meaning", [meaning]), 1)) for meaning in meanings)
            entries = ((meaning, documents.entry_of(snapshot.searcher.doc(at[0]))) for meaning, at in found if at)
            return {meaning: documents.searchable_text(entry) for meaning, entry in entries if entry}

        vectors = {
            meaning: packed(self._encoding.encode(text, ENTRY_TOKENS).result())
            for meaning, text in self._shared.read(texts).items()
        }
        with self._cache.transaction() as connection:
            rows = [(meaning, self._key, vector) for meaning, vector in vectors.items()]
            connection.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        return vectors
