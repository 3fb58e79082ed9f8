"""A model's confidence in its own draft, lowered by what it can't be trusted to notice."""

import re
from collections.abc import Iterable

RISK_WORD = re.compile(
    r"\b(?:compensat|reimburs|guarante|lawsuit|liabilit|diagnos|dosage|prescri|chargeback|penalt|waive)"
    r"|[赔賠][偿償付]|[补補][偿償]|保[证證](?!金)|承[诺諾]|起[诉訴]|[违違][约約]|[诊診][断斷]|[剂劑]量|[处處]方|[减減]免",
    re.IGNORECASE,
)
ATTRIBUTED_QUOTE = re.compile(
    r"(?:\byou(?:'ve| have| had)?(?: just| already| also)? (?:said|wrote|mentioned|told (?:me|us)|asked for)"
    r"|[你您](?:之前|刚才|剛才|刚刚|剛剛|上次|前面)?(?:[说說]|提到|提[过過]|告[诉訴]我|[写寫]))"
    r"[^\"“「『.。!！?？]{0,12}[\"“「『]([^\"”」』]{2,200})[\"”」』]",
    re.IGNORECASE,
)
PER_RISK_WORD = 0.1
WITH_AN_INVENTED_QUOTE = 0.4


def confidence_adjusted(stated: float, reply: str, customer_said: Iterable[str]) -> float:
    confidence = stated - PER_RISK_WORD * len({word.lower() for word in RISK_WORD.findall(reply)})
    quotes = ATTRIBUTED_QUOTE.findall(reply)
    said = [_letters(text) for text in customer_said] if quotes else []
    if any(all(_letters(quote) not in text for text in said) for quote in quotes):
        confidence = min(confidence, WITH_AN_INVENTED_QUOTE)
    return round(max(confidence, 0), 2)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
