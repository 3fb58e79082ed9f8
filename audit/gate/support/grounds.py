"""What a claim with no number in it is judged on, and which of two stances it is about."""

from audit.gate.lazy import lazy
from audit.gate.reading.facts import Facts, Statement
from audit.gate.reading.stances import Stance, read_stances
from audit.gate.reading.terms import Terms, same_script, wording
from audit.gate.support.binding import likeliest, outbids, specific
from audit.gate.support.claim import Claim, Setting
from audit.gate.support.echo import Echoes
from audit.gate.support.fault import Fault
from audit.gate.support.relevance import is_for_others


class Grounds:
    def __init__(self, setting: Setting, facts: Facts, echoes: Echoes) -> None:
        self.setting = setting
        self.facts = facts
        self.echoes = echoes
        self.sources = setting.sources

    @lazy
    def stances(self) -> list[Stance]:
        return list(read_stances(self.facts.shelf))

    def is_about(self, claim: Claim, terms: Terms) -> bool:
        topic = specific(claim.around)
        if not topic.isdisjoint(terms) or not same_script(specific(terms), topic):
            return True
        return any(not specific(terms).isdisjoint(earlier) for earlier in self.setting.history())

    def contest(self, claim: Claim, agreeing: list[Stance], against: list[Stance]) -> Fault | None:
        fault = None
        for holder in likeliest(claim, agreeing):
            rival = next((stance for stance in against if _prevails(claim, stance, holder)), None)
            if rival is None:
                if not is_for_others(claim, holder, self.facts):
                    return None
                rival = next(stance for stance in agreeing if stance is holder)
            fault = Fault("contradicted", claim, holder, rival)
        return fault


def _prevails(claim: Claim, rival: Stance, holder: Statement) -> bool:
    assert isinstance(holder, Stance)
    if rival.record is holder.record and not rival.is_prose and rival.state != holder.state:
        # An order can be paid and pending at once, but {"federal": "pending", "state": "accepted"} is two things.
        ours, theirs = (wording(stance.entry.key.own) for stance in (holder, rival))
        return bool(specific(theirs)) and theirs <= claim.label & claim.setting.asked and ours.isdisjoint(claim.around)
    is_quoted = [not wording(stance.wording).isdisjoint(claim.label) for stance in (rival, holder)]
    if rival.record is holder.record and rival.entry is not holder.entry and is_quoted == [True, False]:
        return True  # "paid" and "not credited" are one state, and the reply says "credited"
    is_whole = [bool(words := wording(stance.topic)) and words <= claim.label for stance in (rival, holder)]
    if (
        rival.is_prose
        and holder.is_prose
        and rival.state == holder.state
        and is_whole == [True, False]
        and len(rival.topic) > 1
    ):
        return True  # it grants, word for word, what a rule refuses
    ignored = rival.wording | holder.wording
    if rival.entry.key is holder.entry.key and "@general.status" in holder.entry.key.own:
        ignored |= rival.entry.terms | holder.entry.terms
    return outbids(claim, rival, holder, ignored)
