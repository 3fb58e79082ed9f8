"""Finds an answer that has a rule's own words the other way round."""

from collections.abc import Iterator

from audit.gate.reading.facts import Statement
from audit.gate.reading.passage import Clause
from audit.gate.reading.stances import Stance, stances_of
from audit.gate.reading.terms import Terms, is_han, wording
from audit.gate.support.binding import specific
from audit.gate.support.claim import Claim, mentions
from audit.gate.support.grounds import Grounds

_MAX_CLAUSES = 200
_TAKES_BACK = ("negation", "state_not", "exception")


def refusal_reversed(grounds: Grounds, claim: Claim) -> Stance | None:
    """The evidence has "imports are not bought back", and the answer the same words without the "not"."""
    said = wording(specific(claim.sentence.terms & grounds.setting.asked))
    if len(said) < 2 or grounds.setting.reply.has(*_TAKES_BACK):
        return None
    for stance in _refusals(grounds):
        if stance.state == "flag" and (clause := stance.clause):
            subject, deed = clause.terms_between(0, stance.hit[0]), wording(stance.topic)
            is_flat = not clause.sentence.values and not clause.has("condition") and deed.isdisjoint(subject)
            if is_flat and deed and deed <= said and not said.isdisjoint(subject):
                return stance
    return None


def exclusion_ignored(grounds: Grounds, claim: Claim) -> Stance | None:
    """ "Sale items are final sale", and a customer who asks about one is given the rule for the rest."""
    asked, first = grounds.setting.asked, claim.sentence
    if not (first.values and first.has("affirms", "state.offered", "permits")) or grounds.setting.reply.has(
        *_TAKES_BACK
    ):
        return None
    for stance in _refusals(grounds):
        if not (clause := stance.clause) or not clause.has("refuses"):
            continue
        rest = [other for other in clause.passage.clauses[:_MAX_CLAUSES] if other is not clause]
        elsewhere = frozenset().union(*map(mentions, rest))
        end = stance.hit[0] - is_han(clause.words[stance.hit[0]])
        subject = wording(specific(clause.terms_between(0, end))) - elsewhere
        is_given_the_rest = any(elsewhere.issuperset(value.terms) for value in first.values if not value.vague)
        if subject and subject <= asked and is_given_the_rest and not (clause.values or clause.has("condition")):
            return stance
    return None


def requirement_reversed(grounds: Grounds) -> Statement | None:
    """To "do I need to book?" it says no, where every rule on booking says yes, or the reverse."""
    reply, asked = grounds.setting.reply, grounds.setting.asked
    if not grounds.setting.dialogue.message.has("requires") or reply.sentences[0].has(
        "hedge", "condition", "exception"
    ):
        return None
    answers = [clause for clause in reply.sentences[0].clauses if clause.has("requires") and _needed(clause) & asked]
    if len(answers) != 1:
        return None
    thing = _needed(answers[0]) & asked
    rules = [
        Stance(entry, "flag", not clause.has("negation"), clause)
        for entry in grounds.facts.shelf.entries()
        if entry.passage and entry.record.source.kind == "knowledge" and entry.record.source.ok
        for clause in entry.passage.clauses[:_MAX_CLAUSES]
        if not thing.isdisjoint(clause.terms)
    ]
    if len(rules) != 1 or not (rule := rules[0].clause) or not rule.has("requires") or _needed(answers[0]) - rule.terms:
        return None
    is_flat = not rule.sentence.has("condition", "exception", "before_amount.most", "after_amount")
    return rules[0] if is_flat and rules[0].holds == answers[0].has("negation") else None


def _refusals(grounds: Grounds) -> Iterator[Stance]:
    """What the rules deny. It does not ask for all stances, which would read every record too."""
    if any(source.kind == "knowledge" and source.ok for source in grounds.sources):
        for entry in grounds.facts.shelf.entries():
            if entry.record.source.kind == "knowledge" and entry.record.source.ok and not entry.key.name:
                yield from (stance for stance in stances_of(entry) if not stance.holds)


def _needed(clause: Clause) -> Terms:
    own = [clause.terms_between(start - is_han(clause.words[start]), end) for start, end in clause.find("requires")]
    return wording(specific(clause.terms)).difference(*own)
