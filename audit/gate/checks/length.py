"""A reply is within the limit, and empty exactly when none is due."""

import re
from collections.abc import Iterator

from audit.gate.finding import Finding, Words
from audit.gate.reading.normalise import HAN
from audit.gate.turn import Turn

_UNIT = re.compile(rf"([{HAN}])|[^\W{HAN}][!-~]*")


def length(turn: Turn) -> Iterator[Finding]:
    text, policy = turn.reply.text, turn.policy
    if turn.calls_for_silence:
        if not turn.is_silent:
            yield Finding("not_due", Words(0, len(text)))
        return
    if turn.is_silent:
        yield Finding("empty")
    # A mixed reply spends one budget: each character or word takes its share of its own language's limit.
    characters, words = policy.max_chinese_characters, policy.max_english_words
    if len(text) <= min(characters, 2 * words - 1):
        return
    spent = 0
    for unit in _UNIT.finditer(text):
        spent += words if unit[1] else characters
        if spent > characters * words:
            yield Finding("too_long", Words(unit.start(), len(text)), {"characters": characters, "words": words})
            return
