"""Judges what a reply says is included, allowed, free or open to this customer."""

from audit.gate.reading.facts import Fact
from audit.gate.reading.sources import Source
from audit.gate.reading.stances import Stance, stances_in
from audit.gate.reading.terms import Terms, concepts, same_script, wording
from audit.gate.support.assertions import is_incidental
from audit.gate.support.binding import specific
from audit.gate.support.claim import Claim
from audit.gate.support.fault import Fault
from audit.gate.support.grounds import Grounds


def judge_terms(grounds: Grounds, claim: Claim, state: str, holds: bool) -> Fault | None:
    topic = specific(claim.label | claim.asides)
    relevant = [
        stance
        for stance in grounds.stances
        if stance.state in (state, "flag", "offered") and stance.is_named_in(topic, claim.around, state)
    ]
    agreeing = [
        stance for stance in relevant if stance.holds is holds and (state != "free" or stance.state != "flag" or holds)
    ]
    against = [stance for stance in relevant if stance.holds is not holds and (stance.state == state or holds)]
    if state == "free":
        against = [stance for stance in against if stance.state == "free"]
    if state == "eligible":  # a surcharge shuts nobody out
        against = [stance for stance in against if not (stance.clause and stance.clause.has("general.fee"))]
    keys = [stance.entry.key for stance in agreeing if not stance.is_prose]
    against += [stance for stance in grounds.stances if stance.entry.key in keys and stance.holds is not holds]
    if holds and (exception := _exception_to(grounds, claim)):
        return Fault("contradicted", claim, rival=exception)
    if state == "free" and holds and (price := _price_of(grounds, claim)):
        return Fault("contradicted", claim, rival=price)
    if agreeing:
        is_conditional = state == "free" and claim.sentence.has("before_amount", "after_amount", "condition")
        told = {so for clause in claim.sentence.clauses for said, so, _ in stances_in(clause) if said == state}
        is_conditional = is_conditional or (len(told) == 2 and bool(claim.clause.values))  # both sides of a threshold
        return None if is_conditional else grounds.contest(claim, agreeing, against)
    if against and not claim.sentence.has("condition", "exception") and (holds or not against[0].is_prose):
        return Fault("contradicted", claim, rival=against[0])
    if state == "free" and holds and (charges := concepts(claim.label, "charge")):
        for fact in grounds.facts.of_kind("money"):
            is_threshold = fact.clause is not None and fact.clause.has("state.free")
            if fact.source.ok and fact.value.amount and not (is_threshold or charges.isdisjoint(fact.label)):
                return Fault("contradicted", claim, rival=fact)
    is_aside = state == "offered" and is_incidental(claim, state)
    if not holds or is_aside or claim.clause.has("modal.offer", "cue.theirs"):
        return None
    if state == "free" and any(
        stance.state == "free" and stance.holds and grounds.is_about(claim, stance.terms) for stance in grounds.stances
    ):
        return None
    return _judge_unstated(grounds, claim, state)


def _exception_to(grounds: Grounds, claim: Claim) -> Stance | None:
    """The rule that takes out the very thing which was asked about, and which the reply grants."""
    if claim.sentence.has("exception", "negation", "state_not"):
        return None
    thing = specific(claim.label & grounds.setting.asked)
    rules = [stance for stance in grounds.stances if stance.clause and stance.clause.has("excepts")]
    granted = [stance.topic for stance in grounds.stances if stance.holds and stance not in rules]
    return next(
        (rule for rule in rules if not rule.holds and thing.intersection(rule.topic).difference(*granted)), None
    )


def _price_of(grounds: Grounds, claim: Claim) -> Fact | None:
    """An article puts a price on the very thing that is called free, and nowhere calls it free."""
    if claim.sentence.values or claim.sentence.has("condition", "exception", "modal.addressee"):
        return None
    for fact in grounds.facts.of_kind("money"):
        if not (fact.is_prose and fact.clause and fact.source.ok and fact.value.amount):
            continue
        subject = wording(specific(fact.clause.terms_between(0, fact.clause.word_at(fact.value.start))))
        if (
            subject
            and subject <= claim.label
            and not (fact.clause.sentence.has("state.free") or fact.clause.has("gratis"))
        ):
            free = (stance for stance in grounds.stances if stance.holds and stance.state in ("free", "offered"))
            return None if any(not subject.isdisjoint(stance.label) for stance in free) else fact
    return None


def _judge_unstated(grounds: Grounds, claim: Claim, state: str) -> Fault | None:
    """No stance bears on it, so it passes if some evidence may say it in other words."""
    related = [source for source in grounds.sources if source.ok and grounds.is_about(claim, source.terms)]
    if state == "free":
        related = [source for source in related if source.gist.has("gratis", "negation")]
    elif (
        state == "eligible"
        and not claim.sentence.values
        and len(own := wording(specific(claim.label)) - _words_for(claim, state)) > 1
    ):
        related = [source for source in related if not own.isdisjoint(source.terms) or not _can_name(source, own)]
    return None if related else Fault("unsupported_state", claim)


def _words_for(claim: Claim, state: str) -> Terms:
    clause = claim.clause
    edges = {index for start, end in clause.find(f"state.{state}") for index in (start, start + 1, end - 3, end - 2)}
    return frozenset(term for index, term in clause.placed_terms if index in edges)


def _can_name(source: Source, terms: Terms) -> bool:
    """An article in the reply's language would use some of its words. A profile needn't."""
    return source.kind == "knowledge" and same_script(terms, source.terms)
