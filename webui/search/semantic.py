"""Follows the `semantic_*` settings: fetches the model, keeps vectors current in the background, and says how far."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from webui.core.database import Database
from webui.core.errors import Refusal
from webui.core.events import Change
from webui.search import documents, models
from webui.search.query import EmbeddingState, EmbeddingStatus
from webui.search.ranking import Likeness
from webui.search.shared import SharedIndex, Snapshot
from webui.store.store import Store

if TYPE_CHECKING:
    from webui.search.embedding import Embedding

log = logging.getLogger(__name__)

_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (meaning INTEGER, model INTEGER, vector BLOB, UNIQUE (meaning, model));"
_EXTRA = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_RETRY_SECONDS = 300.0
_NEWS_SECONDS = 0.5


class Semantic:
    def __init__(self, store: Store, shared: SharedIndex) -> None:
        self._store = store
        self._shared = shared
        self._cache = Database(store.home.data / "vectors.db", _SCHEMA)
        self._status = EmbeddingStatus()
        self._embedding: Embedding | None = None
        self._thread: threading.Thread | None = None
        self._leave: Callable[[], None] | None = None
        self._stopped = False
        self._wake = threading.Event()
        self._told = 0.0

    def start(self) -> None:
        if self._thread is None:
            self._stopped = False
            self._leave = self._store.changes.subscribe(self._hear)
            self._thread = threading.Thread(target=self._run, name="vectors", daemon=True)
            self._thread.start()

    def close(self) -> None:
        thread, self._thread = self._thread, None
        if thread is not None and self._leave is not None:
            self._leave()
            self._stopped = True
            self._wake.set()
            if (embedding := self._embedding) is not None:
                embedding.close()
            # A stalled download must not keep the process alive.
            thread.join(2.0)
        self._cache.close()

    def status(self) -> EmbeddingStatus:
        return self._status

    def notice(self, files: Sequence[int]) -> None:
        if (embedding := self._embedding) is not None and files:
            embedding.notice(files)
            self._wake.set()

    def likeness(self, text: str, shelves: Sequence[str] | None, patience: float) -> Likeness | None:
        embedding = self._embedding
        return embedding.compare(text, shelves, patience) if embedding is not None and text else None

    def forget_deleted(self) -> None:
        """Drops from the disk every vector whose text is no longer in the index, whichever model made it."""

        def meanings(snapshot: Snapshot) -> set[int]:
            return set(snapshot.numbers("meaning", snapshot.addresses(documents.label("entry"))))

        if self._cache.path.exists():
            kept = self._shared.read(meanings)
            with self._cache.transaction() as connection:
                gone = [row for row in connection.execute("SELECT meaning FROM vectors") if row[0] not in kept]
                connection.executemany("DELETE FROM vectors WHERE meaning = ?", map(tuple, gone))
            self._cache.scrub()

    def _hear(self, change: Change) -> None:
        if change.topic == "settings":
            self._wake.set()

    def _chosen(self) -> str:
        settings = self._store.settings.lenient()
        is_on = settings.semantic_enabled and not self._stopped
        return settings.semantic_model.strip() or models.DEFAULT_MODEL if is_on else ""

    def _run(self) -> None:
        while not self._stopped:
            name, pause = self._chosen(), None
            try:
                if not name:
                    self._report(EmbeddingStatus())
                elif not all(map(find_spec, _EXTRA)):
                    self._report(EmbeddingStatus(EmbeddingState.EXTRA_MISSING, name, cause=Refusal("search.no_extra")))
                else:
                    self._serve(name)
            except Exception as error:
                if not isinstance(error, Refusal):
                    log.exception("Vectors cannot be computed")
                    error = Refusal("search.model_failed", model=name, cause=error)
                if self._chosen() == name:
                    self._report(EmbeddingStatus(EmbeddingState.FAILED, name, cause=error))
                pause = _RETRY_SECONDS
            while not self._stopped and self._chosen() == name and self._wake.wait(pause):
                self._wake.clear()

    def _serve(self, name: str) -> None:
        from webui.search.embedding import Embedding

        model = self._find(name)
        self._report(EmbeddingStatus(EmbeddingState.COMPUTING, name))
        self._embedding = embedding = Embedding(model, name, self._shared, self._cache)
        try:
            embedding.survey()
            while True:
                self._wake.clear()
                if self._chosen() != name:
                    return
                is_busy = embedding.step()
                state = EmbeddingState.COMPUTING if is_busy else EmbeddingState.READY
                self._report(EmbeddingStatus(state, name, embedding.done, embedding.done + embedding.left))
                if not is_busy:
                    self._wake.wait(30)
        finally:
            self._embedding = None
            embedding.close()

    def _find(self, name: str) -> models.Model:
        def progress(done: int, total: int) -> None:
            if self._chosen() != name:
                raise InterruptedError
            self._report(EmbeddingStatus(EmbeddingState.DOWNLOADING, name, done, total))

        folder = self._store.home.expand(name)
        if folder.is_absolute():
            return models.Model.in_folder(folder, name)
        return models.fetch(name, self._store.home.data / "models", progress)

    def _report(self, status: EmbeddingStatus) -> None:
        before, self._status = self._status, status
        if status.state is not before.state or (status != before and time.monotonic() - self._told > _NEWS_SECONDS):
            self._told = time.monotonic()
            self._store.changes.publish(Change("index"))
