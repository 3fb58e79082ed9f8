"""The evidence as stances: each state that it says holds or does not, by a word, a flag or a count of zero."""

from collections.abc import Iterator

from audit.gate.lazy import lazy
from audit.gate.lexicon.hits import Hit
from audit.gate.reading.facts import Statement
from audit.gate.reading.passage import Clause
from audit.gate.reading.records import Entry, Record, Shelf
from audit.gate.reading.terms import GENERAL, Terms, concepts, is_han

_SUPPLIES = frozenset({"@measure.stock", "@measure.places"})
_PRICES = frozenset({"@general.price", "@general.fee"})
_MAX_CLAUSES = 4000


class Stance(Statement):
    """`state` is a list of states.toml, "flag" for any other yes or no, or "unread" for a status in unknown words."""

    def __init__(self, entry: Entry, state: str, holds: bool, clause: Clause | None = None, hit: Hit = (0, 0)) -> None:
        super().__init__(entry)
        self.state = state
        self.holds = holds
        self.hit = hit
        self.clause = clause

    @lazy
    def wording(self) -> Terms:
        """The terms that give the state, and so do not tell what has it."""
        if not self.clause:
            return frozenset()
        return self.clause.terms_between(self.hit[0] - is_han(self.clause.words[self.hit[0]]), self.hit[1]) - _things(
            self.clause.terms
        )

    @property
    def clause_is_actual(self) -> bool:
        return bool(self.clause and self.clause.has("actual") and not self.clause.has("condition"))

    @lazy
    def topic(self) -> Terms:
        """What is included, allowed or free: the object if there is one, else the subject, else the key."""
        if self.clause:
            after = self.clause.terms_between(self.hit[1], len(self.clause.words))
            for terms in (after, self.clause.terms - self.wording):
                if topic := terms - GENERAL:
                    return topic
        key = self.entry.key
        stated = [clause.terms_between(*hit) for clause in key.passage.clauses for _, _, hit in stances_in(clause)]
        return key.own.difference(GENERAL, *stated) | _things(key.own) or key.terms - GENERAL

    def is_named_in(self, said: Terms, around: Terms, state: str) -> bool:
        if self.state == state and not self.is_prose and (not self.topic or self.topic <= self._state_words):
            return True
        if self.is_of_something_else(around):
            return False
        found = self.topic & said
        return bool(found) and (2 * len(found) >= len(self.topic) or bool(_things(found)))

    def is_of_something_else(self, around: Terms) -> bool:
        """ "Refunds are not guaranteed" says nothing of the guarantee on a boiler."""
        if self.state != "flag" or not self.clause or is_han(self.clause.words[self.hit[0]]):
            return False
        subject = self.clause.terms_between(0, self.hit[0]) - GENERAL
        return bool(subject) and subject.isdisjoint(around)

    @lazy
    def _state_words(self) -> Terms:
        clauses = self.entry.key.passage.clauses
        return frozenset().union(
            *[clause.terms_between(*hit) for clause in clauses for _, _, hit in stances_in(clause)]
        )


def _things(terms: Terms) -> Terms:
    return frozenset(term for term in terms if term.startswith(("@topic.", "@charge.")))


def stances_in(clause: Clause) -> Iterator[tuple[str, bool, Hit]]:
    """Each state that a clause has words for, and whether it holds once negation is taken into account."""
    if not clause.has("state", "state_not"):
        return
    opposites = clause.find("state_not")
    for state, hits in clause.places("state").items():
        for hit in hits:
            if not any(start <= hit[0] < end or hit[0] <= start < hit[1] for start, end in opposites):
                yield state, not _is_negated(clause, hit, inside=state != "free"), hit
    for state, hits in clause.places("state_not").items():
        yield from ((state, _is_negated(clause, hit, inside=False), hit) for hit in hits)


def _is_negated(clause: Clause, hit: Hit, *, inside: bool) -> bool:
    reach = 3 if is_han(clause.words[hit[0]]) else 5
    return any(
        hit[0] - reach < end <= hit[0]
        or (inside and hit[0] <= start < hit[1] and len(clause.words) > 3)
        or (clause.words[start] in ("none", "neither", "no", "nothing") and start < hit[0])
        for start, end in _denials(clause)
    )


def _denials(clause: Clause) -> list[Hit]:
    """The negations, less those that only say when a rule applies: "未使用的商品", "不满意免费退"."""
    own = clause.find("qualifier")
    return [hit for hit in clause.find("negation") if not any(start <= hit[0] < end for start, end in own)]


def read_stances(shelf: Shelf) -> Iterator[Stance]:
    yield from filter(None, map(_of_capacity, shelf.records))
    for entry in shelf.entries():
        source = entry.record.source
        if entry.record.is_argument or source.status == "unknown":
            continue
        if source.ok or any(record.key.is_alternative for record in entry.record.lineage[:-1]):
            yield from stances_of(entry)
        elif entry.key.is_alternative and (entry.values or entry.content is True):
            yield Stance(entry, "available", entry.content != 0)
        else:  # a failure may say why: "sold out", "already shipped"
            yield from (
                stance
                for stance in stances_of(entry)
                if (stance.clause and stance.state != "unread")
                or (not stance.holds and stance.state not in ("flag", "unread"))
            )


def _of_capacity(record: Record) -> Stance | None:
    """With `"capacity": 18, "booked": 18` nothing is left."""
    counts = {
        name: entry
        for entry in record.entries
        for name in ("capacity", "taken")
        if type(entry.content) is int and entry.key.passage.has(f"places.{name}")
    }
    if len(counts) < 2 or counts["taken"] is counts["capacity"] or not record.source.ok:
        return None
    return Stance(counts["taken"], "available", counts["taken"].content < counts["capacity"].content)


def stances_of(entry: Entry) -> Iterator[Stance]:
    answer = _answer(entry)
    named = [(state, holds) for clause in entry.key.passage.clauses for state, holds, _ in stances_in(clause)]
    if answer is not None:
        yield from (Stance(entry, state, holds == answer) for state, holds in named)
        if not named:
            yield Stance(entry, "stocked" if entry.key.own & _SUPPLIES else "flag", answer)
    elif entry.is_bare and entry.values:
        yield from _of_value(entry, named)
    elif entry.passage:
        yield from _of_text(entry, named)
    elif named and named[0][0] in ("shipped", "delivered", "paid", "approved"):
        yield Stance(entry, named[0][0], False)  # "shipped_at": null


def _answer(entry: Entry) -> bool | None:
    if isinstance(entry.content, bool):
        return entry.content
    if entry.passage and entry.key.name and len(entry.passage.text) < 6 and entry.passage.has("flag"):
        return entry.passage.has("flag.yes")
    return None


def _of_value(entry: Entry, named: list[tuple[str, bool]]) -> Iterator[Stance]:
    value, terms = entry.values[0], entry.key.terms
    is_variant = concepts(terms, "size") or concepts(terms, "colour") or entry.key.passage.values
    if is_variant or (terms != entry.key.own and not entry.key.has_unit):  # stock by variant or shop: {"S": 2, "M": 0}
        terms |= entry.record.key.own
    if not entry.key.has_unit and (is_variant or (not value.amount and not entry.record.parent)):
        terms |= entry.record.lineage[-1].key.own
    if value.kind in ("number", "count") and (
        terms & _SUPPLIES or ("@measure.balance" in terms and value.kind == "count")
    ):
        yield Stance(entry, "stocked", value.amount > 0)
    elif value.kind == "money" or (value.is_amount and _is_charged(entry, value.amount)):
        yield Stance(entry, "free", value.amount == 0)
    else:
        yield from (Stance(entry, state, holds == (not value.is_amount or value.amount > 0)) for state, holds in named)
    if value.kind == "money":
        yield from (Stance(entry, state, holds) for state, holds in named if value.amount)


def _is_charged(entry: Entry, amount: float) -> bool:
    """Its key names a charge, or it is a zero in a price list."""
    in_price_list = bool(entry.record.currency or entry.record.key.own & _PRICES)
    return any(term.startswith("@charge.") for term in entry.key.terms) or (in_price_list and not amount)


def _of_text(entry: Entry, named: list[tuple[str, bool]]) -> Iterator[Stance]:
    assert entry.passage
    found = False
    for clause in entry.passage.clauses[:_MAX_CLAUSES]:
        stances = list(stances_in(clause))
        found = found or bool(stances)
        yield from (Stance(entry, state, holds, clause, hit) for state, holds, hit in stances)
        if not stances and (denials := _denials(clause)) and not clause.has("condition"):
            yield Stance(entry, "flag", False, clause, denials[0])
        elif not stances and clause.has("levies") and any(value.kind == "money" for value in clause.values):
            yield Stance(entry, "free", False, clause, clause.find("levies")[0])
    if not found and named:  # "includes": ["breakfast"]
        yield from (
            Stance(entry, state, holds, entry.passage.clause_at(0)) for state, holds in named if entry.passage.clauses
        )
    elif not found and "@general.status" in entry.key.own and entry.record.source.kind != "knowledge":
        yield Stance(entry, "unread", True)
