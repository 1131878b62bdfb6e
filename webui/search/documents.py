"""How files and entries are laid out in the index."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import tantivy

from webui.search.glossary import senses
from webui.search.terms import run_terms, tokens, word_terms
from webui.store.entry import NO_MARKS, Entry, Kind, Layer, Marks, MemoryFile, Scope, Trust
from webui.store.screen import screened

# Raise it when the schema, the terms or the glossary change.
VERSION = 2
# A slot is a file's number followed by the entry's place in it, so that neighbours differ by one.
_PLACE_BITS = 22
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


@cache
def schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    # `local` repeats `terms` with the shelf's code in front, which gives each shelf its own postings and statistics.
    builder.add_text_field("terms", stored=True, tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("local", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("labels", tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("shelf", tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("record", stored=True)
    for name in ("file", "print", "slot", "day", "meaning"):
        builder.add_integer_field(name, indexed=True, fast=True)
    for name in ("moment", "superseded"):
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
def shelf_code(shelf: str) -> str:
    return f"{digest(shelf.encode(errors='replace')) >> 14:x}:"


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
    document.add_bytes("record", _pack([_file_record(file)]))
    return document


def entry_documents(
    file: MemoryFile, number: int, entries: Sequence[Entry], present: set[int]
) -> Iterator[tuple[int, tantivy.Document | None]]:
    """Each entry's fingerprint, with its document unless the fingerprint is among those `present`."""
    source = _file_record(file)
    code = shelf_code(file.shelf)
    common = f"entry shelf:{code} layer:{file.layer} scope:{file.scope}"
    slot = number >> _PLACE_BITS << _PLACE_BITS
    section = None
    for raw in entries:
        slot += 1 if section == (raw.day, raw.topic) else 4
        section = (raw.day, raw.topic)
        entry = None if raw.pointer else screened(raw)
        record = _pack([source, raw.id, raw.marks.trust] if entry is None else [source, *_entry_record(entry)])
        fingerprint = digest(b"%d%b" % (slot, record))
        if fingerprint in present:
            yield fingerprint, None
            continue
        document = tantivy.Document()
        document.add_integer("file", number)
        document.add_integer("print", fingerprint)
        document.add_bytes("record", record)
        labels = f"id:{raw.id} retired:{raw.id}" if raw.marks.trust.retired else f"id:{raw.id}"
        if entry is not None:
            kind = entry.marks.kind or (Kind.RULE if entry.is_rule else "")
            labels = f"{labels} {common} kind:{kind}"
            _add_content(document, entry, code, slot)
        document.add_text("labels", labels)
        yield fingerprint, document


def searchable_text(entry: Entry) -> str:
    marks = entry.marks
    if marks is NO_MARKS and not entry.topic:
        return entry.text
    return "\n".join(filter(None, (entry.text, entry.topic, marks.area, *marks.keys, *marks.tags)))


def file_of(document: tantivy.Document) -> MemoryFile:
    return _file(*json.loads(document["record"][0])[0])


def entry_of(document: tantivy.Document) -> Entry | None:
    """None for an entry that is in the index only to be located."""
    source, *record = json.loads(document["record"][0])
    if len(record) == 2:
        return None
    identity, text, day, time, topic, marks, quote, line = record
    return Entry(identity, text, _file(*source), _day(day), time, topic, _marks(marks), quote, line=line)


def _add_content(document: tantivy.Document, entry: Entry, code: str, slot: int) -> None:
    text = searchable_text(entry)
    found = _index_terms(text)
    document.add_text("terms", " ".join(found))
    if found:
        document.add_text("local", code + f" {code}".join(found))
    document.add_text("shelf", entry.file.shelf)
    document.add_integer("slot", slot)
    document.add_integer("meaning", digest(text.encode(errors="replace")))
    day = _ordinal(entry.day)
    document.add_integer("day", day)
    document.add_integer("superseded", int(entry.marks.trust is Trust.SUPERSEDED))
    document.add_integer("moment", day << _PLACE_BITS | slot & ((1 << _PLACE_BITS) - 1))


def _index_terms(text: str) -> list[str]:
    """The text's terms in order, then the marks of its senses."""
    found: list[str] = []
    words, runs = [], []
    for run, word in tokens(text):
        if word:
            words.append(word)
            found += word_terms(word)
        else:
            runs.append(run)
            found += run_terms(run)
    found += {mark: None for sense in senses(words, " ".join(runs), found) for mark in sense.marks}
    return found


def _pack(record: list[object]) -> bytes:
    return _encode(record).encode(errors="surrogatepass")


def _file_record(file: MemoryFile) -> list[object]:
    return [str(file.path), file.shelf, file.scope, file.layer, _ordinal(file.day), file.archived]


def _entry_record(entry: Entry) -> list[object]:
    marks = None if entry.marks is NO_MARKS else [getattr(entry.marks, name) for name in Marks.__slots__]
    return [entry.id, entry.text, _ordinal(entry.day), entry.time, entry.topic, marks, entry.quote, entry.line]


@lru_cache(maxsize=2048)
def _file(path: str, shelf: str, scope: str, layer: str, day: int, archived: bool) -> MemoryFile:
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
