"""How files and entries are laid out in the index."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import tantivy
from pydantic_core import from_json, to_json

from webui.store.entry import NO_MARKS, Entry, Kind, Layer, Marks, MemoryFile, Scope, Trust
from webui.store.screen import screened

# Raise it when the schema, the terms, the glossary, the fields of `Marks` or the masking change.
VERSION = 7
# A slot is a file's number followed by the entry's place in it, so that neighbours differ by one.
_PLACE_BITS = 22
_RETIRED = frozenset(trust for trust in Trust if trust.retired)


class Unfinished(NamedTuple):
    """A document that lacks the terms of `text`, which cost more than all the rest of it."""

    document: tantivy.Document
    text: str = ""
    code: str = ""

    def finish(self, terms: str) -> tantivy.Document:
        self.document.add_text("terms", terms)
        self.document.add_text("local", terms and self.code + terms.replace(" ", f" {self.code}"))
        return self.document


@cache
def schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    # `local` repeats `terms` with the shelf's code in front, which gives each shelf its own postings and statistics.
    builder.add_text_field("terms", stored=True, tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("local", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("labels", tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("shelf", tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("record", stored=True)
    for name in ("file", "print", "slot", "meaning"):
        builder.add_integer_field(name, indexed=True, fast=True)
    for name in ("day", "moment", "owner", "superseded"):
        builder.add_integer_field(name, fast=True)
    return builder.build()


def digest(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest()) >> 2


def file_number(path: Path) -> int:
    return digest(bytes(path))


def file_print(file: MemoryFile, stamp: str) -> int:
    """Differs when the file changes, or when what it is to its feed does."""
    return digest(
        f"{stamp} {file.path} {file.shelf} {file.scope} {file.layer} {file.archived}".encode(errors="replace")
    )


@lru_cache(maxsize=4096)
def shelf_number(shelf: str) -> int:
    return digest(shelf.encode(errors="replace")) >> 14


@lru_cache(maxsize=4096)
def shelf_code(shelf: str) -> str:
    """Always eight characters, so that it can stand in front of a term."""
    return base64.b64encode(shelf_number(shelf).to_bytes(6)).decode()


def label(text: str) -> tantivy.Query:
    return tantivy.Query.term_query(schema(), "labels", text, "basic")


def any_label(texts: Iterable[str]) -> tantivy.Query:
    return tantivy.Query.boolean_query([(tantivy.Occur.Should, label(text)) for text in texts])


def on_shelves(shelves: Iterable[str]) -> tantivy.Query:
    return any_label(f"shelf:{shelf_code(shelf)}" for shelf in shelves)


def between(first: date | None, last: date | None) -> tantivy.Query:
    """Entries with no date are never in a range."""
    low, high = _ordinal(first or date.min), _ordinal(last or date.max)
    return tantivy.Query.range_query(schema(), "day", tantivy.FieldType.Integer, low, high)


def any_of(field: str, values: Sequence[int] | Sequence[str]) -> tantivy.Query:
    return tantivy.Query.term_set_query(schema(), field, values)


def file_document(file: MemoryFile, number: int, fingerprint: int) -> tantivy.Document:
    document = tantivy.Document()
    document.add_text("labels", "file")
    document.add_integer("file", number)
    document.add_integer("print", fingerprint)
    document.add_bytes("record", _file_record(file))
    return document


def entry_documents(
    file: MemoryFile, number: int, entries: Sequence[Entry], present: set[int]
) -> Iterator[tuple[int, Unfinished | None]]:
    """Each entry's fingerprint, with its document unless the fingerprint is among those `present`."""
    place: MemoryFile | None = None
    slot, section = number >> _PLACE_BITS << _PLACE_BITS, None
    # Notes and appointments stand alone. In other files a line goes on from the one before.
    is_narrative = file.scope is Scope.LINKED or file.layer not in (Layer.NOTES, Layer.CALENDAR)
    for raw in entries:
        slot += 1 if is_narrative and section == (raw.day, raw.topic) else 3
        section, trust, day = (raw.day, raw.topic), raw.marks.trust, _ordinal(raw.day)
        # Another tool may keep the notes of several projects in one file.
        if raw.file is not place:
            place, source, code = raw.file, _file_record(raw.file), shelf_code(raw.file.shelf)
            common, owner = f"entry shelf:{code} layer:{place.layer} scope:{place.scope}", shelf_number(place.shelf)
        record = _entry_record(raw, day)
        # Taken before screening, which costs more than all else that an unchanged entry needs.
        fingerprint = digest(b"%d%d%d%b%b" % (slot, raw.hidden, raw.pointer, source, record))
        if fingerprint in present:
            yield fingerprint, None
            continue
        if (entry := screened(raw)) is not raw:
            record = b"null" if entry is None else _entry_record(entry, day)
        document = tantivy.Document()
        add_text, add_integer = document.add_text, document.add_integer
        add_integer("file", number)
        add_integer("print", fingerprint)
        document.add_bytes("record", b"%b\n%b" % (source, record))
        labels = f"id:{raw.id} retired:{raw.id}" if trust in _RETIRED else f"id:{raw.id}"
        text = "" if entry is None else searchable_text(entry)
        if entry is not None:
            labels = f"{labels} {common} kind:{entry.marks.kind or (Kind.RULE if entry.is_rule else '')}"
            add_text("shelf", entry.file.shelf)
            add_integer("owner", owner)
            add_integer("slot", slot)
            add_integer("meaning", digest(text.encode()))
            add_integer("day", day)
            add_integer("moment", day << _PLACE_BITS | slot & ((1 << _PLACE_BITS) - 1))
            add_integer("superseded", 1 if trust is Trust.SUPERSEDED else 0)
        add_text("labels", labels)
        yield fingerprint, Unfinished(document, text, code)


def searchable_text(entry: Entry) -> str:
    marks = entry.marks
    if marks is NO_MARKS and not entry.topic:
        return entry.text
    return "\n".join(filter(None, (entry.text, entry.topic, marks.area, *marks.keys, *marks.tags)))


def file_of(document: tantivy.Document) -> MemoryFile:
    return _file(document["record"][0].partition(b"\n")[0])


def entry_of(document: tantivy.Document) -> Entry | None:
    """None for an entry that is in the index only to be located."""
    source, _, rest = document["record"][0].partition(b"\n")
    if (record := from_json(rest)) is None:
        return None
    identity, text, day, time, topic, marks, quote, line = record
    return Entry(identity, text, _file(source), _day(day), time, topic, _marks(marks), quote, line=line)


def _file_record(file: MemoryFile) -> bytes:
    """A record is this line, then the entry's. Only `json` keeps a path that is not valid Unicode."""
    return json.dumps([str(file.path), file.shelf, file.scope, file.layer, _ordinal(file.day), file.archived]).encode()


def _entry_record(entry: Entry, day: int) -> bytes:
    marks = None if entry.marks is NO_MARKS else [getattr(entry.marks, name) for name in Marks.__slots__]
    return to_json([entry.id, entry.text, day, entry.time, entry.topic, marks, entry.quote, entry.line])


@lru_cache(maxsize=2048)
def _file(record: bytes) -> MemoryFile:
    path, shelf, scope, layer, day, archived = json.loads(record)
    return MemoryFile(Path(path), shelf, Scope(scope), Layer(layer), _day(day), archived)


def _marks(values: list[object] | None) -> Marks:
    if values is None:
        return NO_MARKS
    fields: dict[str, Any] = dict(zip(Marks.__slots__, map(_frozen, values), strict=True))
    fields.update(kind=fields["kind"] and Kind(fields["kind"]), trust=Trust(fields["trust"]))
    return Marks(**fields)


def _frozen(value: object) -> object:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _ordinal(day: date | None) -> int:
    return day.toordinal() if day else 0


def _day(ordinal: int) -> date | None:
    return date.fromordinal(ordinal) if ordinal else None
