"""One-time codes in mail and messages, kept from agents that the owner has not allowed them."""

import re
from bisect import bisect_left
from functools import cache

from gateway.tools.call import Call

# No letters, or a search for one would tell whether the code had it too.
HIDDEN = "••••••"

_NEAR, _FAR = 50, 300
_MANY = 100
_SURE = (
    r"verif(?!ied)|vérif|bestätigungscode|one[- ]?time|single[- ]use|\botp\b|\b2fa\b|\bmfa\b|two[- ](?:factor|step)"
    r"|(?:your|this|following|security|access|confirmation|activation|recovery|reset|guard|in) (?:code|pin)\b"
    r"|pass ?code|authentica|temporary password|(?:not|never|n['’]t) share|sicherheitscode|einmal(?:code|p|k)"
    r"|usage unique|code de (?:sécurité|connexion)|doğrulama|xác (?:minh|thực)|код|парол|κωδικ"
    r"|验证码|驗證碼|校验码|动态码|認証|確認コード|ワンタイム|인증|कोड|ओटीपी|รหัส"
    r"|رمز|كود|קוד"
)
_OTHER_CODES = ("zip", "post", "postal", "area", "country", "sort", "error", "exit", "promo", "discount", "source")
_LIKELY = ("code\\b" + "".join(f"(?<!{kind} code)" for kind in _OTHER_CODES)) + (
    r"|c[oó]digo|codice|\bkod|koodi|\bpin\b|\bm?tan\b|passwor[dt]|token|\b(?:log|sign)[- ]?in|コード|\bmã\b"
)
_LABELLED = r"(?i)\b(?:order|invoice|ticket|flight|tracking)(?: #?|(?: number| no\.?)[\s:#]{1,3})\Z"
_TOKEN = r"""(?ax)
    (?<![A-Za-z0-9$€£¥+@]) (?<![0-9][.,:/-]) (?<!©\ )
    (?: \d{4}-\d\d-\d\d | (?:\(\d{3}\)|\d{3})[ .-]\d{3}[ .-]\d{4}  # dates and phone numbers, passed over whole
      | (?P<code> \d(?:[\s-]{1,2}\d){3,9} | \d\d(?:[ -]\d\d){2,3} | \d{3,4}(?:[\ \xa0-]\d{3,4}){1,2} | \d{4,10}
          | [A-Z0-9]{3,5}(?:-[A-Z0-9]{3,5}){1,3} | (?=[A-Za-z]{0,9}\d)[A-Za-z0-9]{5,10}
          | (?:(?<=:\ )|(?<=\bis\ )|(?<=\n))[A-Z]{5,8}(?!\ [A-Z]) ) )
    (?![A-Za-z0-9%@]|[.,:/]\d)
"""
_DIGITS = str.maketrans({zero + n: str(n) for zero in (0x660, 0x6F0, 0x966, 0xFF10) for n in range(10)})


class Mask:
    """Finds the codes in all the texts of one message, and hides them in any text from it.

    A code is a short run of digits or capitals that stands near words such as "verification" or "code".
    """

    def __init__(self, call: Call, *texts: str | None) -> None:
        allowed = call.agent.grant.one_time_codes
        given = [] if allowed else [text for text in texts if text]
        codes = _codes("\n".join(given)) | {text for text in given if re.fullmatch(r"\d{6}", text)}
        self.found = bool(codes)
        # Looking for each of very many would take too long, so then all that could be one is hidden.
        each = map(re.escape, sorted(codes, key=len, reverse=True))
        self._codes = "|".join(each) if len(codes) <= _MANY else r"\d+|[A-Z]{3,}"

    def __call__(self, text: str) -> str:
        return re.sub(rf"(?<!\d)(?:{self._codes})(?!\d)", HIDDEN, text) if self.found else text


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    return re.compile(_TOKEN), re.compile(_SURE, re.IGNORECASE), re.compile(_LIKELY, re.IGNORECASE)


def _codes(text: str) -> set[str]:
    token, *cues = _patterns()
    plain = text if text.isascii() else text.translate(_DIGITS)
    candidates = [match for match in token.finditer(plain) if match["code"]]
    if not candidates:
        return set()
    sure, likely = ([match.start() for match in cue.finditer(text)] for cue in cues)
    codes = set()
    for match in candidates if sure or likely else ():
        start, end = match.span()
        alone = text[start - 1 : start] in ("", "\n") and text[end : end + 1] in ("", "\n")
        if re.fullmatch(r"(19|20)\d\d|[A-Z]+", match[0]):  # more often a year or a word
            from_likely, from_sure = _FAR if alone and sure else _NEAR, _NEAR
        else:
            from_likely, from_sure = (_FAR, len(text)) if alone else (_NEAR, _FAR)
        is_code = _within(likely, match, from_likely) or _within(sure, match, from_sure)
        if is_code and not re.search(_LABELLED, text[max(start - 20, 0) : start]):
            codes |= {text[start:end], re.sub(r"[\s-]", "", text[start:end])}
    return codes


def _within(cues: list[int], match: re.Match[str], reach: int) -> bool:
    index = bisect_left(cues, match.start() - reach)
    return index < len(cues) and cues[index] <= match.end() + reach
