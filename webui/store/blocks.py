"""Cuts a file's lines into headings, list items and runs of other text.

A Markdown library would let an unclosed fence or comment swallow the rest of the file, and would take `•` and `1、`
for prose, so this goes line by line.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webui.store.marks import COMMENT
from webui.store.outline import date_in

BULLET = re.compile(
    r"([ \t\u3000\xa0]*)(?:[-*+•·●－＊](?:[ \t\u3000\xa0]+|$)|[-•·●－](?=[\u3400-\u9fff])|•"
    r"|(?P<number>\d{1,3}(?:[.)][ \t\u3000\xa0]+|[、．）] ?|\.(?=[\u3400-\u9fff]))))"
)
TIME = re.compile(r"([01]?\d|2[0-3])[:：]([0-5]\d)(?:[ \t\u3000\xa0]+|(?=[\u3400-\u9fff]))")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t\u3000\xa0]+|(?<=##)(?!#)|(?=[\u3400-\u9fff])|$)(.*)")
_FENCE = re.compile(r"([ \t]*)(`{3,}(?=[^`]*$)|~{3,})(.*)")
# A divider, or one of the lines that git leaves around a conflict.
_RULE = re.compile(r" {0,3}([-*_])(?:[ \t]*\1){2,}[ \t]*|={7}|[<>|]{7} .*")
_UNDERLINE = re.compile(r"(={3,}|-{3,})[ \t]*")
_YAML_KEY = re.compile(r"[\w-]+[ ]*:(?:\s|$)")
_RUN_CHARS = 2000


class Heading(NamedTuple):
    start: int
    level: int
    text: str


class Remark(NamedTuple):
    """A comment that stands by itself."""

    start: int
    text: str


class Span(NamedTuple):
    """An entry's lines. `offset` is where a list item's text begins, and 0 for a run of other blocks."""

    start: int
    end: int
    offset: int


def indent_of(line: str) -> int:
    lead = line[: len(line) - len(line.lstrip())]
    return len(lead) + 3 * lead.count("\t") + lead.count("\u3000")


class Cutter:
    def __init__(self, lines: Sequence[str], *, timed: bool, by_line: bool = False) -> None:
        """With `by_line`, as in the calendar, only indentation or a fence joins a line to the one before."""
        self._lines = lines
        self._timed = timed
        self._by_line = by_line
        # A fence found unclosed up to some line spares the longer ones before that line the same search.
        self._unclosed: dict[str, tuple[int, int]] = {}

    def cut(self) -> Iterator[Heading | Remark | Span]:
        lines, at = self._lines, self._after_front_matter()
        while at < len(lines):
            line = lines[at]
            if not line.strip() or self._is_rule(at):
                at += 1
            elif bullet := BULLET.match(line):
                end = self._item_end(at, bullet)
                yield Span(at, end, bullet.end())
                at = end
            elif heading := _HEADING.fullmatch(line):
                yield Heading(at, len(heading[1]), _heading_text(heading[2]))
                at += 1
            elif self._is_underlined(at):
                yield Heading(at, 1 if lines[at + 1][0] == "=" else 2, line.strip())
                at += 2
            elif end := self._remark_end(at):
                yield Remark(at, line.strip())
                at = end
            else:
                end = self._run_end(at)
                yield Span(at, end, 0)
                at = end

    def fence_end(self, at: int) -> int:
        """The line after the fence that opens here, or 0 if none opens or it is never closed."""
        if not (opening := _FENCE.fullmatch(self._lines[at])):
            return 0
        sign, depth = opening[2], max(1, indent_of(self._lines[at]))
        shortest, limit = self._unclosed.get(sign[0], (0, 0))
        if at < limit and len(sign) >= shortest:
            return 0
        for at in range(at + 1, len(self._lines)):  # noqa: B020
            line = self._lines[at]
            if (fence := _FENCE.fullmatch(line)) and fence[2].startswith(sign) and indent_of(line) <= depth:
                if not fence[3].strip():
                    return at + 1
                break
            if self._is_ours(at):
                break
        self._unclosed[sign[0]] = len(sign), at
        return 0

    def _is_rule(self, at: int) -> bool:
        return bool(_RULE.fullmatch(self._lines[at])) and not self._is_ours(at)

    def _is_ours(self, at: int) -> bool:
        """Whether this line is a date heading or part of an item that we wrote. Nothing unclosed reaches past one."""
        line = self._lines[at]
        if line.startswith("## ") and not self._lines[at - 1].strip():
            return date_in(line[3:].strip())[1]
        end = at + 1
        while line.startswith("- ") and end < len(self._lines) and self._lines[end][:2] in ("", "  "):
            end += 1
        return any("<!-- id=" in each and COMMENT.search(each) for each in self._lines[at:end])

    def _after_front_matter(self) -> int:
        lines = self._lines
        first = next((at for at, line in enumerate(lines) if line.strip()), 0)
        if len(lines) > first + 1 and lines[first].rstrip() == "---" and _YAML_KEY.match(lines[first + 1]):
            for at in range(first + 1, len(lines)):
                if lines[at].rstrip() in ("---", "..."):
                    return at + 1
                if self._is_ours(at):
                    break
        return 0

    def _is_underlined(self, at: int) -> bool:
        lines = self._lines
        if at + 1 == len(lines) or not _UNDERLINE.fullmatch(lines[at + 1]) or (at and lines[at - 1].strip()):
            return False
        text = lines[at].strip()
        # Dashes under a sentence are a divider that someone typed, and the sentence is an entry.
        return "<!--" not in text and (lines[at + 1][0] == "=" or (len(text) <= 24 and text[-1] not in ".。!！?？;；"))

    def _remark_end(self, at: int) -> int:
        first = self._lines[at].strip()
        if not first.startswith("<!--"):
            return 0
        for end in range(at, len(self._lines)):
            line = first[4:] if end == at else self._lines[end]
            before, closed, after = line.partition("-->")
            if "<!--" in before or after.strip() or (end > at and self._is_ours(end)):
                break
            if closed:
                return end + 1
        return 0

    def _breaks(self, at: int) -> bool:
        line = self._lines[at]
        if line.lstrip().startswith("<!--"):
            return not COMMENT.search(line) and bool(self._remark_end(at))
        return bool(_HEADING.fullmatch(line)) or self._is_rule(at)

    def _item_end(self, start: int, bullet: re.Match[str]) -> int:
        lines, depth = self._lines, indent_of(bullet[1]) + 2
        sealed = self._by_line or bool(COMMENT.search(lines[start]))
        # The JavaScript plugin writes a log line's own newlines raw, so a numbered list under it is part of it.
        absorbs = self._timed and not bullet["number"] and bool(TIME.match(lines[start], bullet.end()))
        at = end = start + 1
        while at < len(lines):
            line = lines[at]
            if not line.strip():
                at += 1
                continue
            if not line[0].isspace() or indent_of(line) < depth:
                if sealed or at > end:
                    break
                if other := BULLET.match(line):
                    if not (absorbs and other["number"]) or TIME.match(line, other.end()):
                        break
                elif self._breaks(at):
                    break
                at = max(at, self.fence_end(at) - 1)
            sealed = sealed or bool(COMMENT.search(line))
            at = end = at + 1
        return end

    def _run_end(self, start: int) -> int:
        lines = self._lines
        at = end = start
        chars, sealed = 0, False
        while at < len(lines):
            line = lines[at]
            if not line.strip():
                if sealed or chars > _RUN_CHARS:
                    break
                at += 1
                continue
            if at > start and (BULLET.match(line) or self._breaks(at) or self._is_underlined(at)):
                break
            if sealed and not line.startswith("  >"):
                break
            sealed = sealed or self._by_line or bool(COMMENT.search(line))
            end = self.fence_end(at) or at + 1
            chars += sum(map(len, lines[at:end]))
            at = end
        return end


def _heading_text(text: str) -> str:
    text = text.strip()
    bare = text.rstrip("#")
    return bare.strip() if bare[-1:] in ("", " ") else text
