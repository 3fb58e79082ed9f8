"""Counts that follow from the evidence: how many records a look-up found, or how many of them are of one kind."""

from collections import Counter

from audit.gate.reading.facts import Facts
from audit.gate.reading.records import Record
from audit.gate.reading.terms import GENERAL
from audit.gate.reading.value import Value
from audit.gate.support.claim import Claim


def is_a_count(claim: Claim, value: Value, facts: Facts) -> bool:
    if not (value.kind == "count" or (value.kind == "number" and not value.unit)) or not value.amount.is_integer():
        return False
    typed = claim.setting.dialogue.message  # "that number has only 4 digits"
    if any(other.end - other.start == value.amount > 1 for other in typed.values if other.kind in ("number", "code")):
        return True
    return value.amount in _listed(claim) or value.amount in _found(claim, facts)


def _listed(claim: Claim) -> set[int]:
    """The reply may count what it goes on to list."""
    reply = claim.setting.reply
    kinds = Counter(value.kind for value in reply.values if value is not claim.value and not value.vague)
    sizes = {sum(sentence.listed for sentence in reply.sentences), *kinds.values()}
    sizes.add(reply.text.count("、", claim.sentence.start, claim.sentence.end) + 1)
    is_stock = "@measure.stock" in claim.label or "@measure.balance" in claim.label
    return (
        sizes - {0, 1}
        if claim.sentence.mark == ":"
        or ":" in reply.text[claim.clause.end :][:1]
        or (not is_stock and claim.clause.has("cue.these"))
        else set()
    )


def _found(claim: Claim, facts: Facts) -> set[int]:
    if any(_gives_directly(claim, fact.label) for fact in facts.of_kind("count", "number") if not fact.is_prose):
        return set()
    sizes = {len(items) for record, _, items in facts.shelf.lists if record.source.ok and not record.is_argument}
    groups = {id(record.siblings): record.siblings for record in facts.shelf.records if len(record.siblings) > 1}
    for siblings in groups.values():
        sizes.update(_alike(claim, siblings))
    for entry in facts.shelf.entries():
        if entry.passage and entry.record.source.ok and len(entry.passage.text) < 400:
            sizes.update(sentence_size for sentence_size in _enumerated(entry.passage.text))
    return sizes


def _gives_directly(claim: Claim, label: frozenset[str]) -> bool:
    """With `"units": 4` in the evidence, "3 are in stock" is not saved by there being three records."""
    return any(term.startswith("@measure.") for term in label & claim.label) and claim.clause.has("cue.counting")


def _alike(claim: Claim, siblings: list[Record]) -> set[int]:
    """The sizes of the groups that the records form: by a word of the reply, by a flag, or by a status."""
    topic = claim.around - GENERAL
    by_term = Counter(term for record in siblings for term in record.terms & topic)
    by_flag = Counter(
        (entry.key, entry.content if isinstance(entry.content, str) else bool(entry.content))
        for record in siblings
        for entry in record.entries
        if isinstance(entry.content, bool) or entry.key.own & {"@general.status", "@measure.stock", "@measure.places"}
    )
    limits = [value for value in claim.sentence.values if value.kind == "money"]
    by_limit = Counter(
        (limit, entry.key, entry.values[0].amount <= limit.amount)
        for limit in limits[:2]
        for record in siblings
        for entry in record.entries
        if entry.values and entry.values[0].kind == "money"
    )
    others = {len(siblings) - 1} if claim.clause.has("another") else set()
    return {len(siblings), *others, *by_term.values(), *by_flag.values(), *by_limit.values()}


def _enumerated(text: str) -> list[int]:
    """The lengths of the enumerations in a text: 看房、签约、过户 is three."""
    if (items := text.partition(": ")[2].partition(". ")[0]) and ", " in items:
        return [items.count(", ") + 1 + (" and " in items and ", and " not in items)]
    return [part.count("、") + extra for part in text.split("。") if "、" in part for extra in (1, 1 + ("和" in part))]
