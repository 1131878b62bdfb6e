"""Which sessions have taken in outside text, and which of their notes the user's own words vouch for."""

import re
import threading
from collections import OrderedDict, deque
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Protocol

from webui.core.database import Database
from webui.core.masking import mask
from webui.core.text import letters

_SCHEMA = "CREATE TABLE IF NOT EXISTS exposed (session TEXT PRIMARY KEY);"
_OUTSIDE_TOOL = re.compile(r"^mcp|web|fetch|browse|http|crawl|scrape|subagent|^task$|delegate", re.IGNORECASE)
_SHELL_TOOL = re.compile(r"bash|shell|pwsh|terminal|exec|command|run_code", re.IGNORECASE)
_DOWNLOADER = re.compile(
    r"(?:https?|ftp)://|\b(?:curl|wget|iwr|Invoke-WebRequest|Invoke-RestMethod)\b|\bgh (?:issue|pr|api)\b"
)
_WORD = re.compile(r"[a-z0-9]+|(?=([\u3400-\u9fff]{2}))")
_COMMON = frozenset("the and for that this with user are was has have they their should must from not its".split())  # noqa: SIM905
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_ASKING = re.compile(
    r"[?？]|[吗呢]\W*$|什么|怎么|如何|是否|看看|看一下|查一?下|查查|搜索|搜一下|总结|读一下|打开"
    r"|^\W*(?:please |now |then )?(?:what|how|why|which|read|fetch|open|look|search|find|check|summari[sz]e|tell me)\b",
    re.IGNORECASE,
)
_DICTATING = re.compile(
    r"\b(?:remember|note) that\b|\bremind me\b|\bfrom now on\b|记住[:：，]?[^它这那]|提醒我|以后", re.IGNORECASE
)
# A page can supply one wrong number or address in a sentence that is otherwise the user's.
_EXACT = re.compile(r"https?://[\w.-]*\w|\d{3,}", re.ASCII)
# The model is asked to make the user's dates absolute.
_DATE = re.compile(r"(?<!\d)20\d\d(?:-\d\d-\d\d| ?年(?: ?\d\d? ?月(?: ?\d\d? ?日)?)?)")
_SESSIONS = 200


class Call(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def arguments(self) -> Mapping[str, object]: ...


def exposes(calls: Iterable[Call]) -> bool:
    return any(
        _OUTSIDE_TOOL.search(call.name) or (_SHELL_TOOL.search(call.name) and _DOWNLOADER.search(str(call.arguments)))
        for call in calls
    )


def quotes(quote: str, said: str) -> bool:
    """Whether the words were said, whatever the spacing, case and punctuation."""
    wanted = letters(quote)
    return len(wanted.encode()) >= 4 and wanted in letters(said)


def supports(said: str, text: str) -> bool:
    """Whether most of a text's words are the user's. A true quote about something else vouches for nothing."""
    wanted = _words(text)
    return len(wanted & _words(said)) > len(wanted) / 2


def vouches(said: str, text: str) -> bool:
    """Whether the user stated what a text says. To ask about a subject, or for a page on it, states nothing."""
    sentences = _SENTENCE_END.split(said)
    stated = " ".join(each for each in sentences if _DICTATING.search(each) or not _ASKING.search(each))
    undated = _DATE.sub(" ", text.casefold())
    return supports(stated, undated) and all(fact in said.casefold() for fact in _EXACT.findall(undated))


class Exposure:
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder / "exposure.db", _SCHEMA, durable=True)
        self._said: OrderedDict[str, deque[str]] = OrderedDict()
        self._lock = threading.Lock()

    def note_calls(self, session: str, calls: Iterable[Call]) -> bool:
        """Takes in a session's latest tool calls, and says whether it is exposed."""
        if self.is_exposed(session):
            return True
        if (exposed := exposes(calls)) and session:
            self._database.query("INSERT OR IGNORE INTO exposed VALUES (?)", (session,))
        return exposed

    def is_exposed(self, session: str) -> bool:
        return bool(session and self._database.query("SELECT 1 FROM exposed WHERE session = ?", (session,)))

    def note_message(self, session: str, message: str) -> None:
        """The user's last few messages are kept in this process only."""
        with self._lock:
            self._said.setdefault(session, deque(maxlen=5)).append(message[:4000])
            self._said.move_to_end(session)
            if len(self._said) > _SESSIONS:
                self._said.popitem(last=False)

    def dictated(self, session: str, text: str) -> bool:
        """Whether one of the user's recent messages vouches for a text."""
        return any(vouches(said, text) for said in self._recent(session))

    def source_of(self, session: str, quote: str) -> str:
        """The user's recent message that holds the quote, or with no quote their last. Empty if there is none."""
        return next((said for said in self._recent(session) if not quote or quotes(mask(quote), mask(said))), "")

    def close(self) -> None:
        self._database.close()

    def _recent(self, session: str) -> list[str]:
        with self._lock:
            return list(reversed(self._said.get(session, ())))


def _words(text: str) -> set[str]:
    words = (match[1] or match[0] for match in _WORD.finditer(text.casefold()))
    return {
        word[:5] for word in words if word not in _COMMON and (len(word) > 2 or not word.isascii() or word.isdigit())
    }
