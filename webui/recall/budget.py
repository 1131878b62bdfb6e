"""Choosing whole items until the characters run out."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from webui.recall.wording import line_of
from webui.store.contribution import Item, Section, Why


def fit(sections: Sequence[Section], room: int) -> list[Section]:
    """The sections with the items that fit, each once. `more` grows by what was left out.

    What is news comes first, in up to half of the room, then what is pinned. The sections share the rest by weight.
    """
    chosen: dict[str, int] = {}
    spent = [0] * len(sections)

    def take(at: int, item: Item, limit: int) -> None:
        cost = len(line_of(item)) + 1 + (0 if spent[at] else len(sections[at].title) + 4)
        if item.id not in chosen and sum(spent) + cost <= limit:
            chosen[item.id] = at
            spent[at] += cost

    everything = [(at, item) for at, section in enumerate(sections) for item in section.items]
    for at, item in everything:
        if item.why is not Why.BRIEFING:
            take(at, item, room // 2)
    for at, item in everything:
        if item.entry and item.entry.marks.pinned:
            take(at, item, room)
    waiting = {at: deque(section.items) for at, section in enumerate(sections) if section.items}
    while waiting:
        at = min(waiting, key=lambda each: spent[each] / sections[each].share)
        take(at, waiting[at].popleft(), room)
        if not waiting[at]:
            del waiting[at]
    return [
        replace(
            section,
            items=list({item.id: item for item in section.items if chosen.get(item.id) == at}.values()),
            more=section.more + sum(item.id not in chosen and item.why is Why.BRIEFING for item in section.items),
        )
        for at, section in enumerate(sections)
    ]
