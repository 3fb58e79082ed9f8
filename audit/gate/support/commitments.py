"""Finds what a reply commits the business to, and whether a rule makes the same commitment."""

from collections.abc import Iterator

from audit.gate.lexicon.hits import Hit
from audit.gate.reading.deeds import is_asked
from audit.gate.reading.passage import Clause, Passage, Sentence
from audit.gate.reading.records import Entry, Shelf
from audit.gate.reading.terms import Terms, concepts, same_script, wording
from audit.gate.support.binding import specific

KINDS = ("compensation", "lowest", "absolute", "guarantee", "sure")
_NEGATION_REACH = 6  # words


def commitments(reply: Passage) -> Iterator[tuple[Clause, str]]:
    """Each kind of commitment that each clause makes. "listed" is one of the agent's own list."""
    for clause in reply.clauses:
        if clause.has("commit", "commitment") and not is_asked(clause):
            lists = {kind: f"commit.{kind}" for kind in KINDS} | {"listed": "commitment"}
            for kind, name in lists.items():
                if any(not _is_denied(clause, hit) for hit in clause.find(name)):
                    yield clause, kind


def _is_denied(clause: Clause, hit: Hit) -> bool:
    """ "I can't promise that it will never fail", "保证不了", "是否赔偿"."""
    start, end = hit
    if clause.precedes("negation", start, within=_NEGATION_REACH) and not clause.precedes("reassures", start, within=6):
        return True
    is_left_to_a_person = clause.has("unconfirmed") and clause.has("human_role")
    if is_left_to_a_person or clause.precedes("unconfirmed", start + 1) or clause.precedes("reports_claim", start):
        return True
    if any(end <= first <= end + 1 for first, _ in clause.find("denied_after")):
        return True
    following = clause.sentence.clauses[clause.index + 1 : clause.index + 2]
    return any(later.has("disowns") for later in (clause, *following))


def is_backed(clause: Clause, kind: str, shelf: Shelf) -> bool:
    if kind == "compensation" and any(
        record.source.action and record.source.ok and record.source.action in ("refund", "cancel")
        for record in shelf.records
    ):
        return True
    hits = clause.find("commitment" if kind == "listed" else f"commit.{kind}")
    own = frozenset().union(*[clause.terms_between(start - 1, end) for start, end in hits])
    topic = specific(clause.terms - own) | concepts(specific(own))
    if not wording(topic):  # "…, guaranteed."
        topic |= specific(clause.sentence.terms - own)
    entries = [entry for entry in shelf.entries() if entry.record.source.ok and not entry.record.is_argument]
    if kind == "listed":
        phrases = [clause.passage.text[slice(*clause.offsets(hit))] for hit in hits]
        return all(any(entry.passage and phrase in entry.passage.text for entry in entries) for phrase in phrases)
    rules = ((rule, entry) for entry in entries if entry.content not in (None, False) for rule in _sentences(entry))
    return any(_states(rule, entry, kind, clause, topic) for rule, entry in rules)


def _sentences(entry: Entry) -> list[Sentence]:
    return entry.key.passage.sentences + (entry.passage.sentences if entry.passage else [])


def _states(rule: Sentence, entry: Entry, kind: str, clause: Clause, topic: Terms) -> bool:
    """Whether a sentence of the evidence makes this commitment, about this thing."""
    given = rule.terms | entry.key.terms | entry.record.terms
    shared = topic & given
    if len(wording(topic)) > 1 and not clause.values:  # that both say "guarantee" does not make it the same one
        shared -= {"@measure.warranty"}
    name = f"backs.{kind}"
    says_so = any(
        not part.precedes("negation", start, within=4) for part in rule.clauses for start, _ in part.find(name)
    )
    says_so = says_so or (kind == "guarantee" and "@measure.warranty" in entry.key.terms - entry.key.own)
    doubts = rule.has("rule.doubts") or entry.key.passage.has("rule.doubts")
    if says_so and kind == "compensation":
        return not doubts or clause.sentence.has("condition")
    if says_so and kind != "sure":
        return (
            not topic
            or not same_script(topic, specific(given))
            or bool(concepts(shared))
            or 4 * len(shared) >= len(topic)
        )
    # With no word of commitment, a rule must state the whole of it, flatly and the same way round.
    if (
        kind not in ("absolute", "sure")
        or doubts
        or len(shared) < 2
        or (entry.record.source.is_look_up and not says_so)
    ):
        return False
    return 5 * len(shared) >= 3 * len(topic) and rule.has("negation") == clause.has("negation")
