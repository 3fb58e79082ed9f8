"""Finds a value that the evidence gives for something else, when it has no rival to show what was meant."""

from audit.gate.reading.facts import Fact
from audit.gate.reading.terms import Terms, concepts, same_script, wording
from audit.gate.reading.value import Value
from audit.gate.support.binding import specific
from audit.gate.support.claim import Claim

_EXCLUSIVE = ("period", "colour", "size", "who", "tier", "reach", "trip")
# Sums that nobody would call the price, and that the evidence therefore names when it gives them.
_EXTRAS = frozenset(
    f"@charge.{name}" for name in ("deposit", "shipping", "tax", "penalty", "service", "setup", "excess", "upkeep")
)


def is_misapplied(claim: Claim, value: Value, holder: Fact) -> str | None:
    """The name of the note that says how, or None."""
    if value.kind == "code" or holder.in_key:
        return None
    if _is_another_charge(claim, value, holder) or _is_another_variant(claim, value, holder):
        return "misapplied"
    if _is_unrelated(claim, value, holder) or _is_stray_digit(claim, value, holder):
        return "misapplied"
    if holder.value.edge == "start" and value.is_amount and not value.edge and not claim.clause.has("cue.floor"):
        ends = [other for other in holder.entry.values if other.edge == "end" and other.start >= holder.value.start]
        if ends and not any(other.amount == ends[0].amount for other in claim.sentence.values):
            return "part_of_range"
    return None


def _is_another_charge(claim: Claim, value: Value, holder: Fact) -> bool:
    if value.kind != "money":
        return False
    before = claim.clause.terms_between(0, claim.clause.word_at(value.start)) & claim.label
    named = before & _EXTRAS
    if not named or not concepts(claim.label, "charge").isdisjoint(holder.terms):
        return False
    if claim.clause.has("state.free", "state.offered", "negation") or "@measure.total" in claim.label:
        return False
    return bool(concepts(holder.label, "charge")) or ("@general.price" in holder.label and not holder.is_prose)


def _is_another_variant(claim: Claim, value: Value, holder: Fact) -> bool:
    """Monthly for yearly, white for black, a child's for an adult's."""
    if not value.is_amount:
        return False
    own = holder.label.union(*holder.names)
    for family in _EXCLUSIVE:
        said = concepts(claim.label, f"{family}.")
        given = concepts(holder.label if family == "period" else own, f"{family}.")
        if said and given and said.isdisjoint(holder.terms) and given.isdisjoint(claim.around):
            return family != "period" or value.kind == "money"
    return False


def _is_unrelated(claim: Claim, value: Value, holder: Fact) -> bool:
    """An article on another matter happens to hold the same number."""
    if not holder.is_prose or not holder.clause or holder.source.kind != "knowledge" or not value.is_amount:
        return False
    given = _topic(holder.terms | holder.clause.sentence.terms)
    said = _topic(claim.around)
    if len(wording(given)) < 2 or len(wording(_topic(claim.label))) < 2 or not same_script(given, said):
        return False
    return given.isdisjoint(said) and all(given.isdisjoint(terms) for terms in claim.setting.history())


def _is_stray_digit(claim: Claim, value: Value, holder: Fact) -> bool:
    """The 5 of an address or of a model's name is no rating and no price."""
    entry = holder.entry
    if (
        not entry.is_name
        or entry.is_bare
        or (holder.value.kind not in ("number", "date"))
        or value.kind == holder.value.kind == "date"
    ):
        return False
    if value.kind in ("number", "count") and not value.unit and value.amount > 31:
        return False
    words = _topic(entry.terms)
    return (
        words.isdisjoint(claim.label) and entry.key.terms.isdisjoint(claim.around) and same_script(words, claim.label)
    )


def _topic(terms: Terms) -> Terms:
    return frozenset(term for term in specific(terms) if term[0] != "=")
