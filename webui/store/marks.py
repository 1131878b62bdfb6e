"""The comment that trails an entry: `<!-- id=k3f9a2x7qd kind=rule trust=candidate keys=部署,端口 -->`."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile
from typing import Any
from urllib.parse import unquote

from webui.store.entry import ID, Kind, Marks, Trust

_KEYS = "id|kind|trust|pinned|auto|outside|area|keys|tags|replaces|replaced-by|origin|day"
COMMENT = re.compile(rf"<!--[ \t]*+((?:{_KEYS})=[^<>]*?)-->")
_UNSAFE = re.compile(r"[\s%,<>]|-(?=-)|-$")
_OPENING = re.compile(r"<(\\*)!--")
_ESCAPED_OPENING = re.compile(r"<\\(\\*)!--")
_KINDS = {kind.value: kind for kind in Kind}
_TRUSTS = {"": Trust.UNMARKED, **{trust.value: trust for trust in Trust}}
_READERS: dict[str, Callable[[str], Any]] = {
    # A mistyped word may have meant "disputed", so the entry waits for a look.
    "trust": lambda value: _TRUSTS.get(value.lower(), Trust.HELD),
    "area": lambda value: plain_area(unquote(value)),
    **dict.fromkeys(("pinned", "auto", "outside"), lambda value: value.lower() in ("yes", "true", "1", "")),
    **dict.fromkeys(("keys", "tags"), lambda value: tuple(map(unquote, filter(None, value.split(","))))),
    **dict.fromkeys(("replaces", "replaced-by", "origin", "day"), unquote),
}


def read_comment(attributes: str) -> tuple[str, Marks]:
    """The id, which is empty when none is written, and the marks."""
    written, rest = "", []
    for word in attributes.split():
        if word.startswith("id=") and ID.fullmatch(word, 3):
            written = word[3:]
        elif not word.startswith("id="):
            rest.append(word)
    return written, _marks(tuple(rest))


@lru_cache(maxsize=256)
def _marks(words: tuple[str, ...]) -> Marks:
    found: dict[str, str] = {}
    for word in words:
        key, _, found[key] = word.partition("=")
    known = {key.replace("-", "_"): _READERS[key](found.pop(key)) for key in found.keys() & _READERS.keys()}
    if kind := _KINDS.get(found.get("kind", "").lower()):
        known["kind"] = kind
        del found["kind"]
    return Marks(**known, other=tuple(found.items()))


def write_comment(entry_id: str, marks: Marks) -> str:
    known = {
        "id": entry_id,
        "kind": marks.kind or "",
        "trust": "" if marks.trust is Trust.UNMARKED else marks.trust,
        "pinned": "yes" if marks.pinned else "",
        "auto": "yes" if marks.auto else "",
        "outside": "yes" if marks.outside else "",
        "area": _quote(marks.area),
        "keys": ",".join(map(_quote, marks.keys)),
        "tags": ",".join(map(_quote, marks.tags)),
        "replaces": _quote(marks.replaces),
        "replaced-by": _quote(marks.replaced_by),
        "origin": _quote(marks.origin),
        "day": _quote(marks.day),
    }
    words = [f"{key}={value}" for key, value in known.items() if value]
    words += [f"{key}={value}" if value else key for key, value in marks.other if not known.get(key)]
    return f"<!-- {' '.join(words)} -->"


def plain_area(text: str) -> str:
    """`./ops/`, `ops\\` and `ops/**` are all `ops`."""
    parts = (part for part in text.strip().replace("\\", "/").split("/") if part not in ("", "."))
    return "/".join(takewhile(lambda part: "*" not in part, parts))


def escape(text: str) -> str:
    """Text that opens a comment gains a backslash, so that it can forge no marks."""
    return _OPENING.sub(r"<\\\1!--", text)


def unescape(text: str) -> str:
    return _ESCAPED_OPENING.sub(r"<\1!--", text) if "\\!--" in text else text


def _quote(value: str) -> str:
    return _UNSAFE.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), value)
