"""Fitting turns into one request: the assistant's text is shortened first, and the user's last."""

import re
from collections.abc import Sequence
from dataclasses import replace

from webui.learn.likeness import sentences
from webui.learn.turns import Waiting

BATCH_CHARS = 60_000
BATCH_TURNS = 60
SMALLEST_ROOM = 1000
# What a turn keeps before it is left for the next batch instead. With no next batch today, the user's part keeps less.
_ASSISTANT_FLOOR, _USER_FLOOR, _LAST_USER_FLOOR = 400, 12_000, 2000
_GAP = "\n[…]\n"
LASTING = re.compile(
    r"\b(?:from now on|always|never|remember|must|decided?|decision|instead|switch(?:ed)?|moved? to|deadline|due)\b"
    r"|以后|今后|记住|必须|一律|不要|禁止|决定|改[用成为]|换成|截止",
    re.IGNORECASE | re.ASCII,
)


def batch_of(waiting: Sequence[Waiting], *, last: bool = False) -> list[Waiting]:
    """The oldest turns that fit, shortened. `last` says that what is left out waits until tomorrow."""
    room = waiting[0].room or BATCH_CHARS
    floor = _LAST_USER_FLOOR if last and not waiting[0].room else _USER_FLOOR
    taken: list[Waiting] = []
    needed = 0
    for turn in waiting[:BATCH_TURNS]:
        needed += min(len(turn.user), floor) + min(len(turn.assistant), _ASSISTANT_FLOOR)
        if taken and needed > room:
            break
        taken.append(turn)
    users, assistants = [len(turn.user) for turn in taken], [len(turn.assistant) for turn in taken]
    assistant = max(_ASSISTANT_FLOOR, _level(assistants, room - sum(users)))
    user = _level(users, room - sum(min(size, assistant) for size in assistants))
    return [replace(t, user=abridged(t.user, user), assistant=abridged(t.assistant, assistant)) for t in taken]


def abridged(text: str, chars: int) -> str:
    """Keeps both ends, and from the middle the sentences that sound like a rule or a decision, latest first."""
    if len(text) <= chars:
        return text
    end, kept, left = chars // 4, [], chars // 2 - len(_GAP)
    for sentence in reversed(dict.fromkeys(sentences(text[end : len(text) - end]))):
        if len(sentence) + len(_GAP) <= min(left, 400) and LASTING.search(sentence):
            kept.append(sentence)
            left -= len(sentence) + len(_GAP)
    end += max(0, left) // 2
    middle = [sentence for sentence in reversed(kept) if sentence not in text[:end] and sentence not in text[-end:]]
    return _GAP.join((text[:end], *middle, text[len(text) - end :]))


def _level(sizes: Sequence[int], room: int) -> int:
    """The greatest length to which the longer texts can be cut so that all fit."""
    for at, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - at) > room:
            return max(0, room // (len(sizes) - at))
        room -= size
    return max(sizes)
