"""Finds and masks what identifies a person or opens an account, in Chinese and English text.

Patterns cannot find names or street addresses: whoever shares a text must still read it.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple


class Identifier(NamedTuple):
    kind: str  # token, email, id_number, card, phone, wechat or account
    start: int
    end: int


class Rule(NamedTuple):
    """If the pattern has a group, that is the identifier and the rest is its cue."""

    kind: str
    pattern: str
    confirm: Callable[[str], bool] = bool


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return sum(sum(divmod(digit * (1 + place % 2), 10)) for place, digit in enumerate(digits)) % 10 == 0


def _is_not_a_word(value: str) -> bool:
    return not value.isalpha() and not re.fullmatch(r"[a-z]+(?:-[a-z]+)+", value)


def _is_not_a_date(value: str) -> bool:
    return not re.match(r"(?:19|20)\d\d[-./]\d\d?[-./]\d", value)


def _looks_random(value: str) -> bool:
    return sum(map(str.isdigit, value)) >= 3 and sum(map(str.isalpha, value)) >= 6


# Between a cue and its value: "微信号是：", "phone number is ".
LINK = r"(?:号码|號碼|号|號| ?number| ?no\.?| ?id)?(?:\s{0,3}(?:就是|是|为|為|is\b|at\b|on\b))?[\s:=#\"']{0,4}"
START, END = r"(?<![a-z\d])", r"(?![a-z\d])"
# \b does not do here: to Python a Chinese character is a letter.
NUMBER_START, NUMBER_END = r"(?<![a-z\d$¥￥£€])(?<!\d[.-])", r"(?![a-z\d]|[.-]\d)"
PASSWORD = (
    r"(?:密码|密碼|口令|密钥|密鑰|令牌|验证码|驗證碼|password|passcode|secret|token|api[ _-]?key|verification code|pin)"
)
WECHAT = r"(?:微信|威信|薇信|v信|加v|加微|wechat|weixin|vx|wx)"
PHONE = r"(?:电话|電話|手机|手機|座机|致电|致電|phone|mobile|tel|cell|whatsapp|call me|text me)"

ANY_RANDOM_STRING = Rule("token", r"(?<![\w+=])[a-z\d][\w+=]{31,}", _looks_random)

# Where two overlap, the earlier rule names the kind.
RULES = (
    Rule("email", r"(?<![\w.+%-])[\w.+%-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,5}"),
    Rule("token", rf"{START}(?:(?:sk|pk|rk|ghp|gho|github_pat|hf|xox[a-z])[-_][\w-]{{12,}}|AKIA[a-z\d]{{16}})"),
    Rule("token", r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    Rule("token", rf"{START}bearer\s+([\w.~+/=-]{{12,}})", _is_not_a_word),
    Rule("token", rf"(?<![a-z]){PASSWORD}{LINK}([\w!@#$%^&*+/=-]{{4,}}(?:\.[\w-]+)*)", _is_not_a_word),
    Rule("id_number", rf"{START}[1-8]\d{{5}} ?(?:19|20)\d\d ?(?:0\d|1[0-2])[0-3]\d ?\d{{3}}[\dx]{END}"),  # mainland
    Rule("id_number", rf"{START}(?:[a-z]{{1,2}}\d{{6}} ?\([\da]\)|(?-i:[A-Z])[12]\d{{8}}{END})"),  # Hong Kong, Taiwan
    Rule("id_number", rf"{NUMBER_START}(?:\d{{3}}-\d\d-\d{{4}}|(?-i:[A-Z]{{2}}(?: ?\d\d){{3}} ?[A-D])){NUMBER_END}"),
    Rule("id_number", rf"(?:身份证|身分證|身份證|护照|護照|passport|ssn){LINK}([a-z]{{0,2}}\d{{6,18}}x?)"),
    Rule("card", rf"{NUMBER_START}[2-6]\d{{3}}(?:[ -]?\d){{11,15}}{NUMBER_END}", _passes_luhn),
    Rule("card", rf"{NUMBER_START}[2-6]\d{{3}}(?:[ -]\d{{4}}){{3}}{END}", _passes_luhn),  # with an expiry date after it
    Rule("card", rf"(?:卡|card|account|账户|帳戶){LINK}(\d(?:[ -]?\d){{11,18}})"),
    Rule("phone", r"(?<!\d)(?:(?:\+|00)?86[ -]?)?1[3-9]\d(?:[ .-]?\d{4}){2}(?!\d)"),  # mainland mobile
    Rule("phone", r"(?<!\d)\+\d{1,3}(?:[ .()-]{0,2}\d){7,12}(?!\d)"),
    Rule("phone", rf"{NUMBER_START}(?:1[ .-])?(?:\(\d{{3}}\) ?|\d{{3}}[ .-])\d{{3}}[ .-]\d{{4}}{NUMBER_END}"),
    Rule("phone", rf"{NUMBER_START}\(?0[1-9](?:\)?[ -]?\d){{8,10}}{NUMBER_END}"),  # landlines; Taiwan and the UK
    Rule("phone", rf"(?<![a-z]){PHONE}{LINK}(\d(?:[ -]?\d){{6,14}})", _is_not_a_date),
    Rule("phone", r"[一幺][三四五六七八九](?: ?[〇零一幺二三四五六七八九]){9}"),
    Rule("wechat", rf"{START}wxid_[\w-]{{4,}}"),
    Rule("wechat", rf"(?<![a-z]){WECHAT}(?:\s*:|{LINK}(?<![a-z\s]))\s?(?!pay{END})([a-z][\w-]{{5,19}})"),
    Rule("wechat", rf"(?<![a-z]){WECHAT} id(?: is)?[\s:]{{1,3}}([a-z][\w-]{{5,19}})"),
    Rule("wechat", rf"(?:微信|加v|加微){LINK}([a-z][\w-]{{5,19}})"),
    Rule("wechat", rf"(?<![a-z]){WECHAT}{LINK}([a-z][\w-]{{5,19}})", _is_not_a_word),
    Rule("account", rf"(?<![a-z])(?:qq|扣扣){LINK}(\d{{5,12}})"),
    ANY_RANDOM_STRING,
)
KINDS = tuple(dict.fromkeys(rule.kind for rule in RULES))
_PATTERNS = [re.compile(rule.pattern, re.ASCII | re.IGNORECASE) for rule in RULES]

# One character for one, so that offsets still point into the original.
HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys([0xA0, 0x3000], ord(" "))
HALF_WIDTH |= dict.fromkeys(range(0x2010, 0x2015), ord("-"))
# Prompts and tool results hold text as JSON, where the n of a line break would pass for a part of the next word.
# And now and then the digits of a UUID would pass for a phone number.
PASSED_OVER = re.compile(r'\\(?:[nrt"]|u[0-9a-fA-F]{4})|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}')


def find(text: str, *, but: Rule | None = None) -> list[Identifier]:
    """The identifiers in `text`, in order and without overlaps."""
    plain = PASSED_OVER.sub(lambda found: " " * len(found[0]), text.translate(HALF_WIDTH))
    matches = sorted(
        (match.start(pattern.groups), order, match.end(pattern.groups))
        for order, pattern in enumerate(_PATTERNS)
        for match in pattern.finditer(plain)
        if RULES[order] is not but and RULES[order].confirm(match[pattern.groups])
    )
    found: list[Identifier] = []
    for start, order, end in matches:
        if found and start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(end, found[-1].end))
        else:
            found.append(Identifier(RULES[order].kind, start, end))
    return found


def replace(text: str, stand_in: Callable[[str, str], str], *, but: Rule | None = None) -> str:
    """`text` with `stand_in(kind, value)` in place of each identifier."""
    pieces, position = [], 0
    for kind, start, end in find(text, but=but):
        pieces += [text[position:start], stand_in(kind, text[start:end])]
        position = end
    return "".join(pieces) + text[position:]


def mask(text: str) -> str:
    """`text` with each identifier replaced by its kind, such as "[phone]"."""
    return replace(text, lambda kind, _value: f"[{kind}]")


def blot(text: str) -> str:
    """`text` with a dot for each character of an identifier, so that offsets into it still hold.

    A random string with no cue stays: on a screen it is far more often a conversation's id than a secret.
    """
    return replace(text, lambda _kind, value: "•" * len(value), but=ANY_RANDOM_STRING)


def masked(value: Any, change: Callable[[str], str] = mask, cue: str = "") -> Any:
    """Any JSON with its identifiers masked, also where they are numbers or keys."""
    if isinstance(value, dict):
        return {change(key): masked(inner, change, _cue(key)) for key, inner in value.items()}
    if isinstance(value, list):
        return [masked(inner, change, cue) for inner in value]
    if not _may_identify(value):
        return value
    text = change(f"{cue}{value}").removeprefix(change(cue))
    return value if text == str(value) else text


def texts_in(value: Any, path: str, cue: str = "") -> Iterator[tuple[str, str]]:
    """The path of each value in JSON that could be an identifier, and its text to search."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from texts_in(inner, f"{path}.{key}".lstrip("."), _cue(key))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from texts_in(inner, f"{path}[{index}]", cue)
    elif _may_identify(value):
        yield path, f"{cue}{value}"


def _cue(key: str) -> str:
    """A key tells what its value is, as a word before it would: {"wechat_id": "lin2024"}."""
    return f"{key.replace('_', ' ')}: "


def _may_identify(value: Any) -> bool:
    return isinstance(value, str | int) and not isinstance(value, bool)
