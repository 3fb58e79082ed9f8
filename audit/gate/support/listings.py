"""Tests "it is included" against a rule that lists whom or what it is for."""

from audit.gate.reading.facts import Facts, Statement
from audit.gate.reading.keys import Key
from audit.gate.reading.labels import mark_after
from audit.gate.reading.passage import Passage
from audit.gate.reading.records import Entry, Record
from audit.gate.reading.terms import Terms, wording
from audit.gate.support.binding import specific
from audit.gate.support.claim import Claim
from audit.gate.support.conditions import part_of

_MAX_LISTS = 12
_RANKS = {
    **dict.fromkeys(("@tier.basic", "@tier.economy", "@who.non_member"), 0),
    **dict.fromkeys(("@tier.standard", "@colour.silver"), 1),
    **dict.fromkeys(("@tier.pro", "@tier.premium", "@tier.business", "@colour.gold"), 2),
    "@tier.enterprise": 3,
}


def unlisted(claim: Claim, state: str, facts: Facts) -> Statement | None:
    """A rule that names whom or what it is for, and does not name what the customer asked about."""
    clause, entries = claim.clause, [entry for entry in facts.shelf.entries() if entry.record.source.ok]
    rules = [entry for entry in entries if entry.passage and entry.record.source.kind == "knowledge"]
    said = frozenset().union(*[message.terms for message in claim.setting.dialogue.customer_said(3)])
    known = said.union(*[entry.terms for entry in entries if entry.record.source.kind == "profile"])
    start, end = min(clause.find(f"state.{state}"), default=(0, 0))
    subject = wording(specific(clause.terms_between(0, start))) & said
    if end and not subject and any(rule.passage and rule.passage.has("only_for") for rule in rules):
        subject = wording(specific(clause.terms_between(end, len(clause.words)))) & said  # "we accept Amex"
    is_unknown = bool(subject) and all(subject.isdisjoint(entry.terms | entry.key.terms) for entry in entries)
    for rule in rules:
        assert rule.passage
        if is_unknown and rule.passage.has("closed_list") and not specific(claim.label).isdisjoint(rule.terms):
            return Statement(rule)
        if _is_under_another_heading(claim, state, rule.passage, known):
            return Statement(rule)
        for part in rule.passage.clauses if claim.sentence.has("modal.addressee", "affirms") else ():
            if part.has("only_for") and not specific(claim.around).isdisjoint(part.terms):
                admitted, theirs = (_ranks(terms) for terms in (part.terms, known))
                if admitted and theirs and max(theirs) < min(admitted):
                    return Statement(rule)
    return None


def left_off_its_list(claim: Claim, facts: Facts) -> Statement | None:
    """{"basic": ["x-ray"], "full": ["x-ray", "scan"]} gives no scan to a customer who asks about basic."""
    lists: dict[tuple[Record, Key], list[Entry]] = {}
    for entry in facts.shelf.entries():
        if entry.listed and entry.passage and entry.record.source.ok:
            lists.setdefault((entry.record, entry.key), []).append(entry)
    if not 1 < len(lists) <= _MAX_LISTS:
        return None
    names = {place: _name_of(*place) for place in lists}
    common = frozenset.intersection(*names.values())
    said = claim.label | claim.setting.profile
    named = [lists[place] for place, name in names.items() if not (name - common).isdisjoint(said)]
    if len(named) != 1:
        return None
    wanted = wording(specific(claim.label & claim.setting.asked)).difference(*[item.terms for item in named[0]])
    others = [item for items in lists.values() if items is not named[0] for item in items]
    return Statement(named[0][0]) if any(not wanted.isdisjoint(item.terms) for item in others) else None


def _name_of(record: Record, key: Key) -> Terms:
    return specific(frozenset().union(*record.names, () if key.passage.has("state", "state_not") else key.own))


def _is_under_another_heading(claim: Claim, state: str, rule: Passage, known: Terms) -> bool:
    """ "Basic: pumping. Plus: pumping and inspection." gives no inspection to a customer on Basic."""
    hits = claim.clause.find(f"state.{state}")
    feature = (
        wording(specific(claim.clause.terms_between(hits[0][1], len(claim.clause.words)))) if hits else frozenset()
    )
    plans = [(specific(clause.terms), part_of(clause)) for clause in rule.clauses[:60] if mark_after(clause) == ":"]
    having = [name for name, part in plans if any(not feature.isdisjoint(clause.terms) for clause in part)]
    theirs = [name for name, _ in plans if name and name <= known | claim.label]
    is_named = any(name and name <= claim.setting.said for name in having)
    return bool(having and theirs) and not is_named and not any(name in having for name in theirs)


def _ranks(terms: Terms) -> list[int]:
    return [rank for term, rank in _RANKS.items() if term in terms]
