"""Tests a yes, in whatever words, against the thresholds, flags and refusals in the evidence."""

from audit.gate.reading.passage import Clause
from audit.gate.reading.stances import Stance
from audit.gate.reading.terms import CONCEPTS, Terms, concepts, wording
from audit.gate.support.assertions import SUPPLY
from audit.gate.support.binding import specific
from audit.gate.support.claim import Claim
from audit.gate.support.conditions import unmet_condition, unshown_condition
from audit.gate.support.fault import Fault
from audit.gate.support.grounds import Grounds
from audit.gate.support.listings import left_off_its_list, unlisted

_AMENITIES = ("@charge.parking", *(f"@topic.{name}" for name in ("wifi", "pool", "gym", "lift", "breakfast")))
_LISTED = (frozenset(_AMENITIES), concepts(CONCEPTS.values(), "colour"))


def denied(grounds: Grounds, claim: Claim, state: str) -> Fault | None:
    """Whatever the reply's words for it, the customer misses a threshold or a flag for that thing is false."""
    is_general = claim.sentence.has("condition", "exception") or _is_general(claim.clause)
    if state in ("yes", "free", "eligible") and (not is_general or claim.clause.has("state.eligible")):
        decided = any(stance.state == "eligible" and not stance.is_prose for stance in grounds.stances)
        if not decided and state == "eligible" and (rule := unshown_condition(claim, grounds.facts)):
            return Fault("unmet", claim, rival=rule)
        if not decided and (bound := unmet_condition(claim, state, grounds.facts, grounds.echoes)):
            return Fault("unmet", claim, rival=bound)
    if state in ("yes", "offered", "eligible") and not is_general and (rule := unlisted(claim, state, grounds.facts)):
        return Fault("unmet", claim, rival=rule)
    if state == "yes" and _is_vouched_for_blindly(grounds, claim):
        return Fault("unsupported_state", claim)
    if state == "offered" and not is_general and (own := left_off_its_list(claim, grounds.facts)):
        return Fault("contradicted", claim, rival=own)
    if state not in ("yes", "open", *SUPPLY):
        return None
    if state == "yes" and not is_general and (refusal := _refusal_of_what_is_asked(grounds)):
        return Fault("contradicted", claim, rival=refusal)
    return flag_against(grounds, claim, claim.around if state == "yes" else claim.label, whole=False)


def _is_vouched_for_blindly(grounds: Grounds, claim: Claim) -> bool:
    """ "Yes, it's organic", when no evidence has a word on that."""
    asked = claim.sentence.terms & grounds.setting.asked
    traits = concepts(asked, "trait")
    for family in filter(asked.intersection, _LISTED):  # or the record lists its colours, and this is not one
        if any(entry.listed and family & entry.terms for entry in grounds.facts.shelf.entries()):
            traits |= asked & family
    return bool(traits) and all(
        traits.isdisjoint(entry.terms | entry.key.terms) for entry in grounds.facts.shelf.entries()
    )


def _refusal_of_what_is_asked(grounds: Grounds) -> Stance | None:
    """The evidence only rules out what the customer asks about, and the reply has no word of that."""
    if grounds.setting.reply.has("negation", "state_not", "exception"):
        return None
    asked = specific(grounds.setting.asked)
    terms = [stance for stance in grounds.stances if stance.state in ("offered", "flag") and stance.clause]
    named = [
        stance for stance in terms if not asked.isdisjoint(stance.topic) and not stance.is_of_something_else(asked)
    ]
    if any(stance.holds for stance in named):
        return None
    return next((stance for stance in named if not stance.is_prose or _is_flat_refusal(stance, asked)), None)


def _is_flat_refusal(stance: Stance, asked: Terms) -> bool:
    assert stance.clause
    sentence = stance.clause.sentence
    is_flat = (
        not sentence.values
        and not sentence.has("condition", "exception")
        and not stance.clause.has("gratis", "state.free")
    )
    return is_flat and stance.clause.has("refuses") and 3 * len(asked & stance.topic) >= len(wording(stance.topic))


def flag_against(grounds: Grounds, claim: Claim, terms: Terms, *, whole: bool) -> Fault | None:
    said = specific(terms)
    flags = [
        stance
        for stance in grounds.stances
        if (_is_flag(stance) or _is_supply(stance)) and stance.topic and not stance.source.action
    ]
    named = [stance for stance in flags if stance.is_named_in(said, claim.around, "")]
    if whole:  # with no word for a state, only the key's every word shows that the flag is meant
        named = [stance for stance in named if wording(stance.topic) <= said or concepts(stance.topic & said)]
    holding, failing = ([stance for stance in named if _is_set(stance) is so] for so in (True, False))
    failing = [stance for stance in failing if not stance.holds and not stance.entry.key.passage.has("demands")]
    if holding:
        return grounds.contest(claim, holding, failing)
    return Fault("contradicted", claim, rival=failing[0]) if failing else None


def _is_flag(stance: Stance) -> bool:
    return isinstance(stance.entry.content, bool) or (stance.state == "flag" and not stance.clause)


def _is_set(stance: Stance) -> bool:
    return stance.entry.content if isinstance(stance.entry.content, bool) else stance.holds


def _is_supply(stance: Stance) -> bool:
    return (
        stance.state in SUPPLY
        and not stance.is_prose
        and (stance.entry.is_bare or bool(stance.entry.key.passage.values))
    )


def _is_general(clause: Clause) -> bool:
    """It gives the threshold itself, or how to reach it."""
    return clause.has("advice") or (
        bool(clause.values) and clause.has("after_amount", "before_amount", "sum.difference")
    )


def judge_opening(grounds: Grounds, claim: Claim) -> Fault | None:
    """Hours are judged as values. This is for a day or a thing that the evidence calls closed or leaves out."""
    said = specific(claim.label) if claim.clause.values else specific(claim.label) | grounds.setting.asked
    for stance in grounds.stances:
        if (stance.state, stance.holds) in (("open", False), ("cancelled", True)):
            days = {term for term in stance.label if term.startswith(("=weekday", "=day"))}
            names = days or (specific(stance.entry.key.own) if stance.state == "open" else frozenset())
            is_shut_now = stance.entry.content is False and not days and len(stance.record.siblings) == 1
            if is_shut_now and not claim.clause.values and claim.sentence.index == 0 and claim.clause.has("actual"):
                return Fault("contradicted", claim, rival=stance)
            if not said.isdisjoint(names) and not claim.sentence.has("state_not.open", "exception"):
                return Fault("contradicted", claim, rival=stance)
    if grounds.setting.reply.has("unconfirmed"):
        return None
    asked = {term for term in said if term.startswith("=weekday")}
    weeks = [fact for fact in grounds.facts.of_kind("weekday") if fact.source.ok and len(fact.value.readings) > 2]
    listed = {term for fact in grounds.facts.of_kind("weekday") for term in fact.value.terms}
    has_dates = any(fact.source.kind != "profile" for fact in grounds.facts.of_kind("date"))
    is_daily = any(len(fact.value.readings) == 7 for fact in weeks)
    if len(asked) == 1 and weeks and not is_daily and not has_dates and asked.isdisjoint(listed):
        return Fault("contradicted", claim, rival=weeks[0])
    return None
