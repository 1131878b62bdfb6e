"""The thread that does what is due, and the threads for work that a page or a tool starts."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta

from webui.core.errors import Refusal
from webui.core.events import Change
from webui.host.model import Model
from webui.learn.asking import Asker
from webui.learn.jobs import Deferred, Jobs, JobState
from webui.learn.spending import Spending
from webui.store.store import Store

log = logging.getLogger(__name__)

_ROUND_SECONDS = 60
# A headless DSH ends just after its turn, and a call begun then would be paid for and lost.
_SETTLING_SECONDS = 3
_MOST_SETTLINGS = 20
_HEARTBEAT = "heartbeat"


class Background:
    def __init__(self, store: Store, model: Model | None) -> None:
        self.jobs = Jobs(store)
        self.spending = Spending(store)
        self.asker = Asker(store, model, self.jobs, self.spending)
        self._store = store
        self._duties: list[Callable[[], object]] = []
        self._started: dict[str, threading.Thread] = {}
        self._lock = threading.Lock()
        self._woken = threading.Event()
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    def each_round(self, duty: Callable[[], object]) -> None:
        """`duty` is called about once a minute, in the order of registration. With nothing due it must be cheap."""
        self._duties.append(duty)

    def attempt(self, key: str, work: Callable[[], object], *, every: timedelta | None = None) -> bool:
        """`jobs.run` for a duty: True if it ran and succeeded. A failure is kept in `state(key)` and not raised."""
        try:
            return self.jobs.run(key, work, every=every)
        except Refusal:
            return False

    def later(self, key: str, work: Callable[[], object], *, clicked: bool = False) -> None:
        """Returns at once. The job's end is published as `Change("job", data={"key": key})`."""

        def run() -> None:
            try:
                with self._reporting(), suppress(Refusal):
                    self.jobs.run(key, work, clicked=clicked)
            finally:
                with self._lock:
                    del self._started[key]
                self._store.changes.publish(Change("job", data={"key": key}))

        state = self.jobs.state(key)
        if state.running or (state.rests(self._store.clock.now()) and not clicked):
            return
        with self._lock:
            if key not in self._started and not self._closing.is_set():
                self._started[key] = threading.Thread(target=run, name=f"job {key}", daemon=True)
                self._started[key].start()

    def state(self, key: str) -> JobState:
        """`running` holds from the moment that `later` returns."""
        is_started = key in self._started
        state = self.jobs.state(key)
        return replace(state, running=True) if is_started else state

    def heartbeat(self) -> datetime | None:
        """When any host last began a round."""
        return self.jobs.state(_HEARTBEAT).done_at

    def round(self) -> None:
        """Does all that is due now, in this thread."""
        for duty in (lambda: self.jobs.run(_HEARTBEAT, bool, every=timedelta(seconds=50)), *self._duties):
            if not self._closing.is_set():
                with self._reporting():
                    duty()

    def finish(self, seconds: float = 30) -> None:
        """Waits for what `later` has started."""
        for thread in list(self._started.values()):
            thread.join(seconds)

    def wake(self) -> None:
        self._woken.set()

    def start(self) -> None:
        self._thread = threading.Thread(target=self._loop, name="learning", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._woken.set()
        # A model call cannot be interrupted. Its lease is given up, so its reply is never written.
        if self._thread:
            self._thread.join(0.5)
        self.finish(0.1)
        self.jobs.close()
        self.spending.close()

    def _loop(self) -> None:
        while self._settle():
            self.round()
            if not self._closing.is_set():
                self._woken.wait(_ROUND_SECONDS - _SETTLING_SECONDS)

    def _settle(self) -> bool:
        """Waits for a pause between turns, but not for ever. False once closing."""
        for _ in range(_MOST_SETTLINGS):
            self._woken.clear()
            if self._closing.wait(_SETTLING_SECONDS) or not self._woken.is_set():
                break
        return not self._closing.is_set()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except Deferred:
            pass
        except Refusal as refusal:
            self._store.faults.report("learning", str(refusal))
        except Exception as error:
            log.exception("A background job crashed")
            self._store.faults.report("learning", repr(error))
