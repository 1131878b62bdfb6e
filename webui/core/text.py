"""Bytes to text and back, in the encoding that a file came in."""

import codecs
from dataclasses import dataclass

from charset_normalizer import from_bytes

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


@dataclass(frozen=True, slots=True)
class Encoding:
    name: str = "utf_8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.name)


def decode(data: bytes) -> tuple[str, Encoding] | None:
    """None for bytes that are not text."""
    # These arguments turn off the library's guess at "mess", which misreads UTF-8 notes that are full of symbols.
    match = from_bytes(
        data, cp_isolation=_ENCODINGS, preemptive_behaviour=False, steps=1, chunk_size=1, threshold=100
    ).best()
    if match is None or "\0" in (text := str(match)):
        return None
    name = match.encoding
    if name == "utf_16":
        name = "utf_16_be" if data.startswith(codecs.BOM_UTF16_BE) else "utf_16_le"
    return text.removeprefix("\ufeff"), Encoding(name, "\ufeff".encode(name) if match.bom else b"")


def shorten(text: str, chars: int) -> str:
    return text if len(text) <= chars else text[: chars - 1].rstrip() + "…"


def one_line(text: str) -> str:
    return " ".join(text.split())


def letters(text: str) -> str:
    """What two wordings share whatever their spacing, case and punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))
