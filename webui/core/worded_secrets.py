"""Secrets that only the words before them give away, as in "the password is…" or `API_KEY=…`."""

import re
import unicodedata

MARKER = "[secret]"

_CUE = re.compile(r"pass|pw|secret|token|key|credential|sessionid|密[码碼钥]|口令|秘钥|令牌|授权码")
_KIND = r"(?:api|access|secret|private|app|auth|license|signing)[ _-]?"
_KIND_OF_KEY = re.compile(rf"{_KIND}\Z")
_GAP = r"[ \t\xa0\u3000]"
_WORDED = re.compile(
    rf"""(?:
        (?P<password>pass(?:words?|wd|phrase|code)|(?<![a-z])pwd|(?-i:(?<=_)PASS)|(?<=db_)pass|密[码碼]|口令)
      | (?P<short>(?<![a-z])(?:pass|pw))
      | {_KIND}key|secret|token|credentials?|密钥|秘钥|令牌|授权码
      | (?P<vague>key|sessionid)
    )(?!(?<=[a-z])[a-z\]])(?:_(?:prod|dev|staging|test|old|new|base|v?\d)(?=[=:]))?["'`*]{{0,2}}
    (?:{_GAP}?[(（][^\n()（）]{{1,30}}[)）](?={_GAP}?(?:[:：\u4e00-\u9fff]|is\b)))?
    (?:
        {_GAP}{{0,3}}(?P<sign>:=|=>|[=＝])
      | (?:{_GAP}(?:for|of|to|on){_GAP}[^\n:=,;]{{1,40}}?)?(?:
            {_GAP}(?P<verb>is{_GAP}now|is|was|(?:is{_GAP})?(?:changed|set|reset){_GAP}to):?(?={_GAP})
          | {_GAP}{{0,3}}(?P<colon>[:：])(?P<below>\*{{0,2}}\n[ \t]{{0,8}}(?=[^\s:]+(?:\n|$)))?
        )
      | {_GAP}?(?:已经?|现在|默认|统一|一律|暂时|仍然?|还|都|也|就){{0,2}}
        (?P<chinese>是|为|(?:改|设置?|换|重置|更新)[成为])了?[:：]?
      | {_GAP}?(?:都|统一)?(?P<loose>->|→|-(?={_GAP})|\||to(?={_GAP})|'s(?={_GAP})|用)
      |
    )\*{{0,2}}(?P<gap>{_GAP}{{0,3}})
    (?:["'`“「‘【](?P<quoted>[^\n"'`”」’】]{{1,200}})["'`”」’】]
      | (?P<value>[!#-&(-+\--:<-_a-~０-９Ａ-Ｚａ-ｚ－＠＃＿]{{3,500}}))""",
    re.VERBOSE | re.IGNORECASE,
)
# What stands for a secret or says where it is kept, without being it.
_REFERENCE = re.compile(
    r"""\[secret\].* | \$[{(A-Z_].* | \$[a-z_]+ | %\w+% | <.* | \{.* | \.\w+ | \*+ | [xX]+ | \.{3,} | \w+://.*
      | (?![A-Za-z0-9+/]{40}$)[~.]?/.* | [\w./-]+\.(?:json|pem|key|p12|jks|txt|env|ya?ml|md) | id_(?:rsa|ed25519)\w*
      | [A-Z][A-Z0-9]*(?:_[A-Z][A-Z0-9]*)+(?:_\d)? | (?:[a-z_]\w*|\w+\.[\w.]+|Optional|Union|Annotated)[(\[].*
      | [A-Z][A-Za-z]*[(\[](?!\d+[^\d)]|\d{3}).* | SecretStr | same-origin | read-only | SSO | LDAP
      | (?:os|process|env|self|this|args|cfg|conf|config|settings|secrets|req|request)\..*
      | (?i:(?:[a-z]+[._])*(?:password|passwd|pass|pwd|(?:access|refresh|auth|api|id)_?(?:token|key)))
      | (?i:true|false|null|none|nil|str|string|required|optional|empty|unset|hidden|redacted|1password|lastpass
          |bitwarden|keepass|vault|keychain|bcrypt|argon2\w*|pbkdf2[\w-]*|scrypt|sha-?\d+(?:with\w+)?|md5
          |n?(?:var)?(?:char|binary)2?\(\d+\)?|password_[a-z]+\d?|base64[a-z-]*|utf-?8|aes[\w-]*
          |[her]s256|rsa[\d-]*|ed25519|oauth2?|jwt|erc-?\d+[\w-]*|your[_-].*)""",
    re.VERBOSE,
)
_MEASURE = re.compile(
    r"[\d.]+(?:-[\d.]+)?[+%]?(?:[-/]?(?:[kKmMshd]|ms|min|bits?|bytes?|days?|hours?|chars?|digits?))?|\d{4}-\d\d-\d\d"
)
# Letters with digits that are a ticket, a version or a short form of a long word.
_JARGON = re.compile(r"[A-Z]{2,10}-\d+|\w*#\d+|v\d[\d.]*|(?:e2e|i18n|l10n|a11y|k8s|2fa)[a-z-]*", re.ASCII)
# What a sentence says about a password, as in "the password is wrong".
_PREDICATE = re.compile(
    r"[a-z-]+(?:ed|ing|ble|ive|al|ent|ant|ory|ary|ful|less|ous|ly)|wrong|weak|strong|short|long|blank|missing|(?:in)?valid"
    r"|(?:in)?correct|fine|okay|good|bad|same|public|private|secret|(?:in)?secure|(?:un)?safe|(?:un)?known|set|reset"
    r"|new|old|stale|gone|lost|forgotten|random|unique|static|dynamic|plain(?:-?text)?|here|there|below|above|elsewhere"
    r"|done|todo|text|enough|simple|complex|not",
    re.IGNORECASE,
)
# Words before the name that make it a feature, a tokenizer's symbol or a cluster's object.
_FEATURE = re.compile(r"(?:forgot|reset|change|忘记|重置|修改|找回)[ -]?$", re.IGNORECASE)
_OTHER_THING = re.compile(r"(?:design|eos|bos|pad|unk|k8s|kubernetes|pull|existing)[ _]?$", re.IGNORECASE)
_NOT_SECRET_KEY = re.compile(
    r"(?:public|cache|idempotency|primary|partition|object|host|gpg|主键)[ _-]?$", re.IGNORECASE
)
_NAME = re.compile(r"[a-z]+\d?(?:[-_./](?:[a-z]+\d?|\d{1,4}))+")
_RANDOM = re.compile(r"(?=(?:\D*+\d){3})(?=.*[A-Za-z])(?:[A-Za-z0-9+/]{24,}={0,2}|[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4})")


def mask_worded(text: str) -> str:
    # This is the one letter that lower case makes longer.
    lowered = text.replace("İ", "I").lower()
    pieces: list[str] = []
    copied = at = 0
    while cue := _CUE.search(lowered, at):
        kind = cue[0] == "key" and _KIND_OF_KEY.search(lowered, max(copied, cue.start() - 8), cue.start())
        match = _WORDED.match(text, (kind or cue).start())
        # What is no secret may hold the next name, as after the SECRET of AWS_SECRET_ACCESS_KEY.
        at = cue.end()
        if match and (span := _secret_in(match)):
            pieces += text[copied : span[0]], MARKER
            copied = at = span[1]
    return "".join(pieces) + text[copied:]


def is_reference(value: str) -> bool:
    return bool(_REFERENCE.fullmatch(value))


def looks_made_up(value: str) -> bool:
    """Whether a word, with nothing else to go by, is more like a password than like anything that people say."""
    return len(value) >= 6 and _is_mixed(value) and not _MEASURE.fullmatch(value) and not _JARGON.fullmatch(value)


def _secret_in(match: re.Match[str]) -> tuple[int, int] | None:
    if not _is_linked(match) and not _is_apart(match):
        return None
    group = "quoted" if match["quoted"] else "value"
    value = match["quoted"] or match["value"].rstrip(".:)]}")
    plain = unicodedata.normalize("NFKC", value)
    is_secret = _is_password if match["password"] or match["short"] else _is_key
    if not value or not is_secret(match, plain) or is_reference(match[group]) or is_reference(plain):
        return None
    return match.start(group), match.start(group) + len(value)


def _is_password(match: re.Match[str], value: str) -> bool:
    if match["short"]:
        return bool(match["sign"] or match["colon"]) and len(value) < 64 and looks_made_up(value)
    if not _is_linked(match) or match["below"]:
        is_word = bool(match["quoted"] and not match["loose"] and value.isalpha() and value.isascii())
        is_word = is_word and not _PREDICATE.fullmatch(value) and "`" not in match[0] and _closes(match)
        return is_word or looks_made_up(value) or (value.isdigit() and len(value) >= 6)
    if _MEASURE.fullmatch(value):
        return value.isdigit() and len(value) >= 4
    if match["quoted"] or match["sign"] or _is_mixed(value):
        return True
    return _closes(match) and not _PREDICATE.fullmatch(value) and not (match["colon"] and _follows(_FEATURE, match))


def _is_key(match: re.Match[str], value: str) -> bool:
    if not value.isascii() or _follows(_OTHER_THING, match):
        return False
    if match["vague"]:
        return _is_linked(match) and bool(_RANDOM.fullmatch(value)) and not _follows(_NOT_SECRET_KEY, match)
    if not _is_linked(match) or match["below"]:
        return len(value) >= 16 and looks_made_up(value) and not _NAME.fullmatch(value)
    if _MEASURE.fullmatch(value) and len(value) < 12:
        return False
    if _NAME.fullmatch(value) and ("/" in value or (match[0][:10].lower() == "credential" and not match["sign"])):
        return False
    if match["quoted"] or match["sign"] or _is_mixed(value):
        return len(value) >= 8 and not (match["sign"] and re.fullmatch(r"[a-z_]+\.[a-z_]+", value))
    return value.isalnum() and len(value) >= 20


def _closes(match: re.Match[str]) -> bool:
    """Whether the clause ends with the value: "密码是 admin，" does, and "the password is stored in Vault" does not."""
    return match[0].endswith(".") or match.string[match.end() : match.end() + 1] in "\n，。；,;."


def _is_linked(match: re.Match[str]) -> bool:
    return any(match.group("sign", "verb", "colon", "chinese"))


def _is_apart(match: re.Match[str]) -> bool:
    """False where the name and the value are one identifier, as in `password_v2`."""
    return bool(match["gap"] or match["below"]) or not match.string[match.start("gap") - 1].isascii()


def _is_mixed(value: str) -> bool:
    return value.isascii() and bool(re.search(r"[A-Za-z]", value) and re.search(r"\d|\w[!@#$%^&*]", value))


def _follows(words: re.Pattern[str], match: re.Match[str]) -> bool:
    return bool(words.search(match.string, max(0, match.start() - 14), match.start()))
