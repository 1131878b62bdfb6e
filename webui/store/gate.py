"""What may be written: secrets are masked, and junk is refused with the reason."""

import re
import zlib
from collections import Counter
from dataclasses import replace
from enum import StrEnum

from webui.core.errors import Refusal, TooLarge
from webui.core.masking import mask
from webui.core.text import one_line, shorten
from webui.store.entry import Draft
from webui.store.marks import COMMENT, plain_area

MAX_ENTRY_CHARS = 8_000
MAX_REPLACE_CHARS = 200_000
_MAX_LABELS = 16

_CONTROL = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufeff]")
_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")
# UTF-8 read as cp1252 or as GBK, and what is left when a decoder gives up.
_MISREAD = re.compile(
    r"\ufffd|锟斤拷|烫烫烫|屯屯屯|[ÂÃ][\x80-\xbf]|[à-ï][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]{2}"
    r"|[鐨鏄涓浣鍦鎴鍜浠鏈杩鐢鏃璁鍙閿鏂绋銆锛鈥鑳鍚鍒鍏寮瀹璇鎵鏁鎺缁閲鍑娴椤鐩閰鍔闂鎬鐞瑕浜鍐鏍绠鏋鎹鍖绔犳\ue000-\uf8ff]"
)
_CODE_SPAN = re.compile(r"`[^`\n]{1,80}`|[\"“「][^\"”」\n]{1,40}[\"”」]")
_BLOB = re.compile(r"(?<![A-Za-z0-9+/_-])(?:[A-Za-z0-9+/_-]{60,}+={0,2}\s{0,4})++")
_PROFILE_KEYS = re.compile(r"[\"'](memoryBlock|uid|updatedAt|userProfile|user_profile|profile)[\"']\s*:")
_JSON_KEY = re.compile(r"\"[\w-]{1,40}\"\s*:")


class Junk(StrEnum):
    GARBLED = "garbled"
    REPETITION = "repetition"
    DUMP = "dump"
    BASE64 = "base64"


def junk_in(text: str) -> Junk | None:
    """Judged by share, so that a note about garbled text, or with a hash in it, passes."""
    if not text.isascii() and _MISREAD.search(text):
        bare = _CODE_SPAN.sub("", text)
        found = _MISREAD.findall(bare)
        if len(found) >= 3 and sum(map(len, found)) > 0.2 * len(bare):
            return Junk.GARBLED
    if len(text) < 40:
        return None
    if '"' in text:
        keys = set(_PROFILE_KEYS.findall(text))
        is_json = text.lstrip("`json\n ").startswith(("{", "["))
        if is_json and (
            "memoryBlock" in keys or len(keys) > 1 or (len(text) > 1500 and len(_JSON_KEY.findall(text)) > 40)
        ):
            return Junk.DUMP
    if len(text) >= 200:
        blobs = [blob for blob in _BLOB.findall(text) if len(blob) >= 200 and _is_random(blob)]
        if sum(map(len, blobs)) > 0.6 * len(text):
            return Junk.BASE64
    return Junk.REPETITION if _is_degenerate(text) else None


def _is_random(blob: str) -> bool:
    # A long path has a slash every few letters, and base64 one in 64.
    is_path = blob.count("/") > len(blob) / 16 and sum(map(str.isupper, blob)) < len(blob) / 4
    return not is_path and sum(map(str.isupper, blob)) > len(blob) / 6 and any(map(str.islower, blob))


def _is_degenerate(text: str) -> bool:
    middle = len(text) // 2
    if text.count(text[middle : middle + 6]) < 3 or len(set(text)) > len(text) / 6:
        return False
    words = "".join(filter(str.isalnum, text))
    if len(words) < 40:
        return False
    pieces = Counter(words[at : at + 8] for at in range(min(len(words), 4000) - 7))
    is_cyclic = len(pieces) < 0.12 * pieces.total()
    return is_cyclic and len(zlib.compress(data := words.encode(errors="replace"))) < 0.08 * len(data) + 30


def clean(text: str) -> str:
    """Plain line ends and no control characters."""
    if _HALF_CHARACTER.search(text):
        raise Refusal("store.junk_garbled")
    return _CONTROL.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def check_size(text: str, limit: int) -> None:
    if len(text) > limit:
        raise TooLarge("store.too_long", size=len(text), limit=limit)


def admit_text(text: str, limit: int = MAX_ENTRY_CHARS) -> str:
    check_size(text, limit)
    text = mask(clean(text).strip())
    if not text:
        raise Refusal("store.empty")
    if junk := junk_in(text):
        raise Refusal(f"store.junk_{junk}")
    return text


def mask_markdown(text: str) -> str:
    """Masks around our own comments, whose ids and keys must stay whole."""
    pieces = COMMENT.split(text)
    return "".join(f"<!-- {piece}-->" if at % 2 else mask(piece) for at, piece in enumerate(pieces))


def admit(draft: Draft, kept_text: str | None = None) -> Draft:
    """A draft as it will be stored. Text that is already in the file, `kept_text`, stays as it is."""
    marks = draft.marks
    marks = replace(marks, area=_area(marks.area), keys=_labels(marks.keys), tags=_labels(marks.tags))
    return replace(
        draft,
        text=draft.text if draft.text == kept_text else admit_text(draft.text),
        marks=replace(marks, origin=mask(clean(marks.origin))),
        quote=shorten(mask(clean(draft.quote[:MAX_ENTRY_CHARS])).strip(), 500),
        topic=_label(draft.topic),
    )


def _label(text: str) -> str:
    return shorten(one_line(mask(clean(text[:1000]))), 80)


def _labels(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_label, texts[:_MAX_LABELS]))))


def _area(text: str) -> str:
    area = plain_area(clean(text))
    if ".." in area.split("/") or len(text) > 300:
        raise Refusal("store.bad_area", area=shorten(text, 80))
    return area
