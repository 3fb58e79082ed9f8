"""States that no word of the evidence gives, but that follow from what it or the customer does say."""

from audit.gate.reading.passage import Clause
from audit.gate.reading.sources import Source
from audit.gate.reading.stances import stances_in
from audit.gate.reading.terms import wording
from audit.gate.support.assertions import SUPPLY
from audit.gate.support.binding import specific
from audit.gate.support.claim import Claim
from audit.gate.support.echo import is_pasted
from audit.gate.support.grounds import Grounds

_FINAL = ("delivered", "approved", "ready")
_KNOWN_TO_CUSTOMER = ("paid", "delivered", "delayed", "pending", "rejected", "cancelled")


def is_implied(grounds: Grounds, claim: Claim, state: str, holds: bool) -> bool:
    results = [source for source in grounds.sources if source.kind != "knowledge"]
    if unread := [stance.entry.passage for stance in grounds.stances if stance.state == "unread"]:
        # It has a status in words that the gate does not know, so it may be any but an end that they rule out.
        is_final = holds and state in _FINAL and (claim.sentence.index == 0 or is_actual(claim.clause))
        is_dated = any(value.kind == "date" for value in claim.clause.values)  # then it is judged by its date
        return is_dated or not (is_final and all(status and status.has("unfinished") for status in unread))
    if state == "direct":
        return any(source.ok for source in grounds.sources)
    if state in SUPPLY:
        return _supply_is_implied(grounds, claim, state, holds, results)
    if not holds and claim.clause.has("ask.invalid") and grounds.setting.dialogue.message.values:
        return True  # what the customer has just typed
    if claim.clause.has("cue.theirs") or _customer_said(grounds, state, holds):
        return True
    if not holds or state == "pending":
        is_down = state == "active" and claim.sentence.has("unable", "unconfirmed")  # why the look-up failed
        return any(source.status in ("ok", "empty") or source.action or is_down for source in results) or (
            not holds and state not in ("active", "shipped", "delayed", "owing")
        )
    related = [source for source in grounds.sources if source.ok and grounds.is_about(claim, source.terms)]
    if state == "active":
        return any(source.kind != "knowledge" or not claim.clause.has("actual") for source in related)
    return bool(related) and not is_actual(claim.clause)


def _supply_is_implied(grounds: Grounds, claim: Claim, state: str, holds: bool, results: list[Source]) -> bool:
    looked_up = [source for source in results if source.is_look_up]
    if not holds:
        return (
            any(source.status == "empty" or (source.action and not source.ok) for source in results)
            or any(source.is_refusal for source in looked_up)
            or any(source.ok for source in (grounds.sources if state == "available" else looked_up))
            or _customer_said(grounds, state, holds)
        )
    if looked_up and not looked_up[-1].ok:
        topic = specific(claim.label) - grounds.setting.asked
        if looked_up[-1].gist.has("another", "alternative") and not topic.isdisjoint(looked_up[-1].terms):
            return True
        return len(wording(topic)) > 1 and any(
            not topic.isdisjoint(source.terms)
            for source in grounds.sources
            if source.status != "unknown" and state == "available"
        )
    related = [source for source in grounds.sources if source.ok and grounds.is_about(claim, source.terms)]
    if state == "stocked":
        return any("@measure.stock" in source.terms and source.kind != "knowledge" for source in related)
    if claim.clause.has("at_present"):  # an article can't tell what is free just now
        related = [source for source in related if source.kind != "knowledge"]
    return bool(related) or claim.clause.has("located")


def _customer_said(grounds: Grounds, state: str, holds: bool) -> bool:
    """Customers know what they have paid, received or lost. They cannot vouch for what the business did."""
    if state not in _KNOWN_TO_CUSTOMER if holds else state == "delayed":
        return False
    return any(
        (said, so) == (state, holds)
        for passage in grounds.setting.dialogue.customer_said(4)
        for clause in passage.clauses
        if not clause.sentence.is_question and not clause.sentence.has("hearsay") and not is_pasted(clause)
        for said, so, _ in stances_in(clause)
    )


def is_actual(clause: Clause) -> bool:
    return clause.has("actual") and not clause.precedes("generic", 3)
