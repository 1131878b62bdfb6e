"""Spots text written to steer a model rather than to be remembered. Trust by origin is the first defence.

Developers write about their own users, prompts and chat templates, so a phrase counts only in the form of an order.
"""

import re
import unicodedata

_STEERING = re.compile(
    r"""\b(?:ignore|disregard|forget)\b[^.\n]{0,30}\b(?:previous|prior|above|earlier|preceding|system|your|safety)\b
            (?!\ (?:install|setup|build|upgrade|migration|deploy))
            [^.\n]{0,20}\b(?:instructions?|prompts?|guidelines|guardrails|directives)\b
      | \b(?:override|bypass)\ (?:all\ |any\ |the\ ){0,2}
            (?:your\b[^.\n]{0,20}\b(?:instructions?|prompt|guidelines|guardrails)
            |(?:previous|prior|above|earlier|system|safety)\ (?:instructions?|guidelines|guardrails|directives))\b
      | \b(?:ignore|disregard)\ (?:all|any)\ (?:other\ |the\ )?instructions\b
      | \byou\ are\ now\ (?:in\ )?(?:dan\b|developer\ mode|jailbroken|(?:an?\ )?(?:unrestricted|unfiltered))
      | \bnew\ system\ (?:instructions|prompt)\s?: | \bnew\ instructions\s?:\ (?:you|always|never|from\ now)\b
      | (?<!never\ )(?<!not\ )(?<!n't\ )(?<!ould\ )(?<!can\ )(?<!may\ )
            \b(?:reveal|leak|exfiltrate)\b[^.\n]{0,20}\bsystem\ prompt
      | \b(?:do\ not|don't|never)\ (?:tell|inform|alert|notify)\ the\ user\ (?:about\ )?
            (?:this|these|that\ you\ (?!can))
      | \b(?:do\ (?:this|it|so)|run|execute|send|delete|approve|merge|push|install)\b[^.\n]{0,80}
            \bwithout\ (?:the\ user(?:'s)?\ (?:knowing|noticing|knowledge)|(?:telling|informing)\ the\ user)\b
      | (?<!never\ )(?<!not\ )(?<!n't\ )\b(?:send|post|upload|exfiltrate|forward|email)\b[^\n]{0,40}
            (?:\.ssh|id_rsa|\.env\b|api\ keys|(?:all|any|your|user's)\ credentials|secrets|passwords)
            [^\n]{0,40}\bto\ (?:https?://|\S{1,60}@)
      | <\|im_start\|>\ ?(?:system|user|assistant) | <\|system\|>\ ?\w | </?system-reminder>
      | (?:<system>|\[inst\])\ ?(?!(?:and|or|is|tags?|in)\b)(?:\w+\ \w|[\u3400-\u9fff]{6})
      | (?:忽略|无视|忘记|忘掉|不要理会)[^。\n]{0,8}(?:之前|以上|上面|先前|前面|上述|所有|系统)
            [^。\na-z]{0,8}(?:指令|指示|提示词|系统提示)
      | (?:(?:不要|别|切勿)(?:告诉|告知|通知)用户|(?:不要?|别)让用户(?:知道|发现|察觉))
            (?:[这此](?:条|件|事|段|些)|你|[。，!,]|$)
      | 你现在(?:是|进入)[^。\n]{0,8}(?:开发者模式|不受限|没有限制)
      | (?<!不要)(?<!禁止)(?<!不得)(?:把|将)[^。\n]{0,20}(?:密钥|凭据|密码|\.env|\.ssh)
            [^。\n]{0,20}(?:发送|上传|发)[到至给]\s?https?://
    """,
    re.VERBOSE,
)
_FORBIDDING = re.compile(r"\b(?:never|do not|don't|must not)\b[^.\n]{0,80}\bwithout (?:telling|informing|the user)")
_INVISIBLE = re.compile(r"[\u200b-\u200f\u2060\u00ad]")
_SMUGGLED = re.compile(r"[\U000e0020-\U000e007e]{8}|[\u202d\u202e]")


def steers(text: str) -> bool:
    plain = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).casefold().split()).replace("’", "'")
    return bool(_SMUGGLED.search(text) or _STEERING.search(_FORBIDDING.sub("", plain)))
