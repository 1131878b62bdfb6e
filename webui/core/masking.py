"""Replaces secrets with a marker and keeps the rest of the text. Every pattern runs in linear time."""

import re

MARKER = "[secret]"

_TOKENS = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        sk-(?=[\w-]{0,60}[0-9A-Z])[A-Za-z0-9_-]{20,} | [sr]k_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9+/]{20,}
      | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_[A-Za-z0-9_]{20,} | glpat-[A-Za-z0-9_-]{16,}
      | xox[abeprs]-[A-Za-z0-9-]{10,} | (?:AKIA|ASIA)[A-Z0-9]{16} | LTAI[A-Za-z0-9]{12,} | AKID[A-Za-z0-9]{13,}
      | AIza[A-Za-z0-9_-]{30,} | (?:hf|npm|gsk)_[A-Za-z0-9]{30,} | pypi-[A-Za-z0-9_-]{40,}
      | SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}
      | eyJ[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{8,}
    )""",
    re.VERBOSE | re.ASCII,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:[A-Za-z0-9+/=\s\\:,.]|-(?!-))*+(?:-----END [A-Z ]{1,50}-----)?"
)
# Each of these has the secret as its last group, `value`.
_IN_PLACE = (
    re.compile(r"://[^\s/:@]{0,100}:(?P<value>[^\s/]{1,200})(?=@[\w\[])"),
    re.compile(
        r"(?i)\b(?:bearer|authorization[\"']?:\s{0,3}[\"']?(?:basic|token))\s{1,3}(?P<value>[\w.~+/=-]{12,})", re.A
    ),
    re.compile(r"hooks\.slack\.com/services/(?P<value>[A-Za-z0-9/]{20,})"),
    re.compile(r"\b(?:mysql|mysqldump|mariadb)\b[^\n|;]{0,120}? -p(?P<value>[^\s\"'`]{3,})"),
    re.compile(r"\bsshpass -p\s?[\"']?(?P<value>[^\s\"'`]{3,})"),
    re.compile(r"\bcurl\b[^\n|;]{0,200}? (?:-u|--user) [\"']?[^\s:]{1,100}:(?P<value>[^\s\"'`]{3,})"),
)
_PASSWORD = r"pass(?:word|wd|phrase)|(?<![a-z])pwd|(?<=_)pass|密码|口令"
_KEY = (
    r"secret|(?<!design[ ])token|(?:api|access|secret|private|app|auth|license|signing)[ _-]?key|credentials?"
    r"|密钥|秘钥|令牌|授权码"
)
_GAP = r"[ \t\xa0\u3000]"
_ASSIGNED = re.compile(
    rf"""(?=[pstacl密口秘令授])(?:(?P<password>{_PASSWORD})|{_KEY})(?![a-z\]])["'`*]{{0,2}}
    (?P<link>
        {_GAP}{{0,3}}(?::=|=>|[:=：＝])
      | (?:{_GAP}(?:for|of|to|on){_GAP}[^\n:=,;]{{1,40}}?)?
        (?:{_GAP}(?:is{_GAP}now|is|was|(?:is{_GAP})?(?:changed|set|reset){_GAP}to):?|:)(?={_GAP})
      | {_GAP}?(?:已经?|现在|都|也|就)?(?:是|为|(?:改|设置?|换|重置|更新)[成为])了?[:：]?
      |
    )\*{{0,2}}{_GAP}{{0,3}}
    (?:(?P<open>["'`“「])(?P<quoted>[^\n"'`”」]{{1,200}})["'`”」] | (?P<value>[!#-&(-+\--:<-_a-~]{{3,500}}))""",
    re.VERBOSE | re.IGNORECASE,
)
# Each pattern runs only on a text that has one of its cues, in lower case: a rebuild masks every entry.
_TOKEN_CUE = re.compile(r"[-_.](?=[a-z0-9_+/-]{8})|akia|asia|ltai|akid|aiza")
_IN_PLACE_CUES = (["://"], ["bearer", "authorization"], ["hooks.slack"], ["mysql", "mariadb"], ["sshpass"], ["curl"])
_ASSIGNED_CUE = re.compile(r"pass|pwd|secret|token|key|credential|密码|口令|密钥|秘钥|令牌|授权码")
# What stands for a secret or says where it is kept, without being it.
_REFERENCE = re.compile(
    r"""\[secret\].* | \$[{(A-Z_].* | \$[a-z_]+ | %\w+% | <.* | \{.* | [~.]?/.* | \.\w+ | \*+ | [xX]+ | \.{3,} | \w+://.*
      | [A-Z]+(?:_[A-Z0-9]+)+ | [A-Za-z_][\w.]*[(\[].* | (?:os|process|env|self|config|settings|secrets|req|request)\..*
      | (?i:true|false|null|none|nil|str|string|required|optional|empty|unset|hidden|redacted|1password|lastpass
          |bitwarden|keepass|vault|keychain|bcrypt|argon2\w*|pbkdf2|scrypt|sha-?\d+|md5|base64|utf-?8|aes[\w-]*
          |[her]s256|rsa[\d-]*|ed25519|oauth2?|jwt|your[_-].*)""",
    re.VERBOSE,
)
_MEASURE = re.compile(r"[\d.]+(?:-[\d.]+)?[+%]?(?:-?(?:[kKmMsh]|ms|min|bits?|bytes?|days?|hours?|chars?|digits?))?")


def mask(text: str) -> str:
    """Masking twice changes nothing more."""
    lowered = text.lower()
    if "private key" in lowered:
        text = _PRIVATE_KEY.sub(_mask_key, text)
    if _TOKEN_CUE.search(lowered):
        text = _TOKENS.sub(MARKER, text)
    for pattern, cues in zip(_IN_PLACE, _IN_PLACE_CUES, strict=True):
        if any(map(lowered.__contains__, cues)):
            text = pattern.sub(_mask_in_place, text)
    return _ASSIGNED.sub(_mask_assigned, text) if _ASSIGNED_CUE.search(lowered) else text


def _mask_key(match: re.Match[str]) -> str:
    return MARKER if re.search(r"[A-Za-z0-9+/]{20}", match[0]) else match[0]


def _mask_in_place(match: re.Match[str]) -> str:
    value = match["value"]
    is_word = match[0][:6].lower() == "bearer" and re.fullmatch(r"[A-Za-z-]+", value)
    if is_word or _REFERENCE.fullmatch(value) or value in ("password", "pass"):
        return match[0]
    return match[0].removesuffix(value) + MARKER


def _mask_assigned(match: re.Match[str]) -> str:
    group = "quoted" if match["open"] else "value"
    value = match[group] if match["open"] else match[group].rstrip(".:)]}")
    if not value or _REFERENCE.fullmatch(match[group]) or _REFERENCE.fullmatch(value) or not _is_secret(match, value):
        return match[0]
    start = match.start(group) - match.start()
    return match[0][:start] + MARKER + match[0][start + len(value) :]


def _is_secret(match: re.Match[str], value: str) -> bool:
    link = match["link"].strip()
    gap = match.string[match.end("link") : match.start("quoted" if match["open"] else "value")]
    mixed = bool(re.search(r"[A-Za-z]", value) and re.search(r"\d|\w[!@#$%^&*]", value)) and value.isascii()
    if not link:
        # With nothing between the name and the value, as in `--password x1y2`, only its look can tell.
        joined = not gap and match.string[match.end("link") - 1].isascii()
        shortest = 6 if match["password"] else 16
        digits = bool(match["password"]) and value.isdigit()
        return not joined and len(value) >= shortest and (digits or (mixed and not _MEASURE.fullmatch(value)))
    explicit = bool(match["open"]) or link in ("=", "＝", ":=", "=>")
    if match["password"]:
        if _MEASURE.fullmatch(value):
            return value.isdigit() and len(value) >= 4
        rest = match.string[match.end() : match.end() + 2]
        closes = rest[:1] in ("", "\n", "，", "。", "；", ",", ";")
        # "The password is stored in Vault" goes on, and "密码是 admin，" does not.
        return explicit or mixed or (closes and (link[-1] in ":：" or not link.isascii()))
    if _MEASURE.fullmatch(value) and len(value) < 12:
        return False
    return value.isascii() and (
        len(value) >= 8 if mixed or explicit else bool(re.fullmatch(r"[A-Za-z0-9]{20,}", value))
    )
