"""The one way to a model: on the right route, masked, and counted."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel

from webui.core.catalogue import Language
from webui.core.masking import mask
from webui.core.settings import Settings
from webui.host.model import Model, ModelFault, ModelReply, ModelRequest, Route
from webui.learn.jobs import Deferred, Jobs
from webui.learn.replies import BadReply, read_json
from webui.learn.spending import Cap, Spending
from webui.store.store import Store

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

# The host had no key or no such provider, so nothing was spent.
_NEVER_SENT = ("MISSING_CREDENTIAL", "NO_ADAPTER")
_HAN = re.compile(r"[\u4e00-\u9fff]")
_WORD = re.compile(r"[A-Za-z]+")


@dataclass(frozen=True, slots=True)
class Ask:
    """`clicked` passes the cap. `seen_by` is set when the prompt holds raw turns: they go only where they have been."""

    system: str
    prompt: str
    max_tokens: int = 2000
    clicked: bool = False
    cap: Cap = Cap.BACKGROUND
    seen_by: Route | None = None


class Asker:
    """Calls block. They raise Deferred (no model, or the cap), ModelFault or BadReply, which are all Refusals."""

    def __init__(self, store: Store, model: Model | None, jobs: Jobs, spending: Spending) -> None:
        self._store = store
        self._model = model
        self._jobs = jobs
        self._spending = spending
        self._sent: deque[int] = deque(maxlen=64)

    @property
    def attached(self) -> bool:
        return self._model is not None

    def may_ask(self, *, clicked: bool = False) -> bool:
        """Whether there is a model, and room under the background cap."""
        return self.attached and (clicked or self._spending.today(Cap.BACKGROUND).left > 0)

    def is_own(self, message: str) -> bool:
        """Whether a message is one of our late prompts, which a host has reported as a turn."""
        return hash(message.strip()) in self._sent

    def text(self, ask: Ask) -> str:
        return self._call(ask, str.strip)

    def json(self, ask: Ask, shape: type[M]) -> M:
        return self._call(ask, lambda text: read_json(text, shape))

    def _call(self, ask: Ask, read: Callable[[str], T]) -> T:
        if self._model is None:
            raise Deferred("learn.no_model")
        route = route_for(self._store.settings.current(), ask.seen_by)
        request = ModelRequest(
            ask.system, mask(ask.prompt), ask.max_tokens, route.provider or None, route.model or None
        )
        self._jobs.renew()
        call, reply, failed = self._spending.begin(ask.cap, clicked=ask.clicked), ModelReply(""), True
        self._sent.append(hash(request.prompt.strip()))
        try:
            reply = self._model.complete(request)
            if reply.cut_short:
                raise BadReply("learn.cut_short")
            if not reply.text.strip():
                raise BadReply("learn.unreadable_reply")
            result, failed = read(reply.text), False
        except ModelFault as fault:
            if fault.code in _NEVER_SENT:
                self._spending.refund(call)
            raise
        finally:
            self._spending.end(call, failed=failed, input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
        self._jobs.renew()
        return result


def route_for(settings: Settings, seen_by: Route | None) -> Route:
    """An empty field leaves the choice to the host."""
    if settings.memory_provider:
        return Route(settings.memory_provider, settings.memory_model)
    if seen_by is None:
        return Route("", settings.memory_model)
    if not seen_by.provider:
        raise Deferred("learn.no_provider")
    return Route(seen_by.provider, settings.memory_model or seen_by.model)


def language_for(settings: Settings, sample: str) -> Language:
    """The language to write in: the setting's, or while that is `system`, that of the text at hand."""
    han, words = len(_HAN.findall(sample[:20_000])), len(_WORD.findall(sample[:20_000]))
    return settings.language("zh" if han > words / 4 else "en" if words else "")
