"""Replaces secrets with a marker and keeps the rest of the text. Every pattern runs in linear time."""

import re

from webui.core.worded_secrets import MARKER, is_reference, looks_made_up, mask_worded

__all__ = ["MARKER", "mask"]

_TOKENS = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        sk-(?=[\w-]{0,60}[0-9A-Z])(?!\d{1,5}(?:-[a-z]{1,12}){3})[A-Za-z0-9_-]{20,}
      | [sr]k_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9+/]{20,}
      | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_[A-Za-z0-9_]{20,} | glpat-[A-Za-z0-9_-]{16,}
      | xox[abeprs]-[A-Za-z0-9-]{10,} | (?:AKIA|ASIA)[A-Z0-9]{16} | LTAI[A-Za-z0-9]{12,} | AKID[A-Za-z0-9]{13,}
      | AIza[A-Za-z0-9_-]{30,} | (?:hf|npm|gsk)_[A-Za-z0-9]{30,} | pypi-[A-Za-z0-9_-]{40,}
      | SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,} | (?:bot)?\d{8,10}:AA[A-Za-z0-9_-]{30,}
      | eyJ[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{8,}
    )""",
    re.VERBOSE | re.ASCII,
)
# Each pattern runs only on a text that has one of its cues, in lower case: a rebuild masks every entry.
_TOKEN_CUE = re.compile(r"[-_.](?=[a-z0-9_+/-]{8})|akia|asia|ltai|akid|aiza|:aa")
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:[A-Za-z0-9+/=\s\\:,.]|-(?!-))*+(?:-----END [A-Z ]{1,50}-----)?"
)
_ARGUMENT = r"[\"']?(?P<value>[!#-&(-_a-~]{3,})"
# Places where a secret stands, by cue. It is the group `value`, or `guess` where only its look can tell.
_PLACES = (
    ("://", r"://[^\s/:@]{0,100}:(?P<value>(?!\d+/)[^\s/]{1,200}(?:/[^\s/@]{1,50})?)(?=@[\w\[])"),
    ("bearer", r"(?ia)\bbearer\s{1,3}(?![a-z]+(?:-\w{1,8})*(?![\w.~+/=-])(?<!\d\d))(?P<value>[\w.~+/=-]{12,})"),
    ("authorization", r"(?ia)\bauthorization[\"']?:\s{0,3}[\"']?(?:basic|token)\s{1,3}(?P<value>[\w.~+/=-]{12,})"),
    ("hooks.slack", r"hooks\.slack\.com/services/(?P<value>[A-Za-z0-9/]{20,})"),
    ("hook", r"(?a)(?:/bot/v2/hook|/api/webhooks/\d+)/(?P<value>[\w-]{20,})"),
    ("mysql", rf"\bmysql(?:dump|admin)?\b[^\n|;]{{0,120}}? -p(?!\d+:\d){_ARGUMENT}"),
    ("mariadb", rf"\bmariadb\b[^\n|;]{{0,120}}? -p(?!\d+:\d){_ARGUMENT}"),
    ("redis-cli", rf"\bredis-cli\b[^\n|;]{{0,120}}? -a {_ARGUMENT}"),
    (" login ", rf"\b(?:docker|podman|az|oc) login\b[^\n|;]{{0,120}}? -p {_ARGUMENT}"),
    ("sshpass", rf"\bsshpass -p\s?{_ARGUMENT}"),
    ("curl", r"\bcurl\b[^\n|;]{0,200}? (?:-u|--user) [\"']?[^\s:]{1,100}:(?P<value>[^\s\"'`]{3,})"),
    ("identified ", r"(?i)\bidentified (?:with \w+ )?by ['\"](?P<value>[^\n'\"]{1,200})"),
    ("password '", r"(?i)\b(?:with|login|encrypted) password '(?P<value>[^\n']{1,200})"),
    ("password>", r"(?i)<\w{0,20}password>(?P<value>[^\n<]{1,200})(?=</)"),
    ("密码", r"(?a)(?:账号|账户|用户名)[/和、]?密码[是为:： ]{1,3}[\w.@-]{1,60}(?: / | |，|, )(?P<guess>[!-~]{6,200})"),
    (" is the ", r"(?<![!-~])(?P<guess>[!-~]{6,200})(?= is the (?:\w+ ){0,2}password(?: for| of|[.,;]|$))"),
)
_COMPILED = tuple((cue, re.compile(pattern)) for cue, pattern in _PLACES)


def mask(text: str) -> str:
    """Masking twice changes nothing more."""
    lowered = text.lower()
    if "private key" in lowered:
        text = _PRIVATE_KEY.sub(_mask_key, text)
    if _TOKEN_CUE.search(lowered):
        text = _TOKENS.sub(MARKER, text)
    for cue, pattern in _COMPILED:
        if cue in lowered:
            text = pattern.sub(_mask_in_place, text)
    return mask_worded(text)


def _mask_key(match: re.Match[str]) -> str:
    return MARKER if re.search(r"[A-Za-z0-9+/]{20}", match[0]) else match[0]


def _mask_in_place(match: re.Match[str]) -> str:
    value = match[match.lastgroup or 0]
    if is_reference(value) or (match.lastgroup == "guess" and not looks_made_up(value)):
        return match[0]
    return match[0].removesuffix(value) + MARKER
