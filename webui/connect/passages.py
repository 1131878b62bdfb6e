"""How conversations are laid out in the transcript index: a document for each passage, and one for each file."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

import tantivy
from pydantic_core import to_json

from webui.connect.chat import Said
from webui.core.clock import local_time
from webui.search import documents
from webui.search.shared import SharedIndex, Snapshot
from webui.search.terms import run_terms, terms, words_and_script
from webui.store.entry import hashed_id
from webui.store.home import Home

# Raise the first when the schema or a reader changes. The second follows the terms.
VERSION = 1 + documents.VERSION
_PASSAGE_CHARS = 1500
_CACHED_WORDS = 80_000
_LONGEST_CACHED = 40
# A longer run without a space is data, not words.
_LONGEST_WORD = 300
# A place is a message's number followed by a passage's number in it.
_PIECE_BITS = 8


class Passage(NamedTuple):
    """Masked. `began` and `ended` are its turn's, in epoch seconds, or 0."""

    id: str
    text: str
    role: str
    began: float
    ended: float
    path: str
    source: str
    project: str
    session: str
    provider: str
    outside: bool
    place: int

    @property
    def at(self) -> datetime | None:
        return local_time(self.began) if self.began else None


@dataclass(slots=True)
class Bookmark:
    """How far a file was read. `check` sums some of its first `size` bytes, which an append leaves alone."""

    path: str
    shelf: str
    size: int = 0
    check: int = 0
    position: tuple[int, int] = (0, 0)
    count: int = 0
    anchors: dict[str, int] = field(default_factory=dict)
    state: dict[str, str] = field(default_factory=dict)
    broken: int = 0
    torn: bool = False
    # A Refusal's key and values.
    fault: tuple[str, dict[str, str]] | None = None


class Terms(dict[str, str]):
    """A text's terms as one string. Talk repeats its words, so looking one up is most of the work."""

    def of(self, text: str) -> str:
        if text.isascii():
            return " ".join(map(self.__getitem__, text.replace(". ", " ").replace(", ", " ").split()))
        words, script = words_and_script(text)
        return " ".join([*map(self.__getitem__, words), *run_terms(script)])

    def __missing__(self, word: str) -> str:
        found = "" if len(word) > _LONGEST_WORD else " ".join(terms(word))
        if len(word) <= _LONGEST_CACHED:
            if len(self) >= _CACHED_WORDS:
                self.clear()
            self[word] = found
        return found


@cache
def schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("labels", tokenizer_name="whitespace", index_option="basic")
    builder.add_bytes_field("record", stored=True)
    builder.add_integer_field("file", indexed=True, fast=True)
    for name in ("place", "day", "print", "done"):
        builder.add_integer_field(name, fast=True)
    return builder.build()


def open_index(home: Home) -> SharedIndex:
    return SharedIndex(home.data / "transcripts", schema(), VERSION)


def tag(kind: str, name: str) -> str:
    return f"{kind}:{documents.shelf_code(name)}"


def labelled(*labels: str) -> tantivy.Query:
    return tantivy.Query.term_set_query(schema(), "labels", list(labels))


def of_files(*numbers: int) -> tantivy.Query:
    return tantivy.Query.term_set_query(schema(), "file", list(numbers))


def within(name: str, low: int, high: int) -> tantivy.Query:
    return tantivy.Query.range_query(schema(), name, tantivy.FieldType.Integer, low, high)


def messages(file: int, first: int, last: int) -> tantivy.Query:
    return of_files(file).and_must_match(within("place", first << _PIECE_BITS, (last + 1 << _PIECE_BITS) - 1))


def passages(said: Said, text: str, path: Path, source: str, project: str) -> Iterator[Passage]:
    """`text` is the message after masking."""
    began = said.at.timestamp() if said.at else 0
    known = (said.role, began, said.until.timestamp() if said.until else began, str(path), source, project)
    for place, piece in enumerate(_pieces(text), said.number << _PIECE_BITS):
        yield Passage(hashed_id(known[3], str(place)), piece, *known, said.session, said.provider, said.outside, place)


def passage_document(passage: Passage, file: int, day: int, labels: str, words: Terms) -> tantivy.Document:
    document = tantivy.Document()
    document.add_text("terms", words.of(passage.text))
    document.add_text("labels", f"{labels} id:{passage.id}")
    document.add_bytes("record", to_json(passage))
    document.add_integer("file", file)
    document.add_integer("place", passage.place)
    document.add_integer("day", day)
    return document


def passage_at(snapshot: Snapshot, address: tantivy.DocAddress) -> Passage:
    return Passage(*json.loads(snapshot.searcher.doc(address)["record"][0]))


def bookmark_document(bookmark: Bookmark, file: int, fingerprint: int, done: int) -> tantivy.Document:
    document = tantivy.Document()
    is_troubled = bookmark.broken or bookmark.torn or bookmark.fault
    document.add_text("labels", f"bookmark bookmark:{file}{' troubled' if is_troubled else ''}")
    document.add_bytes("record", json.dumps(asdict(bookmark)).encode())
    document.add_integer("file", file)
    document.add_integer("print", fingerprint)
    document.add_integer("done", done)
    return document


def bookmarks(snapshot: Snapshot, label: str) -> list[Bookmark]:
    found = snapshot.addresses(labelled(label))
    return [Bookmark(**json.loads(snapshot.searcher.doc(address)["record"][0])) for address in found]


def progress(snapshot: Snapshot) -> dict[int, tuple[int, int]]:
    """Each file's fingerprint as of its last complete reading, and the bytes read."""
    found = snapshot.addresses(labelled("bookmark"))
    files, prints, done = (snapshot.numbers(name, found) for name in ("file", "print", "done"))
    return dict(zip(files, zip(prints, done, strict=True), strict=True))


def check_of(path: Path, size: int) -> int:
    """Raises OSError."""
    with path.open("rb") as raw:
        head = raw.read(min(size, 256))
        raw.seek(max(0, size - 256))
        return zlib.crc32(head + raw.read(min(size, 256)))


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _PASSAGE_CHARS:
        low, high = start + _PASSAGE_CHARS // 2, start + _PASSAGE_CHARS
        end = next((at + 1 for sign in "\n。 ，" if (at := text.rfind(sign, low, high)) >= 0), high)
        yield text[start:end].strip()
        start = end
    yield text[start:].strip()
