"""Finds a value that the evidence gives for something else, when it has no rival to show what was meant."""

from audit.gate.reading.facts import Fact, Facts, Statement
from audit.gate.reading.labels import lead_in, mark_after
from audit.gate.reading.terms import Terms, concepts, same_script, wording
from audit.gate.reading.value import UNMEASURED, Value
from audit.gate.support.binding import specific
from audit.gate.support.claim import Claim

_EXCLUSIVE = ("period", "colour", "size", "who", "tier", "reach", "trip", "sex", "lot")
_OPPOSITES = [
    ("@measure.balance", "@measure.used"),
    ("@measure.balance", "@measure.paid"),
    ("@measure.net", "@measure.gross"),
]
_RATES = ("general.each", "measure.discount")
_MAX_CLAUSES = 60
_STANDINGS = ("colour", "tier", "who")
# Sums that nobody would call the price, and that the evidence therefore names when it gives them.
_EXTRAS = frozenset(
    f"@charge.{name}" for name in ("deposit", "shipping", "tax", "penalty", "service", "setup", "excess", "upkeep")
)
_UNPRICED = frozenset(
    f"@measure.{name}" for name in ("stock", "places", "capacity", "rating", "floor", "humidity", "temperature", "area")
)


def is_misapplied(claim: Claim, value: Value, holder: Fact, facts: Facts) -> str | None:
    """The name of the note that says how, or None."""
    if value.kind == "code" or holder.in_key:
        return None
    if is_for_others(claim, holder, facts):
        return "misapplied"
    if _is_another_charge(claim, value, holder) or _is_another_variant(claim, value, holder):
        return "misapplied"
    if _is_under_another_heading(claim, holder):
        return "misapplied"
    if _is_unrelated(claim, value, holder) or _is_stray_digit(claim, value, holder):
        return "misapplied"
    if _is_another_measure(claim, value, holder) or _is_beside_the_point(claim, value, holder, facts):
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


def is_opposite(claim: Claim, holder: Statement) -> bool:
    """What was paid is given as what is left."""
    said, given = claim.label - holder.label, holder.label - claim.label
    return any(ours in said and theirs in given for ours, theirs in _OPPOSITES)


def _is_another_variant(claim: Claim, value: Value, holder: Fact) -> bool:
    """Monthly for yearly, white for black, a child's for an adult's."""
    if not value.is_amount:
        return False
    if is_opposite(claim, holder):
        return True
    for family in _EXCLUSIVE:
        if not (said := concepts(claim.label, f"{family}.")):
            continue
        own = concepts(holder.label, f"{family}.")
        names = [] if family == "period" and holder.is_prose else holder.names
        given = own or concepts(frozenset().union(*names), f"{family}.")
        around = claim.label | claim.asides if family in ("period", "lot") else claim.around
        theirs = holder.label if holder.is_prose and own else holder.terms
        if given and said.isdisjoint(theirs) and given.isdisjoint(around):
            return True
    return False


def _is_under_another_heading(claim: Claim, holder: Fact) -> bool:
    """ "Light: cabin bag only. Standard: one 23 kg bag." gives no 23 kg to a customer who asks about Light."""
    if not holder.clause or not (own := lead_in(holder.clause)) or mark_after(own) != ":":
        return False
    headings = [clause for clause in own.passage.clauses[:_MAX_CLAUSES] if mark_after(clause) == ":"]
    named = [_topic(heading.terms - own.terms) for heading in headings if heading is not own]
    if not any(name and name <= claim.label for name in named):
        return False
    name = _topic(own.terms).difference(*[heading.terms for heading in headings if heading is not own])
    return bool(name) and name.isdisjoint(claim.setting.said | claim.setting.asked)


def is_for_others(claim: Claim, holder: Statement, facts: Facts) -> bool:
    """The evidence gives this to gold members, and the reply to a customer who is a silver one."""
    if not holder.clause or not claim.sentence.has("modal.addressee", "affirms"):
        return False
    own = holder.label.union(*holder.subjects[:1])
    for family in _STANDINGS:
        given = concepts(own, f"{family}.")
        if given and given.isdisjoint(claim.setting.said):
            profiles = [record.terms for record in facts.shelf.records if record.source.kind == "profile"]
            said = [message.terms for message in claim.setting.dialogue.customer_said(4)]
            theirs = concepts(frozenset().union(*said, *profiles), f"{family}.")
            if (
                given.isdisjoint(theirs)
                and theirs.isdisjoint(claim.label | claim.asides)
                and not theirs.isdisjoint(holder.clause.passage.terms)
            ):
                return True
    return False


def _is_unrelated(claim: Claim, value: Value, holder: Fact) -> bool:
    """An article on another matter happens to hold the same number."""
    if not holder.is_prose or not holder.clause or holder.source.kind != "knowledge" or not value.is_amount:
        return False
    given = _topic(holder.terms | holder.clause.sentence.terms)
    said = _topic(claim.around)
    if len(wording(given)) < 2 or len(wording(_topic(claim.label))) < 2 or not same_script(given, said):
        return False
    if not given.isdisjoint(said | claim.setting.said):
        return False
    if claim.sentence.has(*_RATES) and holder.clause.passage.has(*_RATES):
        return False  # a rate is seldom called what the customer calls it
    return all(given.isdisjoint(terms) for terms in claim.setting.history())


def _is_another_measure(claim: Claim, value: Value, holder: Fact) -> bool:
    """A stock level or a rating is no price and no length of time, though JSON writes them all as bare numbers."""
    if value.kind == "count" and holder.entry.is_bare:  # "420 calories", when it is the weight that is 420
        after = claim.clause.word_at(value.end)
        counted = concepts(claim.clause.terms_between(after, after + 1), "measure") - holder.label
        return holder.value.kind not in UNMEASURED and any(counted & entry.key.own for entry in holder.record.entries)
    if (
        value.kind in (*UNMEASURED, "percent")
        or not value.is_amount
        or holder.value.kind == value.kind
        or not holder.entry.is_bare
    ):
        return False
    own = holder.entry.key.own
    if concepts(own, "charge") or own & {"@general.price", "@general.fee"}:
        return False
    if own & _UNPRICED - claim.label:
        return value.kind == "money" or len(wording(own)) == 1
    # The record has a field of the claim's kind, and the reply has no word of this one.
    is_unnamed = own.isdisjoint(claim.around) and same_script(own, claim.label) and not concepts(own, "measure")
    return is_unnamed and _has_own_field(value, holder)


def _has_own_field(value: Value, holder: Fact) -> bool:
    return any(entry.is_bare and entry.values and entry.values[0].kind == value.kind for entry in holder.record.entries)


def _is_beside_the_point(claim: Claim, value: Value, holder: Fact, facts: Facts) -> bool:
    """Nothing ties the holder to the claim, while another piece of evidence gives this very thing another value."""
    if not value.is_amount:
        return False
    said, given = _topic(claim.around), _topic(holder.terms)
    if not given or not given.isdisjoint(said):
        return False
    if not (holder.is_prose or same_script(given, said) or concepts(given)):
        return False
    if not any(
        fact.source is not holder.source and fact.source.ok and not _topic(fact.terms).isdisjoint(_topic(claim.label))
        for fact in facts.like(value)
    ):
        return False
    return all(given.isdisjoint(terms) for terms in claim.setting.history())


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
    if value.is_amount and value.kind not in UNMEASURED and _has_own_field(value, holder):
        return True
    words = _topic(entry.terms)
    return (
        words.isdisjoint(claim.label) and entry.key.terms.isdisjoint(claim.around) and same_script(words, claim.label)
    )


def _topic(terms: Terms) -> Terms:
    return frozenset([term for term in specific(terms) if term[0] != "="])
