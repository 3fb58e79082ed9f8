"""Decides whether a claim is said of the statement that agrees with it, or of a rival that does not.

Only the terms that tell the two apart matter. The claim's surroundings are searched from its own words outwards, and
the first ring that names one of them settles it. A ring that names both, or no ring naming either, favours the reply.
"""

from collections.abc import Iterable, Sequence

from audit.gate.lexicon.words import stem, word_set
from audit.gate.reading.facts import Fact, Statement
from audit.gate.reading.passage import Clause
from audit.gate.reading.terms import GENERAL, Terms, concepts, wording
from audit.gate.support.claim import Claim, Ring

# The members of each of these families exclude each other, and mean little otherwise.
_CONTRASTS = ("@period.", "@edge.", "@bound.")
_FIELDS = ("@charge.", "@measure.", "@leg.", "@edge.", "@period.")
_ONE_OFF = frozenset(f"@charge.{name}" for name in ("setup", "enrolment", "deposit", "penalty", "callout", "excess"))
_OPPOSED = _ONE_OFF | {"@measure.total", "@measure.balance"}  # to a monthly or a minimum sum
_PLAIN_FIELDS = frozenset(map(stem, word_set("plain_field")))
_MAX_HOLDERS = 4
_RECENT = 2  # earlier messages that help to rank holders
_NAMED = 0.5  # the share of a name that is enough to name it


def family(term: str) -> str:
    return term.partition(".")[0]


def specific(terms: Iterable[str]) -> Terms:
    return frozenset(terms) - GENERAL


def likeliest(claim: Claim, holders: Sequence[Statement]) -> list[Statement]:
    """The few statements that fit the claim best, of the many that may hold its value."""
    if len(holders) <= _MAX_HOLDERS:
        return list(holders)
    rings = [ring.terms - GENERAL for ring in claim.rings(messages_back=_RECENT)]
    everything = frozenset().union(*rings)
    fit = {holder: holder.terms & everything for holder in holders}
    nearest = sorted(holders, key=lambda holder: [len(fit[holder] & ring) for ring in rings], reverse=True)
    widest = max(holders, key=lambda holder: (len(fit[holder] & claim.setting.said), holder.source.index))
    return [*nearest[:_MAX_HOLDERS], widest]


def outbids(claim: Claim, rival: Statement, holder: Statement, ignored: Terms = frozenset()) -> bool:
    """Whether the claim is about the rival. `ignored` are the terms of the two values themselves."""
    field = _field_terms(rival, holder) - ignored
    names = _own_names(rival, holder, ignored) if _same_field(rival, holder) else []
    if (not field and not names) or _is_elliptical(holder, rival) or _quotes_its_key(claim, holder, rival):
        return False
    own_names = _own_names(holder, rival, ignored)
    own_field = specific(holder.label.difference(rival.label, *rival.subjects[1:])) - ignored
    defence = (specific(holder.terms - rival.terms) - ignored).union(own_field, *own_names)
    if shared := _understood(holder, rival):
        defence, own_field = defence - shared, own_field - shared
    if _naming(wording(claim.label) | claim.label & claim.setting.asked, names) == 1:
        # In "Dr Lee is free on Monday at 9:00", Monday is as much in question as 9:00, and names nobody.
        own_names = [name for name in own_names if wording(name) or not name.isdisjoint(claim.setting.asked)]

    def is_defended(terms: Terms, against: float) -> bool:
        """A stray word in common defends the holder, unless the rival is named in full."""
        if defence.isdisjoint(terms):
            return False
        return against < 1 or not own_field.isdisjoint(terms) or _naming(terms, own_names) >= _NAMED

    for ring in claim.rings():
        naming = _naming(ring.terms, names)
        if is_defended(ring.terms, naming if not holder.is_prose else 0):
            if ring.in_reply or naming >= _NAMED or not own_field.isdisjoint(ring.terms):
                return False
            if _naming(ring.terms, own_names) >= _NAMED:
                return False
        elif ring.names_field and _names_field(ring, field, rival):
            is_weak = not ring.in_reply and not (defence | _whole_key(holder, claim)).isdisjoint(claim.setting.said)
            is_weak = is_weak or (not ring.in_reply and not claim.beside.isdisjoint(field & ring.terms))
            return not is_weak and not _is_excused(claim, rival, holder, defence, field & ring.terms)
        elif naming >= _NAMED:
            is_far = not ring.in_reply or (
                claim.is_heading and not (claim.sentence.listed and ring.terms is claim.label)
            )
            is_weak = is_far and is_defended(claim.setting.said, naming)
            return not is_weak and not _is_excused(claim, rival, holder, defence, frozenset())
    return False


def _quotes_its_key(claim: Claim, holder: Statement, rival: Statement) -> bool:
    """ "…to use by 20 December" is `use_by`, though each of those words alone is in any record."""
    key, text = holder.entry.key, claim.clause.text
    if holder.record is not rival.record or len(key.words) < 2 or specific(key.own):
        return False
    return key.passage.text in text and rival.entry.key.passage.text not in text


def _is_elliptical(holder: Statement, rival: Statement) -> bool:
    """In "delivery is free over $50, otherwise $6" the $6 has no words but the rival's."""
    is_later = bool(holder.clause and rival.clause and holder.clause.start > rival.clause.start)
    return is_later and bool(holder.clause and holder.clause.has("otherwise")) and holder.entry is rival.entry


def _understood(holder: Statement, rival: Statement) -> Terms:
    """In "clothes within 14 days of delivery; books within 7" the words after 14 days go for the books too."""
    clause, later = holder.clause, rival.clause
    if not (isinstance(holder, Fact) and holder.value.kind == "duration" and clause and later):
        return frozenset()
    is_first = later.sentence is clause.sentence and later.index > clause.index and len(clause.values) == 1
    if not is_first or clause.word_at(holder.value.start) < 2:
        return frozenset()
    return clause.terms_between(clause.word_at(holder.value.end), len(clause.words))


def _whole_key(holder: Statement, claim: Claim) -> Terms:
    """The holder's key, if the claim says all of it: then the question's words cannot make it another field."""
    key = specific(holder.entry.key.own) or wording(holder.entry.key.own) & _PLAIN_FIELDS
    return key if key <= claim.label else frozenset()


def _own_names(statement: Statement, other: Statement, ignored: Terms) -> list[Terms]:
    """The parts of its names that are not the other's names too."""
    if statement.record is other.record and not statement.clause:
        return []
    shared = other.terms if other.clause and other.record is statement.record else other.naming
    names = [own for name in statement.names if (own := name - shared - GENERAL - ignored)]
    if statement.record.siblings is other.record.siblings and statement.record is not other.record and not names:
        names = [own for name in statement.names if (own := wording(name - shared - ignored))]  # "checking", "new"
    if statement.record.siblings is other.record.siblings and (key := statement.record.key.own - other.record.key.own):
        # In {"federal": {…}, "state": {…}} a word that is as a rule general is all the name there is.
        names += filter(None, [(specific(key) or wording(key)) - other.label - ignored])
    return names


def _naming(terms: Terms, names: list[Terms]) -> float:
    """How much of the best-named of the names the terms hold, from 0 to 1."""
    best = 0.0
    for name in names:
        if found := name & terms:
            is_variant = any(term.startswith(("@colour", "@size", "=weekday")) for term in found)
            share = len(found) / len(name)
            best = max(best, _NAMED if is_variant or len(found) >= 3 else 0, 1 if share >= 0.75 else share)
    return best


def _same_field(rival: Statement, holder: Statement) -> bool:
    """Whether the two give the same thing for different records, so that a record's name can choose between them."""
    if rival.is_prose and holder.is_prose:
        return rival.source.kind == holder.source.kind
    if rival.entry.key.name == holder.entry.key.name:
        return True
    return rival.record.siblings is holder.record.siblings and rival.entry.key.own == holder.entry.key.own


def _field_terms(rival: Statement, holder: Statement) -> Terms:
    """The words for the rival's field that are none for the holder's."""
    if rival.source is not holder.source and not (rival.is_prose and holder.is_prose):
        own = [term for term in rival.label - holder.terms if term.startswith("@charge.")]
    elif (rival.record is holder.record and not rival.is_prose) or _are_parallel(rival, holder):
        own = list(rival.label - holder.label)
    else:
        own = list(rival.label - holder.terms)
        own += [term for term in rival.label - holder.label if term.startswith(_FIELDS) and _has_kin(holder, term)]
    is_opposed = not _OPPOSED.isdisjoint(holder.label)
    return specific(term for term in own if not term.startswith(_CONTRASTS) or is_opposed or _has_kin(holder, term))


def _are_parallel(rival: Statement, holder: Statement) -> bool:
    """Two clauses of one sentence with a subject each: "Tents are £9, yurts £14"."""
    if not rival.clause or not holder.clause or rival.clause.sentence is not holder.clause.sentence:
        return False
    if isinstance(holder, Fact) and isinstance(rival, Fact) and holder.value.start < rival.value.start:
        return True  # what comes first takes no subject from what follows
    own, other = wording(specific(holder.label)), wording(specific(rival.label))
    if own and own == other:
        return True  # they differ in a number: "10 visits last 6 months, 30 visits last 12"
    is_detail = any(term.startswith(_FIELDS[:3]) for term in holder.label - rival.label)  # "…, delivery $20"
    return bool(own - other) and (not own.isdisjoint(other) or not is_detail)


def _has_kin(statement: Statement, concept: str) -> bool:
    prefix = f"{family(concept)}."
    return any(term.startswith(prefix) for term in statement.label)


def _names_field(ring: Ring, field: Terms, rival: Statement) -> bool:
    found = field & ring.terms
    if not found:
        return False
    return rival.clause is None or any(term[0] in "@=" for term in found) or 3 * len(found) >= len(field)


def _is_excused(claim: Claim, rival: Statement, holder: Statement, defence: Terms, found: Terms) -> bool:
    """In "the desk ships for $20" the desk is named, but the customer asked about delivery."""
    if not rival.is_prose and rival.entry.key.name == holder.entry.key.name:
        return False
    if any(term.startswith(_FIELDS) and _has_kin(holder, term) for term in found & claim.label):
        return False
    days = {term for term in claim.around if term.startswith("=weekday")}
    if not days.isdisjoint(rival.label) and days.isdisjoint(holder.label):
        return False
    others = [clause for clause in claim.setting.reply.clauses if clause.values and clause is not claim.clause]
    own = found & claim.label
    if len(own) > 1 and (specific(rival.label) <= claim.label or (len(own) > 2 and concepts(own))):
        return False  # it has the rival's very words
    if not rival.is_prose and own and own <= claim.setting.asked:
        return False  # the question is about the rival's field too
    loose = claim.asides | claim.setting.asked.difference(*[clause.terms for clause in others[:24]])
    return not (defence & holder.label).isdisjoint(loose)


def is_narrower(claim: Claim, holder: Statement, rival: Statement) -> bool:
    """`basic_economy` is not what "economy" means when the record has both."""
    if holder.record is not rival.record or holder.is_prose or rival.is_prose:
        return False
    wide, narrow = specific(rival.entry.key.own), specific(holder.entry.key.own)
    outer = holder.entry.key.terms - holder.entry.key.own
    named = not wide.isdisjoint(claim.label) and rival.entry.key.terms - rival.entry.key.own == outer
    return named and wide < narrow and (narrow - wide).isdisjoint(claim.around | claim.label)


def is_named_in_full(claim: Claim, holder: Statement, rival: Statement) -> bool:
    """The claim has every word of the rival's key, and not the one that sets the holder's apart: night, not day."""
    if holder.record is not rival.record or holder.is_prose or rival.is_prose:
        return False
    ours, theirs = holder.entry.key, rival.entry.key
    own, other = ours.terms - theirs.terms, theirs.terms - ours.terms
    if "@measure.balance" in other & claim.label and "@measure.total" in own - claim.around:
        return True
    if not wording(other) <= claim.label:
        return False
    if len(wording(other)) > 1:
        return bool(concepts(own, "measure") - claim.around)
    are_twins = len(wording(own)) == len(wording(other)) == 1 and len(ours.words) == len(theirs.words) > 1
    return are_twins and own.isdisjoint(claim.around)


def is_next_item(claim: Claim, holder: Fact, rival: Fact) -> bool:
    """In "coats short $45, long $60" a long coat is the rival's, though only the holder has the word "coats"."""
    if not (holder.clause and rival.clause and holder.clause.sentence is rival.clause.sentence):
        return False
    at = holder.clause.word_at(holder.value.start)
    own, other = wording(holder.clause.terms_between(at - 2, at)), wording(specific(rival.label)) - holder.label
    is_later = holder.value.start < rival.value.start and holder.value.kind == rival.value.kind
    return is_later and bool(specific(own) and other) and other <= claim.label and own.isdisjoint(claim.around)


def has_its_subject(claim: Claim, holder: Statement, rival: Statement) -> bool:
    """Two sentences of an article say like things, and the question and the claim open as the rival's does."""
    if not (holder.is_prose and holder.clause and rival.clause and rival.entry is holder.entry):
        return False
    if holder.clause.sentence is rival.clause.sentence:
        return False
    ours, theirs, said = (_first_word(clause) for clause in (holder.clause, rival.clause, claim.clause))
    if not ours or not theirs or theirs != said or theirs in holder.terms or theirs not in claim.setting.asked:
        return False
    return ours not in claim.setting.said | claim.setting.asked and not holder.clause.sentence.has("speaker")


def _first_word(clause: Clause) -> str:
    """The term with which its sentence begins, if that is one which names a thing."""
    opening = clause.sentence.clauses[0]
    return min(wording(specific(opening.terms_between(0, 2))), default="")
