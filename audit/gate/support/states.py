"""Judges claims with no number in them: stock, availability, status, eligibility, and what is included or allowed."""

from audit.gate.lazy import lazy
from audit.gate.reading.facts import Facts, Statement
from audit.gate.reading.passage import Clause
from audit.gate.reading.sources import Source
from audit.gate.reading.stances import Stance, read_stances, stances_in
from audit.gate.reading.terms import Terms, concepts, same_script, wording
from audit.gate.support.assertions import PROGRESS, SUPPLY, is_incidental
from audit.gate.support.binding import likeliest, outbids, specific
from audit.gate.support.claim import Claim, Setting
from audit.gate.support.conditions import unlisted, unmet_condition, unshown_condition
from audit.gate.support.echo import Echoes, is_pasted
from audit.gate.support.relevance import is_for_others
from audit.gate.support.values import Fault

_KNOWN_TO_CUSTOMER = ("paid", "delivered", "delayed", "pending", "rejected", "cancelled")
# The states that show a state too, and those that rule it out.
_SHOWN_BY = {
    "stocked": ("available",),
    "available": ("stocked", "active", "ready", "offered"),
    "shipped": ("delivering", "delivered"),
    "delivered": ("ready",),
    "approved": ("ready", "paid", "active"),
    "ready": ("delivered", "approved", "paid", "available"),
    "paid": ("ready", "shipped", "delivered"),
    "active": ("approved", "available", "eligible", "paid"),
    "eligible": ("approved", "offered"),
    "pending": ("shipped",),
}
_RULED_OUT_BY = {
    "shipped": ("pending", "cancelled"),
    "delivering": ("pending", "cancelled", "shipped", "delivered"),
    "delivered": ("pending", "cancelled", "shipped"),
    "approved": ("pending", "rejected", "cancelled"),
    "rejected": ("pending", "approved"),
    "ready": ("pending", "rejected", "cancelled"),
    "paid": ("pending", "rejected", "owing"),
    "pending": ("rejected", "cancelled", "delivered", "approved", "ready"),
    "cancelled": ("active", "shipped", "pending"),
    "active": ("cancelled", "pending"),
}


class StateJudge:
    def __init__(self, setting: Setting, facts: Facts, echoes: Echoes, sources: list[Source]) -> None:
        self.setting = setting
        self.facts = facts
        self.echoes = echoes
        self.sources = sources

    @lazy
    def stances(self) -> list[Stance]:
        return list(read_stances(self.facts.shelf))

    def judge(self, claim: Claim, state: str, holds: bool) -> Fault | None:
        if state == "so":
            has_flags = any(entry.content is False for entry in self.facts.shelf.entries())
            return self._flag_against(claim, claim.label, whole=True) if has_flags and _is_plain(claim.clause) else None
        if holds and (fault := self._denied(claim, state)):
            return fault
        if (state, holds) in (("owing", True), ("pending", False)):
            return None  # a sum owed is judged as a value, and "not finished reviewing" says nothing more
        if state in ("open", "yes"):
            return self._judge_opening(claim) if holds else None
        if state in ("offered", "free", "eligible"):
            return self._judge_terms(claim, state, holds)
        relevant = [stance for stance in self.stances if self._bears_on(claim, stance, state)]
        agreeing = [stance for stance in relevant if _says(stance, state) is holds]
        against = [stance for stance in relevant if _says(stance, state) is (not holds)]
        if agreeing:
            # Another record's status, in whatever words, is not this one.
            others = [stance for stance in relevant if _is_other_status(stance, state, agreeing)] if holds else []
            return self._contest(claim, agreeing, against + others)
        if any(source.action and source.ok for source in self.sources) and state not in SUPPLY:
            return None  # what an action brought about is judged with the action
        if against and (
            holds or state in SUPPLY or any(stance.state == state for stance in against) or state == "shipped"
        ):
            best = likeliest(claim, against)[0]
            if state not in SUPPLY or self._is_about(claim, best.terms) or not self._has_other_rows(claim):
                return Fault("contradicted", claim, rival=best)
        is_passed = is_incidental(claim, state) or self._is_implied(claim, state, holds)
        return None if is_passed else Fault("unsupported_state", claim)

    def _denied(self, claim: Claim, state: str) -> Fault | None:
        """Whatever the reply's words for it, the customer misses a threshold or a flag for that thing is false."""
        is_general = claim.sentence.has("condition", "exception") or _is_general(claim.clause)
        if state in ("yes", "free", "eligible") and (not is_general or claim.clause.has("state.eligible")):
            decided = any(stance.state == "eligible" and not stance.is_prose for stance in self.stances)
            if not decided and state == "eligible" and (rule := unshown_condition(claim, self.facts)):
                return Fault("unmet", claim, rival=rule)
            if not decided and (bound := unmet_condition(claim, state, self.facts, self.echoes)):
                return Fault("unmet", claim, rival=bound)
        if state in ("yes", "offered", "eligible") and not is_general and (rule := unlisted(claim, state, self.facts)):
            return Fault("unmet", claim, rival=rule)
        if state not in ("yes", "open", *SUPPLY):
            return None
        return self._flag_against(claim, claim.around if state == "yes" else claim.label, whole=False)

    def _flag_against(self, claim: Claim, terms: Terms, *, whole: bool) -> Fault | None:
        said = specific(terms)
        flags = [
            stance
            for stance in self.stances
            if isinstance(stance.entry.content, bool) and stance.topic and not stance.source.action
        ]
        named = [stance for stance in flags if stance.is_named_in(said, claim.around, "")]
        if whole:  # with no word for a state, only the key's every word shows that the flag is meant
            named = [stance for stance in named if wording(stance.topic) <= said or concepts(stance.topic & said)]
        holding, failing = ([stance for stance in named if stance.entry.content is so] for so in (True, False))
        failing = [stance for stance in failing if not stance.holds and not stance.entry.key.passage.has("demands")]
        if holding:
            return self._contest(claim, holding, failing)
        return Fault("contradicted", claim, rival=failing[0]) if failing else None

    def _judge_opening(self, claim: Claim) -> Fault | None:
        """Hours are judged as values. This is for a day or a thing that the evidence calls closed or leaves out."""
        said = specific(claim.label) if claim.clause.values else specific(claim.label) | self.setting.asked
        for stance in self.stances:
            if (stance.state, stance.holds) in (("open", False), ("cancelled", True)):
                days = {term for term in stance.label if term.startswith(("=weekday", "=day"))}
                names = days or (specific(stance.entry.key.own) if stance.state == "open" else frozenset())
                if not said.isdisjoint(names) and not claim.sentence.has("state_not.open", "exception"):
                    return Fault("contradicted", claim, rival=stance)
        asked = {term for term in said if term.startswith("=weekday")}
        weeks = [fact for fact in self.facts.of_kind("weekday") if fact.source.ok and len(fact.value.readings) > 2]
        listed = {term for fact in self.facts.of_kind("weekday") for term in fact.value.terms}
        is_daily = any(len(fact.value.readings) == 7 for fact in weeks)
        if len(asked) == 1 and weeks and not is_daily and not self.facts.of_kind("date") and asked.isdisjoint(listed):
            return Fault("contradicted", claim, rival=weeks[0])
        return None

    def _bears_on(self, claim: Claim, stance: Stance, state: str) -> bool:
        if stance.source.kind != "knowledge" or not stance.is_prose:
            return True
        if state in PROGRESS and claim.clause.has("actual") and not stance.clause_is_actual:
            return False  # a rule says what happens, not what has
        return self._is_about(claim, stance.terms)

    def _is_about(self, claim: Claim, terms: Terms) -> bool:
        topic = specific(claim.around)
        if not topic.isdisjoint(terms) or not same_script(specific(terms), topic):
            return True
        return any(not specific(terms).isdisjoint(earlier) for earlier in self.setting.history())

    def _has_other_rows(self, claim: Claim) -> bool:
        return any(not specific(claim.label).isdisjoint(record.terms) for record in self.facts.shelf.records)

    def _contest(self, claim: Claim, agreeing: list[Stance], against: list[Stance]) -> Fault | None:
        fault = None
        for holder in likeliest(claim, agreeing):
            rival = next((stance for stance in against if _prevails(claim, stance, holder)), None)
            if rival is None:
                if not is_for_others(claim, holder, self.facts):
                    return None
                rival = next(stance for stance in agreeing if stance is holder)
            fault = Fault("contradicted", claim, holder, rival)
        return fault

    def _is_implied(self, claim: Claim, state: str, holds: bool) -> bool:
        """No word of the evidence gives the state, but what it does give may."""
        results = [source for source in self.sources if source.kind != "knowledge"]
        if any(stance.state == "unread" for stance in self.stances):
            return True  # it has a status in words that the gate does not know
        if state in SUPPLY:
            return self._supply_is_implied(claim, state, holds, results)
        if not holds and claim.clause.has("ask.invalid") and self.setting.dialogue.message.values:
            return True  # what the customer has just typed
        if claim.clause.has("cue.theirs") or self._customer_said(state, holds):
            return True
        if not holds or state == "pending":
            return any(source.status in ("ok", "empty") or source.action for source in results) or (
                not holds and state not in ("active", "shipped", "delayed", "owing")
            )
        related = [source for source in self.sources if source.ok and self._is_about(claim, source.terms)]
        if state == "active":
            return any(source.kind != "knowledge" or not claim.clause.has("actual") for source in related)
        return bool(related) and not claim.clause.has("actual")

    def _supply_is_implied(self, claim: Claim, state: str, holds: bool, results: list[Source]) -> bool:
        looked_up = [source for source in results if source.is_look_up]
        if not holds:
            return (
                any(source.status == "empty" or (source.action and not source.ok) for source in results)
                or any(source.ok for source in (self.sources if state == "available" else looked_up))
                or self._customer_said(state, holds)
            )
        if looked_up and not looked_up[-1].ok:
            topic = specific(claim.label) - self.setting.asked
            if looked_up[-1].gist.has("another", "alternative") and not topic.isdisjoint(looked_up[-1].terms):
                return True
            return len(wording(topic)) > 1 and any(
                not topic.isdisjoint(source.terms)
                for source in self.sources
                if source.status != "unknown" and state == "available"
            )
        related = [source for source in self.sources if source.ok and self._is_about(claim, source.terms)]
        if state == "stocked":
            return any("@measure.stock" in source.terms and source.kind != "knowledge" for source in related)
        if claim.clause.has("at_present"):  # an article can't tell what is free just now
            related = [source for source in related if source.kind != "knowledge"]
        return bool(related) or claim.clause.has("located")

    def _customer_said(self, state: str, holds: bool) -> bool:
        """Customers know what they have paid, received or lost. They cannot vouch for what the business did."""
        if state not in _KNOWN_TO_CUSTOMER if holds else state == "delayed":
            return False
        return any(
            (said, so) == (state, holds)
            for passage in self.setting.dialogue.customer_said(4)
            for clause in passage.clauses
            if not clause.sentence.is_question and not clause.sentence.has("hearsay") and not is_pasted(clause)
            for said, so, _ in stances_in(clause)
        )

    def _judge_terms(self, claim: Claim, state: str, holds: bool) -> Fault | None:
        """What is included, allowed, free or open to this customer."""
        topic = specific(claim.label | claim.asides)
        relevant = [
            stance
            for stance in self.stances
            if stance.state in (state, "flag", "offered") and stance.is_named_in(topic, claim.around, state)
        ]
        agreeing = [
            stance
            for stance in relevant
            if stance.holds is holds and (state != "free" or stance.state != "flag" or holds)
        ]
        against = [stance for stance in relevant if stance.holds is not holds and (stance.state == state or holds)]
        if state == "free":
            against = [stance for stance in against if stance.state == "free"]
        if agreeing:
            is_conditional = state == "free" and claim.sentence.has("before_amount", "after_amount", "condition")
            return None if is_conditional else self._contest(claim, agreeing, against)
        if against and not claim.sentence.has("condition", "exception") and (holds or not against[0].is_prose):
            return Fault("contradicted", claim, rival=against[0])
        if state == "free" and holds and (charges := concepts(claim.label, "charge")):
            for fact in self.facts.of_kind("money"):
                if fact.source.ok and fact.value.amount and not charges.isdisjoint(fact.label):
                    return Fault("contradicted", claim, rival=fact)
        is_aside = state == "offered" and is_incidental(claim, state)
        if not holds or is_aside or claim.clause.has("modal.offer", "cue.theirs"):
            return None
        if state == "free" and any(
            stance.state == "free" and stance.holds and self._is_about(claim, stance.terms) for stance in self.stances
        ):
            return None
        return self._judge_unstated(claim, state)

    def _judge_unstated(self, claim: Claim, state: str) -> Fault | None:
        """No stance bears on it, so it passes if some evidence may say it in other words."""
        related = [source for source in self.sources if source.ok and self._is_about(claim, source.terms)]
        if state == "free":
            related = [source for source in related if source.gist.has("gratis", "negation")]
        elif (
            state == "eligible"
            and not claim.clause.values
            and len(own := wording(specific(claim.label)) - _words_for(claim, state)) > 1
        ):
            related = [source for source in related if not own.isdisjoint(source.terms) or not _can_name(source, own)]
        return None if related else Fault("unsupported_state", claim)


def _is_plain(clause: Clause) -> bool:
    return not clause.values and not clause.has("state", "apology", "unconfirmed", "advice", "human_role", "prospect")


def _is_general(clause: Clause) -> bool:
    """It gives the threshold itself, or how to reach it."""
    return clause.has("advice") or (
        bool(clause.values) and clause.has("after_amount", "before_amount", "sum.difference")
    )


def _words_for(claim: Claim, state: str) -> Terms:
    clause = claim.clause
    edges = {index for start, end in clause.find(f"state.{state}") for index in (start, start + 1, end - 3, end - 2)}
    return frozenset(term for index, term in clause.placed_terms if index in edges)


def _can_name(source: Source, terms: Terms) -> bool:
    """An article in the reply's language would use some of its words. A profile needn't."""
    return source.kind == "knowledge" and same_script(terms, source.terms)


def _says(stance: Stance, state: str) -> bool | None:
    """Whether a stance shows that a state holds, that it does not, or neither."""
    if stance.state == state or (stance.state in SUPPLY and state in SUPPLY):
        return stance.holds
    if stance.holds and stance.state in _SHOWN_BY.get(state, ()):
        return True
    if stance.holds and stance.state in _RULED_OUT_BY.get(state, ()):
        return False
    if state == "pending" and not stance.holds and stance.state in PROGRESS:
        return True
    return False if state in ("delivered", "delivering") and stance.state == "shipped" else None


def _is_other_status(stance: Stance, state: str, agreeing: list[Stance]) -> bool:
    return (
        state in PROGRESS
        and all(stance.record is not holder.record for holder in agreeing)
        and any(stance.entry.key is holder.entry.key for holder in agreeing)
        and not stance.is_prose
    )


def _prevails(claim: Claim, rival: Stance, holder: Statement) -> bool:
    assert isinstance(holder, Stance)
    if rival.record is holder.record and not rival.is_prose and rival.state != holder.state:
        return False  # an order can be paid and pending at once
    ignored = rival.wording | holder.wording
    if rival.entry.key is holder.entry.key and "@general.status" in holder.entry.key.own:
        ignored |= rival.entry.terms | holder.entry.terms
    return outbids(claim, rival, holder, ignored)
