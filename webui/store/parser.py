"""A Markdown file's text to its entries, each with the lines that it stands on."""

import re
from dataclasses import dataclass, field, replace

from webui.store.blocks import TIME, Cutter, Heading, Remark, Span
from webui.store.entry import NO_MARKS, Entry, Kind, Layer, Marks, MemoryFile, Trust, hashed_id
from webui.store.marks import COMMENT, read_comment, unescape
from webui.store.outline import SENSITIVE, Outline, date_in

LOG_TAG = re.compile(r"\[(?:kind:(\w+)|自动沉淀)\][ ]?")
# How a log line's text starts when it could be taken for a time or a tag. A backslash goes before it in the file.
LOOKALIKE = re.compile(rf"\\*(?:{LOG_TAG.pattern}|\d\d?[:：]\d\d)")
_LINE_END = re.compile(r"(\r\n|\n|\r)")
_STATUS = re.compile(r"<!--\s*dsh-status:\s*(\w+)[^<]*?-->")
_ANCHOR = re.compile(r"<!--\s*memory:mem_\w+\s*-->")
_NESTED_HEADING = re.compile(r"^ {0,3}#{2,6} .*", re.MULTILINE)
# Another plugin lists its own files in the same MEMORY.md.
_INDEX_LINE = re.compile(r"\[[^\n]{0,200}?\]\(memories/[^)\n]+\.md\)")
_RETIRED = {"superseded": Trust.SUPERSEDED, "retracted": Trust.DISPUTED}
_TAG_KINDS = {"rule": Kind.RULE, "preference": Kind.FEEDBACK}
_FILLER = ("", "(待补充)", "（待补充）")


@dataclass(slots=True, eq=False)
class Record:
    """How later versions of the JavaScript plugin bracket entries: an anchor before them, a status after."""

    lines: list[int] = field(default_factory=list)
    members: list["Block"] = field(default_factory=list)


@dataclass(slots=True)
class Block:
    entry: Entry
    span: Span
    # The line of our comment, or -1.
    comment: int
    record: Record | None = None


@dataclass(frozen=True, slots=True)
class Parsed:
    lines: list[str]
    endings: list[str]
    blocks: list[Block]
    entries: tuple[Entry, ...]
    # What holds at the end of the file.
    tail: Outline
    # Whether an entry's id or trust depends on lines elsewhere: by a doubled id or text, an anchor or a status.
    entangled: bool = False


def parse(text: str, file: MemoryFile) -> Parsed:
    return parse_from(*split_lines(text), file, Outline(file), 0)


def split_lines(text: str) -> tuple[list[str], list[str]]:
    """The lines, and the ending of each."""
    if "\r" in text:
        pieces = _LINE_END.split(text)
        lines, endings = pieces[::2], [*pieces[1::2], ""]
    else:
        lines = text.split("\n")
        endings = ["\n"] * (len(lines) - 1) + [""]
    if not lines[-1]:
        del lines[-1], endings[-1]
    return lines, endings


def parse_from(lines: list[str], endings: list[str], file: MemoryFile, outline: Outline, first: int) -> Parsed:
    """Parses the part of a file that starts at line `first`, where `outline` holds."""
    begun, has_status = bool(first), False
    blocks: list[Block] = []
    anchored: Record | None = None
    statuses: list[tuple[Record, str]] = []
    for piece in Cutter(lines, timed=file.layer is Layer.LOG, by_line=file.layer is Layer.CALENDAR).cut():
        status = None
        if isinstance(piece, Heading):
            outline.enter(piece.level, piece.text, title=piece.level == 1 and not begun)
            begun = True
        elif isinstance(piece, Remark):
            if _ANCHOR.fullmatch(piece.text):
                anchored = Record([piece.start])
            status = _STATUS.match(piece.text)
        else:
            block, status = _block(lines, piece, file, outline, first)
            if block is not None:
                begun = True
                blocks.append(block)
                if anchored is not None:
                    block.record = anchored
                    anchored.members.append(block)
        has_status = has_status or status is not None
        if status and blocks:
            record = blocks[-1].record = blocks[-1].record or Record([], [blocks[-1]])
            if isinstance(piece, Remark):
                record.lines.append(piece.start)
            statuses.append((record, status[1]))
            anchored = None
    _retire(statuses)
    entangled = _identify(blocks, file) or anchored is not None or has_status
    return Parsed(lines, endings, blocks, tuple(block.entry for block in blocks), outline, entangled)


def _block(
    lines: list[str], span: Span, file: MemoryFile, outline: Outline, first: int
) -> tuple[Block | None, re.Match[str] | None]:
    body = [
        lines[span.start][span.offset :],
        *(_dedent(line, span.offset) for line in lines[span.start + 1 : span.end]),
    ]
    comment, entry_id, marks, quote = _take_comment(body)
    text = "\n".join(body).strip()
    status = None
    if "<!--" in text:
        status = next(reversed(list(_STATUS.finditer(text))), None)
        text = _ANCHOR.sub("", _STATUS.sub("", text)).strip()
    time = ""
    if file.layer is Layer.LOG:
        time, text, marks = _take_log_lead(text, marks)
        if time:
            outline.leave_timed_topic()
        elif outline.time and comment < 0:
            marks = replace(marks, auto=True)
    if text in _FILLER and (comment < 0 or not text):
        return None, status
    # A topic that consolidation chose, such as "token refresh", is not the user's way of hiding something.
    hidden = outline.hidden and not (comment >= 0 and marks.auto and outline.time)
    if "## " in text:
        hidden = hidden or any(SENSITIVE.search(heading) for heading in _NESTED_HEADING.findall(text))
    entry = Entry(
        entry_id,
        unescape(text),
        file,
        date_in(marks.day)[0] if marks.day and file.layer is Layer.PROGRESS else outline.day,
        time or outline.time,
        unescape(outline.topic),
        marks,
        quote,
        hidden,
        outline.pointer or (comment < 0 and bool(_INDEX_LINE.match(text))),
        first + span.start + 1,
    )
    span = Span(first + span.start, first + span.end, span.offset) if first else span
    return Block(entry, span, span.start + comment if comment >= 0 else -1), status


def _dedent(line: str, width: int) -> str:
    if width and line[:1] in ("\t", "\u3000"):
        return line[1:]
    return line[min(width, len(line) - len(line.lstrip(" "))) :]


def _take_comment(body: list[str]) -> tuple[int, str, Marks, str]:
    """Removes our comment and the quote under it from `body`."""
    for at, line in enumerate(body):
        if "<!--" in line and (match := COMMENT.search(line)):
            end = at + 1
            while end < len(body) and body[end].lstrip().startswith(">"):
                end += 1
            quote = "\n".join(quoted.lstrip()[1:].removeprefix(" ") for quoted in body[at + 1 : end])
            rest = line[: match.start()].rstrip() + line[match.end() :].rstrip()
            body[at:end] = [rest] if rest else []
            return at, *read_comment(match[1]), unescape(quote.strip())
    return -1, "", NO_MARKS, ""


def _take_log_lead(text: str, marks: Marks) -> tuple[str, str, Marks]:
    time = ""
    if timed := TIME.match(text):
        time, text = f"{int(timed[1]):02}:{timed[2]}", text[timed.end() :]
    while tag := LOG_TAG.match(text):
        text = text[tag.end() :].lstrip()
        marks = replace(marks, kind=marks.kind or _TAG_KINDS.get(tag[1])) if tag[1] else replace(marks, auto=True)
    return time, text[1:] if text.startswith("\\") and LOOKALIKE.match(text) else text, marks


def _retire(statuses: list[tuple[Record, str]]) -> None:
    for record, word in {id(record): (record, word) for record, word in statuses}.values():
        for block in record.members:
            if word in _RETIRED and block.entry.marks.trust is Trust.UNMARKED:
                block.entry = replace(block.entry, marks=replace(block.entry.marks, trust=_RETIRED[word]))


def _identify(blocks: list[Block], file: MemoryFile) -> bool:
    """Whether any id or text is doubled."""
    is_doubled = False
    holders: dict[str, Block] = {}
    for block in blocks:
        if block.entry.id:
            holder = holders.setdefault(block.entry.id, block)
            if block.entry.marks.trust.retired and not holder.entry.marks.trust.retired:
                holders[block.entry.id] = block
    repeats: dict[str, int] = {}
    place = f"{file.shelf}/{file.layer}/{file.path.name}"
    for block in blocks:
        entry = block.entry
        original = holders.get(entry.id)
        if original is block:
            continue
        is_doubled = is_doubled or original is not None
        if original is not None and original.entry.marks.trust.retired:
            entry = replace(entry, marks=replace(entry.marks, trust=original.entry.marks.trust))
        first = found = hashed_id(place, str(entry.day) if file.layer is Layer.CALENDAR else entry.time, entry.text)
        while found in holders:
            repeats[first] = repeats.get(first, 0) + 1
            found = hashed_id(first, str(repeats[first]))
        # The entry is still ours alone, and copying it to set one field is a third of the time to parse.
        object.__setattr__(entry, "id", found)
        holders[found], block.entry = block, entry
    return is_doubled or bool(repeats)
