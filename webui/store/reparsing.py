"""The parse of a changed file, from the parse that it had before. It equals a fresh one."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from copy import copy

from webui.store.blocks import Span
from webui.store.entry import Entry, MemoryFile
from webui.store.outline import Outline, date_in
from webui.store.parser import Block, Parsed, parse, parse_from, split_lines

_DAY_HEADING = re.compile(r"## 20\d\d-\d\d-\d\d")


def parse_appended(known: Parsed, text: str, file: MemoryFile) -> Parsed | None:
    """After our own items are appended, with `text` being only those. None if that is unsafe."""
    last = known.blocks[-1] if known.blocks else None
    if last is None or last.record or last.span.end < len(known.lines) or not known.endings[-1]:
        return None
    if not last.span.offset or last.comment < 0 or "<!-- id=" not in known.lines[last.comment]:
        return None
    more = parse_from(*split_lines(text), file, copy(known.tail), len(known.lines))
    lines, endings, blocks = known.lines + more.lines, known.endings + more.endings, known.blocks + more.blocks
    return Parsed(lines, endings, blocks, known.entries + more.entries, more.tail, known.entangled or more.entangled)


def parse_changed(known: Parsed, text: str, file: MemoryFile) -> Parsed:
    """Reads only the days that differ. Nothing reaches across a day's heading, unless the file is entangled."""
    if known.entangled:
        return parse(text, file)
    lines, endings = split_lines(text)
    head = _in_common(known.lines, lines)
    foot = _in_common(reversed(known.lines[head:]), reversed(lines[head:]))
    start = next((at for at in range(head - 1, 0, -1) if _opens_day(lines, at)), 0)
    end = next((at for at in range(len(lines) - foot + 1, len(lines)) if _opens_day(lines, at)), len(lines))
    middle = parse_from(lines[start:end], endings[start:end], file, Outline(file), start)
    if (start, end) == (0, len(lines)):
        return middle
    shift = len(lines) - len(known.lines)
    first, last = (bisect_left(known.blocks, at, key=lambda block: block.span.start) for at in (start, end - shift))
    after = [_moved(block, shift) for block in known.blocks[last:]] if shift else known.blocks[last:]
    blocks = known.blocks[:first] + middle.blocks + after
    if middle.entangled or len({block.entry.id for block in blocks}) < len(blocks):
        return parse(text, file)
    tail = known.tail if end < len(lines) else middle.tail
    return Parsed(lines, endings, blocks, tuple(block.entry for block in blocks), tail)


def _in_common(old: Iterable[str], new: Iterable[str]) -> int:
    count = 0
    for ours, theirs in zip(old, new, strict=False):
        if ours != theirs:
            break
        count += 1
    return count


def _opens_day(lines: Sequence[str], at: int) -> bool:
    return bool(_DAY_HEADING.fullmatch(lines[at])) and not lines[at - 1].strip() and date_in(lines[at][3:])[1]


def _moved(block: Block, shift: int) -> Block:
    e, (start, end, offset) = block.entry, block.span
    # `dataclasses.replace` takes three times as long, and this runs for every later entry.
    entry = Entry(e.id, e.text, e.file, e.day, e.time, e.topic, e.marks, e.quote, e.hidden, e.pointer, e.line + shift)
    return Block(entry, Span(start + shift, end + shift, offset), block.comment + shift if block.comment >= 0 else -1)
