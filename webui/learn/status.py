"""How learning is doing, for the Overview, the debug centre and `/memories`."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from webui.core.catalogue import Language, translate
from webui.core.errors import Refusal
from webui.learn.queue import Outcome
from webui.learn.spending import Spent


@dataclass(frozen=True, slots=True)
class LearningStatus:
    """The turns and `last` are one project's when one was asked for. The rest is the whole home's.

    `backlog` counts the `waiting` turns that are from before today. `set_aside` turns drew only unusable replies, and
    `expired` ones waited past 14 days. `error` is that of the latest job which has not succeeded since.
    """

    enabled: bool
    attached: bool
    waiting: int
    backlog: int
    oldest: datetime | None
    set_aside: int
    expired: int
    last: Outcome | None
    heartbeat: datetime | None
    error: Refusal | None
    error_at: datetime | None
    retry_at: datetime | None
    consolidation: Spent
    background: Spent

    @property
    def calls(self) -> int:
        return self.consolidation.calls + self.background.calls

    @property
    def tokens(self) -> int:
        return self.consolidation.tokens + self.background.tokens

    def lines(self, language: Language) -> list[str]:
        say = partial(translate, language)
        lines = [say("learn.status_waiting", count=self.waiting) if self.waiting else say("learn.status_idle")]
        if self.backlog:
            lines.append(say("learn.status_backlog", count=self.backlog, oldest=_time(self.oldest)))
        if not self.enabled or not self.attached:
            lines.append(say("learn.status_detached" if self.enabled else "learn.status_disabled"))
        if self.set_aside:
            lines.append(say("learn.status_set_aside", count=self.set_aside))
        if self.expired:
            lines.append(say("learn.status_expired", count=self.expired))
        if last := self.last:
            key = "learn.status_last" if last.written or last.rejected else "learn.status_nothing"
            lines.append(say(key, at=_time(last.at), turns=last.turns, written=last.written, rejected=last.rejected))
        if self.error:
            cause = self.error.message(language)
            lines.append(say("learn.status_failed", at=_time(self.error_at), cause=cause, retry=_time(self.retry_at)))
        first, second = self.consolidation, self.background
        counts = {
            "first": first.calls,
            "first_limit": first.limit,
            "second": second.calls,
            "second_limit": second.limit,
        }
        lines.append(say("learn.status_spent", failed=first.failed + second.failed, tokens=self.tokens, **counts))
        if self.heartbeat:
            lines.append(say("learn.status_heartbeat", at=_time(self.heartbeat)))
        return lines


def _time(at: datetime | None) -> str:
    return f"{at:%m-%d %H:%M}" if at else ""
