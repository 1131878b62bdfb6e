"""Where an item goes in CALENDAR.md: under its day's heading, in order of date and time."""

import re
from collections.abc import Sequence
from datetime import date

from webui.store.blocks import Cutter, Heading, Span
from webui.store.entry import MemoryFile
from webui.store.outline import Outline

_TITLE = "# 日历与日程 (CALENDAR)"
_OUR_HEADING = re.compile(r"## \d{4}-\d\d-\d\d")
_TIME = re.compile(r"- \[.\] (\d?\d:\d\d) ")


def placed(lines: Sequence[str], file: MemoryFile, day: date, item: Sequence[str]) -> tuple[int, list[str]]:
    """The line to insert at, and the item with the heading that it needs there."""
    outline, spot, later, inside, level = Outline(file), None, None, False, 2
    for piece in Cutter(lines, timed=False, by_line=True).cut():
        if isinstance(piece, Heading):
            if inside:
                break
            before = outline.day
            outline.enter(piece.level, piece.text, title=False)
            if outline.day == day != before and not outline.hidden:
                inside, spot = True, piece.start + (1 if lines[piece.start].lstrip().startswith("#") else 2)
            elif later is None and outline.day and outline.day > day:
                later, level = piece.start, piece.level
        elif inside and isinstance(piece, Span):
            if "" < _time_of(item[0]) < _time_of(lines[piece.start]):
                return piece.start, list(item)
            spot = piece.end
    if spot is not None:
        return spot, list(item)
    at = len(lines) if later is None else later
    lead = [_TITLE, ""] if not lines else [""] if at and lines[at - 1].strip() else []
    return at, [*lead, f"{'#' * level} {day}", *item, *([] if later is None else [""])]


def with_emptied_heading(lines: Sequence[str], start: int, end: int) -> tuple[int, int]:
    """The lines to remove for an item. The last one of a day takes along a heading that says only the date."""
    after = next((at for at in range(end, len(lines)) if lines[at].strip()), len(lines))
    if not start or not _OUR_HEADING.fullmatch(lines[start - 1]):
        return start, end
    if after == len(lines):
        return start - (2 if start > 1 and not lines[start - 2].strip() else 1), end
    return (start - 1, after) if _OUR_HEADING.fullmatch(lines[after]) else (start, end)


def _time_of(line: str) -> str:
    return timed[1].zfill(5) if (timed := _TIME.match(line)) else ""
