"""One file being edited. A change touches only its own lines, passes the gate, and is read back before it counts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from webui.core.errors import NotFound, Refusal
from webui.store import day_sections, gate, rendering
from webui.store.blocks import BULLET, TIME
from webui.store.entry import Draft, Entry, Layer, MemoryFile, new_id
from webui.store.marks import COMMENT, write_comment
from webui.store.outline import SENSITIVE, date_in
from webui.store.parser import Block, Parsed, parse
from webui.store.reparsing import parse_appended, parse_changed

# Stands where an entry was, when its neighbours would otherwise run together.
_SEPARATOR = "<!-- -->"


class Splice(NamedTuple):
    start: int
    end: int
    lines: Sequence[str]


class Document:
    def __init__(self, file: MemoryFile, text: str, parsed: Parsed) -> None:
        self.file = file
        self.text = text
        self.parsed = parsed

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.parsed.entries

    @property
    def lines(self) -> Sequence[str]:
        return self.parsed.lines

    def get(self, entry_id: str) -> Entry:
        for entry in self.entries:
            if entry.id == entry_id:
                return entry
        raise NotFound("store.no_entry", id=entry_id)

    def add(self, drafts: Iterable[Draft]) -> list[Entry]:
        return self.put([gate.admit(draft) for draft in drafts])

    def put(self, drafts: Iterable[Draft]) -> list[Entry]:
        """Adds text that was in the store before, as in a move or an undo, without judging it again."""
        if not (drafts := list(map(self._dated, drafts))):
            return []
        taken = {entry.id for entry in self.entries}
        ready = []
        for draft in drafts:
            ready.append(draft if draft.id and draft.id not in taken else replace(draft, id=new_id()))
            taken.add(ready[-1].id)
        # In a ledger or a calendar each one goes into its own section, which the one before may have opened.
        singly = self.file.layer is Layer.PROGRESS or (self.file.layer is Layer.CALENDAR and len(ready) <= 20)
        for batch in [[draft] for draft in ready] if singly else [ready]:
            self._commit([self._addition(batch)], {draft.id: draft for draft in batch})
        ids = {draft.id for draft in ready}
        added = {entry.id: entry for entry in self.entries if entry.id in ids}
        return [added[draft.id] for draft in ready]

    def put_back(self, draft: Draft, line: int) -> Entry:
        """Returns an entry to the line that it was on, if its date and topic still hold there, else to the end."""
        before = self.text, self.parsed
        # A calendar item's date and time say where it goes.
        by_date = self.file.layer is Layer.CALENDAR and draft.day and not draft.hidden
        if not by_date and draft.id not in {entry.id for entry in self.entries} and line - 1 <= len(self.lines):
            lines = rendering.item(draft, self.file.layer, timed=not draft.topic)
            try:
                self._commit([Splice(line - 1, line - 1, lines)], {draft.id: draft})
                entry = self.get(draft.id)
                if (entry.day, entry.topic, entry.hidden) == (draft.day, draft.topic, draft.hidden):
                    return entry
            except Refusal:
                pass
            self.text, self.parsed = before
        return self.put([draft])[0]

    def change(self, drafts: Mapping[str, Draft | None], *, judged: bool = True) -> None:
        """Gives each id a new text, marks and quote where it stands, or removes it for None."""
        blocks = {block.entry.id: block for block in self.parsed.blocks}
        splices: list[Splice] = []
        wanted: dict[str, Draft | None] = {}
        for entry_id, draft in drafts.items():
            if (block := blocks.get(entry_id)) is None:
                raise NotFound("store.no_entry", id=entry_id)
            if draft is None:
                wanted[entry_id] = None
                splices += self._removal(block, drafts)
            else:
                draft = self._dated(replace(gate.admit(draft, block.entry.text) if judged else draft, id=entry_id))
                wanted[entry_id] = draft
                splices.append(self._revision(block, draft))
        splices = list({splice.start: splice for splice in splices}.values())
        try:
            self._commit(splices, wanted)
        except Refusal:
            self._commit([splice._replace(lines=splice.lines or [_SEPARATOR]) for splice in splices], wanted)

    def remove(self, ids: Iterable[str]) -> None:
        self.change(dict.fromkeys(ids))

    def splice(self, start: int, end: int, lines: Sequence[str]) -> None:
        """Replaces lines `start` to `end`, counted from 0, for a file with a grammar of its own."""
        self._accept(self._spliced([Splice(start, end, self._admitted(lines))]))

    def set_text(self, text: str) -> None:
        """Takes a whole new text. Only the lines that differ pass the gate, and the others keep their bytes."""
        gate.check_size(text, len(self.text) + gate.MAX_REPLACE_CHARS)
        lines = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n") if text else []
        splices = [
            Splice(start, end, self._admitted(lines[first:last]))
            for verb, start, end, first, last in SequenceMatcher(None, self.lines, lines).get_opcodes()
            if verb != "equal"
        ]
        known = {entry.text for entry in self.entries}
        text = self._spliced(splices)
        parsed = parse(text, self.file)
        longest = max((gate.MAX_ENTRY_CHARS, *map(len, known)))
        for entry in parsed.entries:
            if entry.text not in known and self.file.layer is not Layer.REFLECTION:
                gate.check_size(entry.text, longest)
        self.text, self.parsed = text, parsed

    def _dated(self, draft: Draft) -> Draft:
        day = str(draft.day or "") if self.file.layer is Layer.PROGRESS else draft.marks.day
        return draft if day == draft.marks.day else replace(draft, marks=replace(draft.marks, day=day))

    def _admitted(self, lines: Sequence[str]) -> list[str]:
        text = gate.clean("\n".join(lines))
        if not text.strip():
            return text.split("\n") if lines else []
        for entry in parse(text, self.file).entries:
            gate.admit_text(entry.text, gate.MAX_REPLACE_CHARS)
        return gate.mask_markdown(text).split("\n")

    def _addition(self, drafts: Sequence[Draft]) -> Splice:
        layer, tail, end = self.file.layer, self.parsed.tail, len(self.lines)
        day, topic, time, hidden = tail.day, tail.topic, tail.time, tail.hidden or tail.pointer
        lines: list[str] = []
        if layer is Layer.CALENDAR and len(drafts) == 1 and drafts[0].day and not drafts[0].hidden:
            item = rendering.item(drafts[0], layer, timed=False)
            end, lines = day_sections.placed(self.lines, self.file, drafts[0].day, item)
            return Splice(end, end, lines)

        def open_section(level: int, text: str) -> None:
            previous = lines[-1] if lines else self.lines[-1] if self.lines else ""
            lines.extend([*([""] if previous.strip() else []), rendering.heading(level, text)])

        if layer is Layer.LOG and self.entries and time and self.entries[-1].time != time:
            topic = time = ""
        for draft in drafts:
            wanted = _heading_for(draft, layer)
            if layer is Layer.PROGRESS:
                if section := [block for block in self.parsed.blocks if block.entry.topic == wanted]:
                    end = section[-1].span.end
                elif (heading := rendering.heading(2, wanted)) in self.lines:
                    end = self.lines.index(heading) + 1
                elif wanted:
                    open_section(2, wanted)
            elif layer is Layer.LOG and wanted and draft.time and not draft.hidden:
                if (wanted, draft.time) != (topic, time):
                    open_section(2, f"{wanted}（{draft.time}）")
                topic, time, hidden = wanted, draft.time, False
            else:
                # Only a date heading ends a topic or a hidden section.
                left = (
                    (topic and not wanted and layer is Layer.NOTES)
                    or (hidden and wanted != topic)
                    or hidden > draft.hidden
                )
                if (named := self.file.day or draft.day or day) != day or left:
                    open_section(2, str(named) if named else "(文件头)")
                    day, topic = named, ""
                if wanted and wanted != topic:
                    open_section(3, wanted)
                topic, time, hidden = wanted, "", draft.hidden and bool(SENSITIVE.search(wanted))
            lines += rendering.item(draft, layer, timed=not time)
        return Splice(end, end, lines)

    def _revision(self, block: Block, draft: Draft) -> Splice:
        entry, (start, end, offset) = block.entry, block.span
        first = self.lines[start]
        indent = first[: len(first) - len(first.lstrip())] if offset else ""
        comment = write_comment(draft.id, draft.marks)
        if (draft.text, draft.quote) == (entry.text, entry.quote):
            if block.comment >= 0:
                line = COMMENT.sub(lambda _: comment, self.lines[block.comment], 1)
                return Splice(block.comment, block.comment + 1, [line])
            if end == start + 1:
                return Splice(start, end, [f"{first.rstrip()} {comment}"])
            return Splice(end - 1, end, [self.lines[end - 1], f"{indent}  {comment}" if offset else comment])
        timed = bool(TIME.match(first, offset))
        lines = rendering.item(replace(draft, time=entry.time), self.file.layer, timed=timed, indent=indent)
        if len(lines) == 1 and (bullet := BULLET.match(first)) and bullet[0][-1].isspace():
            lines = [bullet[0] + lines[0][len(indent) + 2 :]]
        return Splice(start, end, lines)

    def _removal(self, block: Block, drafts: Mapping[str, Draft | None]) -> list[Splice]:
        start, end, _ = block.span
        if self.file.layer is Layer.CALENDAR and len(drafts) == 1:
            start, end = day_sections.with_emptied_heading(self.lines, start, end)
        splices = [Splice(start, end, [])]
        record = block.record
        # The JavaScript plugin refuses to write to a file that has an anchor with nothing after it.
        if record and all(drafts.get(member.entry.id, True) is None for member in record.members):
            splices += [Splice(line, line + 1, []) for line in record.lines]
        return splices

    def _commit(self, splices: Sequence[Splice], wanted: Mapping[str, Draft | None]) -> None:
        text = self._spliced(splices)
        is_appended = [each.start for each in splices] == [len(self.lines)] and self.file.layer is not Layer.CALENDAR
        quick = parse_appended(self.parsed, text[len(self.text) :], self.file) if is_appended else None
        parsed, settled = quick or parse_changed(self.parsed, text, self.file), len(self.entries) if quick else 0
        found = {entry.id: entry for entry in parsed.entries[settled:]}
        others = [entry for entry in found.values() if wanted.get(entry.id) is None]
        kept = [entry for entry in self.entries[settled:] if entry.id not in wanted]
        drafts = [draft for draft in wanted.values() if draft is not None]
        intact = len(kept) == len(others) and all(map(_is_unchanged, kept, others))
        if not intact or not all(draft.id in found and _reads_as(draft, found[draft.id]) for draft in drafts):
            raise Refusal("store.unfaithful", path=self.file.path)
        self.text, self.parsed = text, parsed

    def _accept(self, text: str) -> None:
        self.text, self.parsed = text, parse(text, self.file)

    def _spliced(self, splices: Sequence[Splice]) -> str:
        lines, endings = self.parsed.lines, self.parsed.endings
        newline = endings[0] if endings and endings[0] else "\n"
        pieces: list[str] = []
        at = 0
        for splice in sorted(splices):
            pieces += map(str.__add__, lines[at : splice.start], endings[at : splice.start])
            if splice.lines and pieces and not pieces[-1].endswith(("\n", "\r")):
                pieces.append(newline)
            pieces += [line + newline for line in splice.lines]
            at = splice.end
        pieces += map(str.__add__, lines[at:], endings[at:])
        return "".join(pieces)


def _heading_for(draft: Draft, layer: Layer) -> str:
    """The draft's topic, unless as a heading it would hide, show or date the entry against its will."""
    exempt = layer is Layer.LOG and draft.marks.auto and draft.time
    if not draft.hidden and not exempt and SENSITIVE.search(draft.topic):
        return ""
    topic = draft.topic if layer is Layer.LOG or date_in(draft.topic)[0] in (None, draft.day) else ""
    return f"Credentials: {topic}".removesuffix(": ") if draft.hidden and not SENSITIVE.search(topic) else topic


def _is_unchanged(before: Entry, after: Entry) -> bool:
    if before is after:
        return True
    if before.file.layer is Layer.CALENDAR and before.day != after.day:
        return False
    return before.text == after.text and before.marks.trust == after.marks.trust and before.hidden <= after.hidden


def _reads_as(draft: Draft, entry: Entry) -> bool:
    if entry.file.layer is Layer.CALENDAR and draft.day != entry.day:
        return False
    return (draft.text, draft.quote) == (entry.text, entry.quote) and draft.hidden <= entry.hidden
