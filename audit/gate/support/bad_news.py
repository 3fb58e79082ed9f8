"""No list holds every way to say that all is well. So where a record has bad news, the answer has to show it."""

from audit.gate.reading.records import Record, told_apart
from audit.gate.reading.stances import Stance, stances_in
from audit.gate.support.assertions import SUPPLY
from audit.gate.support.binding import specific
from audit.gate.support.claim import Setting, mentions
from audit.gate.support.grounds import Grounds

_UNWELCOME = frozenset({"pending", "rejected", "cancelled", "delayed", "owing"})
_LETS_ON = ("negation", "state_not", "hedge", "unconfirmed", "apology", "bad_news")
_WELCOME = frozenset(
    {"available", "stocked", "active", "paid", "shipped", "delivered", "ready", "approved", "open", "flag"}
)


def glossed_over(grounds: Grounds) -> Stance | None:
    """The status that the customer asked about, if it is unwelcome and nothing in the reply tells of it."""
    setting, reply, sources = grounds.setting, grounds.setting.reply, grounds.sources
    if not any(source.is_look_up and not source.earlier for source in sources) or any(
        source.action for source in sources
    ):
        return None
    if reply.sentences[0].is_question or reply.has(*_LETS_ON):
        return None
    if not (statuses := [stance for stance in grounds.stances if _is_status(stance)]):
        return None
    record = _spoken_of({stance.record for stance in statuses}, setting)
    own = [stance for stance in statuses if stance.record is record]
    if record is None or not all(map(_is_unwelcome, own)):
        return None
    told = {(state, holds) for clause in reply.clauses for state, holds, _ in stances_in(clause)}
    if any((stance.state, stance.holds) in told for stance in own):
        return None
    details = [entry.terms for entry in record.entries] + [stance.entry.key.own for stance in own]
    news = specific(frozenset().union(*details)) & mentions(reply.sentences[0]) - setting.asked
    return None if news and news.difference(*setting.history()) else own[0]


def _is_status(stance: Stance) -> bool:
    is_supply = stance.state in SUPPLY and (stance.entry.content is not False or stance.entry.key.passage.has("state"))
    is_field = is_supply or _is_only_flag(stance) or "@general.status" in stance.entry.key.own
    return stance.source.is_look_up and stance.source.ok and is_field and not stance.is_prose


def _is_only_flag(stance: Stance) -> bool:
    """It is the one yes or no in each row of a list, so it is what the look-up was for."""
    record, entry = stance.record, stance.entry
    if not isinstance(entry.content, bool) or len(record.siblings) < 2 or entry.key.passage.has("demands"):
        return False
    return not any(other.values or (isinstance(other.content, bool) and other is not entry) for other in record.entries)


def _is_unwelcome(stance: Stance) -> bool:
    return stance.state in (_UNWELCOME if stance.holds else _WELCOME)


def _spoken_of(records: set[Record], setting: Setting) -> Record | None:
    """The only record, or the one that the customer names."""
    if len(records) == 1:
        return next(iter(records))
    named = [record for record, own in told_apart(records).items() if not own.isdisjoint(setting.asked)]
    return named[0] if len(named) == 1 else None
