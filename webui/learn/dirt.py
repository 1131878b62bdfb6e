"""Where the memory files hold junk. The result names files and lines, and never quotes them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import groupby

from webui.core.errors import StorageFault
from webui.store.entry import Layer, MemoryFile
from webui.store.gate import junk_in
from webui.store.marks import COMMENT
from webui.store.parser import Parsed
from webui.store.store import Store

LONG_LINE_CHARS = 2000
_REPEATS = 3
# A rule, a closing brace or a table's border repeats by nature.
_REPEATED_LETTERS = 6


class Dirt(StrEnum):
    GARBLED = "garbled"
    REPETITION = "repetition"
    DUMP = "dump"
    BASE64 = "base64"
    LONG_LINE = "long_line"
    REPEATED_LINES = "repeated_lines"
    UNREADABLE = "unreadable"


@dataclass(frozen=True, slots=True)
class Stain:
    """Lines `first` to `last`, counted from 1. Both are 0 for a file that cannot be read."""

    file: MemoryFile
    first: int
    last: int
    kind: Dirt


@dataclass(frozen=True, slots=True)
class Scan:
    files: int
    stains: tuple[Stain, ...]


def scan(store: Store, wanted: Iterable[MemoryFile] | None = None) -> Scan:
    """Reads every memory file, or those `wanted`."""
    chosen = list(store.files() if wanted is None else wanted)
    stains: list[Stain] = []
    for file in chosen:
        try:
            stains += _ranges(file, store.load(file, keep=False).parsed)
        except StorageFault:
            stains.append(Stain(file, 0, 0, Dirt.UNREADABLE))
    return Scan(len(chosen), tuple(stains))


def _ranges(file: MemoryFile, parsed: Parsed) -> list[Stain]:
    # A line has one kind, and the later here is the more telling.
    kinds = dict([*_repeated(file, parsed), *_junk(parsed)])
    stains: list[Stain] = []
    for at, kind in sorted(kinds.items()):
        if stains and stains[-1].kind is kind and not any(map(str.strip, parsed.lines[stains[-1].last : at])):
            stains[-1] = replace(stains[-1], last=at + 1)
        else:
            stains.append(Stain(file, at + 1, at + 1, kind))
    return stains


def _junk(parsed: Parsed) -> Iterator[tuple[int, Dirt]]:
    judged: set[int] = set()
    for block in parsed.blocks:
        lines = range(block.span.start, block.span.end)
        if junk := junk_in(block.entry.text):
            yield from ((at, Dirt(junk)) for at in lines)
        if junk or (len(lines) == 1 and len(block.entry.text) <= LONG_LINE_CHARS):
            judged.update(lines)
    for at, line in enumerate(parsed.lines):
        if at not in judged and (text := COMMENT.sub("", line)):
            if junk := junk_in(text):
                yield at, Dirt(junk)
            elif len(text) > LONG_LINE_CHARS:
                yield at, Dirt.LONG_LINE


def _repeated(file: MemoryFile, parsed: Parsed) -> Iterator[tuple[int, Dirt]]:
    at = 0
    for line, run in groupby(parsed.lines):
        length = len(list(run))
        if length >= _REPEATS and sum(map(str.isalnum, line)) >= _REPEATED_LETTERS:
            yield from ((number, Dirt.REPEATED_LINES) for number in range(at + 1, at + length))
        at += length
    # The same work at another time, or the same meeting on another day, is no repeat.
    is_dated = file.layer is not Layer.NOTES
    keys = [(entry.text, entry.time, is_dated and entry.day) for entry in parsed.entries]
    counts, seen = Counter(keys), set()
    for key, block in zip(keys, parsed.blocks, strict=True):
        if counts[key] >= _REPEATS and not (block.entry.marks.trust.retired or block.entry.pointer):
            if key in seen:
                yield from ((number, Dirt.REPEATED_LINES) for number in range(block.span.start, block.span.end))
            seen.add(key)
