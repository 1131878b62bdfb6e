"""News inside one process: what changed, for the open pages and for the parts that follow it."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Change:
    """`topic` is a layer's name (`notes`, `log`, ...) or a part's (`settings`, `audit`, `index`, `reminder`, ...)."""

    topic: str
    shelf: str = ""
    data: Mapping[str, str] = field(default_factory=dict)


class Changes:
    """Listeners run in the publisher's thread, so they only hand the news on."""

    def __init__(self) -> None:
        self._listeners: tuple[Callable[[Change], None], ...] = ()
        self._lock = threading.Lock()

    def subscribe(self, listener: Callable[[Change], None]) -> Callable[[], None]:
        """Returns the function that ends the subscription."""

        def leave() -> None:
            with self._lock:
                self._listeners = tuple(other for other in self._listeners if other is not listener)

        with self._lock:
            self._listeners += (listener,)
        return leave

    def publish(self, change: Change) -> None:
        for listener in self._listeners:
            listener(change)
