"""Reads a file of JSON lines, plain or zstd, from any earlier position and in bounded memory."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from json import loads
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from pydantic_core import from_json

from webui.core.errors import StorageFault

MAX_LINE_BYTES = 16 * 2**20
MESSAGE_CHARS = 100_000
_FIRST_BYTES, _PLAIN_BYTES = 2**13, 2**18
# zstd gives back all that its input holds at once, so the input is small.
_PACKED_BYTES = 2**11
_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")

Record = dict[str, Any]


class Position(NamedTuple):
    """A byte of the file. In a zstd file that is a frame's first, and `skip` of the frame's bytes were read."""

    offset: int = 0
    skip: int = 0


START = Position()


@dataclass(slots=True)
class Lines:
    """`position` is where the last line given ends. `broken` counts lines that are torn, not JSON or too long."""

    path: Path
    position: Position = START
    broken: int = 0
    # The file ends inside a line: its writer is at work, or died.
    torn: bool = False

    def __iter__(self) -> Iterator[bytes]:
        """Raises StorageFault, after giving every line that comes before the fault."""
        import zstandard

        try:
            if self.path.exists() and not self.path.is_file():
                raise StorageFault("store.not_text", path=self.path)
            with self.path.open("rb") as raw:
                raw.seek(self.position.offset)
                yield from self._split(self._frames(raw) if self._is_packed else _chunks(raw))
        except OSError as error:
            raise StorageFault("store.unreadable", path=self.path, cause=error.strerror) from error
        except zstandard.ZstdError as error:
            raise StorageFault("store.unreadable", path=self.path, cause=error) from error

    def parse(self, line: bytes) -> Record:
        """Empty for a broken line."""
        record = parse(line)
        self.broken += not record
        return record

    @property
    def _is_packed(self) -> bool:
        return self.path.suffix in (".zst", ".zstd")

    def _frames(self, raw: BinaryIO) -> Iterator[tuple[bytes, Position]]:
        import zstandard

        context, skip = zstandard.ZstdDecompressor(), self.position.skip
        frame, offset, given, packed = context.decompressobj(), raw.tell(), 0, b""
        while packed := packed or raw.read(_PACKED_BYTES):
            chunk, packed = frame.decompress(packed), b""
            if (cut := max(0, skip - given)) < len(chunk):
                yield chunk[cut:], Position(offset, given + cut)
            given += len(chunk)
            if frame.eof:
                packed = frame.unused_data
                frame, offset, given, skip = context.decompressobj(), raw.tell() - len(packed), 0, 0
        self.torn = raw.tell() > offset

    def _split(self, chunks: Iterator[tuple[bytes, Position]]) -> Iterator[bytes]:
        begun: list[bytes] = []
        size, packed, after = 0, self._is_packed, self.position
        for chunk, (offset, skip) in chunks:
            start = 0
            while end := chunk.find(b"\n", start) + 1:
                line = b"".join((*begun, chunk[:end])) if size else chunk[start:end]
                self.position = Position(offset, skip + end) if packed else Position(offset + end)
                is_too_long, begun, size, start = size > MAX_LINE_BYTES, [], 0, end
                if is_too_long:
                    self.broken += 1
                elif not line.isspace():
                    yield line
            if start < len(chunk):
                size += len(chunk) - start
                begun = [*begun, chunk[start:]] if size <= MAX_LINE_BYTES else []
                after = Position(offset, skip + len(chunk)) if packed else Position(offset + len(chunk))
        if parse(last := b"".join(begun)):
            self.position = after
            yield last
        else:
            self.torn |= size > 0 and not last.isspace()


def parse(line: bytes) -> Record:
    record = None
    try:
        record = from_json(line, cache_strings="keys")
    except ValueError:
        # JavaScript writes half of a surrogate pair where it cuts a string, which the quick parser refuses.
        with suppress(ValueError, RecursionError):
            record = loads(line.decode("utf-8-sig", "replace"))
    return record if isinstance(record, dict) else {}


def part(record: object, *names: str) -> Record:
    """The object at the end of these keys, or an empty one: these formats change without notice."""
    for name in names:
        record = record.get(name) if isinstance(record, dict) else None
    return record if isinstance(record, dict) else {}


def string(value: object) -> str:
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else _HALF_CHARACTER.sub("\ufffd", value)


def texts(content: object) -> list[str]:
    """The text blocks of a message's content."""
    if not isinstance(content, list):
        content = [content]
    blocks = ({"text": block} if isinstance(block, str) else part(block) for block in content)
    kinds = ("text", "Text", "input_text", "output_text")
    return [
        text
        for block in blocks
        if block.get("type", "text") in kinds and not block.get("thought") and (text := string(block.get("text")))
    ]


def fitted(text: str) -> str:
    """Cuts from the middle: after a long paste, the question comes at either end."""
    half = MESSAGE_CHARS // 2
    return text if len(text) <= MESSAGE_CHARS else f"{text[:half]}\n…\n{text[-half + 3 :]}"


def moment(value: object) -> datetime | None:
    """From epoch milliseconds or ISO 8601."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / 1000, UTC).astimezone()
        if isinstance(value, str):
            return datetime.fromisoformat(value.strip()).astimezone()
    return None


def _chunks(raw: BinaryIO) -> Iterator[tuple[bytes, Position]]:
    # Most readings want only a file's first line.
    size = _FIRST_BYTES
    while chunk := raw.read(size):
        yield chunk, Position(raw.tell() - len(chunk))
        size = min(2 * size, _PLAIN_BYTES)
