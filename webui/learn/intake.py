"""What of a finished turn may wait in the queue."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol

from webui.core.masking import mask
from webui.learn.batching import BATCH_CHARS, abridged
from webui.learn.queue import PATIENCE, Queue
from webui.learn.turns import Waiting
from webui.store import gate
from webui.store.store import Store

_ASSISTANT_CHARS = 20_000
# A note of ours that someone pasted or the assistant repeated.
_NOTE = re.compile(r"<memory>\s{0,4}Remembered data.*?(?:</memory>|\Z)", re.DOTALL)


class Message(Protocol):
    @property
    def role(self) -> str: ...

    @property
    def text(self) -> str: ...


@dataclass(frozen=True, slots=True)
class Intake:
    store: Store
    queue: Queue

    def take(self, turn: Waiting, messages: Iterable[Message]) -> bool:
        """Fills the turn with its messages, masked. False when it is old, known, withheld or empty."""
        withheld = self.store.withheld
        if (
            turn.ended < self.store.clock.now() - PATIENCE
            or self.queue.has_seen(turn.session, turn.started)
            or withheld.was_off(turn.session, turn.started, turn.ended)
        ):
            return False
        said = [(message.role, message.text) for message in messages]
        user, assistant = (_clean(text for role, text in said if role == wanted) for wanted in ("user", "assistant"))
        if not (user or assistant) or withheld.holds_erased(f"{user}\n{assistant}"):
            return False
        user, assistant = abridged(user, BATCH_CHARS), abridged(assistant, _ASSISTANT_CHARS)
        return self.queue.add(replace(turn, user=user, assistant=assistant))


def _clean(texts: Iterable[str]) -> str:
    """Masking comes before any cut, which could part a secret from the words that give it away."""
    text = "\n\n".join(_NOTE.sub("", text) for text in texts)
    return mask(gate.clean(text.encode(errors="replace").decode())).strip()
