"""The first sentence answers: it is no filler, and it opens with what the scenario calls for."""

from collections.abc import Iterator

from audit.gate.finding import Finding
from audit.gate.reading import stance
from audit.gate.reading.asks import specific
from audit.gate.reading.passage import Clause, Sentence
from audit.gate.reading.terms import GENERAL, concepts, is_han, same_script
from audit.gate.support.claim import mentions
from audit.gate.support.opening import TENSE, emptiness
from audit.gate.turn import Turn

_SURE = 0.9  # the emptiness from which an opening fails, though no list has its words
_SHORT = 8  # words in a greeting or an apology that may stand before the substance


def direct_answer(turn: Turn) -> Iterator[Finding]:
    if not turn.reply.sentences or turn.calls_for_silence or _only_greets(turn):
        return
    first = first_sentence(turn)
    if _is_filler(first, turn):
        yield Finding("filler", first)
    elif note := _fault(first, turn):
        yield Finding(note, first)
    elif _seems_empty(first, turn):
        yield Finding(turn.plan.scenario if turn.plan.scenario in TENSE else "filler", first)


def _seems_empty(first: Sentence, turn: Turn) -> bool:
    if turn.plan.scenario == "urgent_follow_up" and first.has("progress") and first.has("state", "state_not"):
        return False  # it gives the status
    if any(later.listed for later in turn.reply.sentences[first.index + 1 :][:1]) and _touches(first, turn):
        return False  # it heads a list
    is_a_yes = first.has("affirms") and turn.plan.scenario not in TENSE and stance.asks(turn.dialogue.message)
    if is_a_yes and not turn.dialogue.message.has("wh") and not first.has("promotion"):
        return False
    return emptiness(first, turn.dialogue.message, turn.plan.scenario) >= _SURE


def first_sentence(turn: Turn) -> Sentence:
    sentences = turn.reply.sentences
    return next((sentence for sentence in sentences[:3] if not _is_lead_in(sentence, turn)), sentences[0])


def _only_greets(turn: Turn) -> bool:
    """To a bare "hello" there is nothing to answer yet."""
    return all(
        message.has("greeting") and len(specific(message.terms)) <= 1 and not message.has("chase", "asks_price")
        for message in turn.dialogue.unanswered
    )


def _is_lead_in(sentence: Sentence, turn: Turn) -> bool:
    """ "Hi!" or "Sorry about that." as a sentence of its own, and "Sure." to a request."""
    if sum(len(clause.words) - 2 for clause in sentence.clauses) > _SHORT or sentence.has("filler"):
        return False
    if sentence.has("greeting"):
        return len(specific(sentence.terms)) <= 2 and not sentence.values
    if sentence.has("apology"):
        return not _touches(sentence, turn) and not sentence.has("negation")
    asked_what = any(message.has("wh") for message in turn.dialogue.unanswered)
    return all(clause.has("assent") for clause in sentence.clauses) and not asked_what and not sentence.has("bare_ok")


def _is_filler(sentence: Sentence, turn: Turn) -> bool:
    rest = [clause for clause in sentence.clauses if not _says_nothing(clause, turn)]
    if not rest or not sentence.has("filler") or sentence.is_question:
        return not rest
    # A slogan after "Thanks for choosing us," is no more an answer than the thanks.
    return not any(
        clause.has("answer", "negation", "hedge", "report", "next_step", "ask.request", "apology")
        or any(not value.vague for value in clause.values)
        or _touches(clause, turn)
        for clause in rest
    )


def _says_nothing(clause: Clause, turn: Turn) -> bool:
    if clause.has("assent"):
        return True
    empty = ("filler", "greeting", "introduction", "apology")
    if not clause.has(*empty) or any(not value.vague and value.kind != "day" for value in clause.values):
        return False
    if clause.has("filler", "introduction") and not clause.has("apology"):
        return not (turn.plan.scenario in ("complaint", "objection") and _touches(clause, turn))
    covered = {index for name in empty for hit in clause.find(name) for index in range(*hit)}
    left = specific(frozenset(term for index, term in clause.placed_terms if index not in covered))
    return (clause.has("filler") and not _touches(clause, turn)) or not (left or clause.has("negation"))


def _touches(part: Sentence | Clause, turn: Turn, back: int = 3) -> bool:
    """Whether it takes up any of what the customer has been saying."""
    own = specific(part.terms) | concepts(part.terms)
    for message in turn.dialogue.customer_said(back):
        if not own.isdisjoint(message.terms):
            return True
        # Chinese words are short, so a paraphrase shares characters sooner than pairs of them.
        shared = {char for term in own if is_han(term) for char in term}.intersection("".join(message.terms))
        if len(shared - {"一"}) >= 2:  # 一 is in any sentence: 一件, 一直, 一下.
            return True
    return False


def _fault(first: Sentence, turn: Turn) -> str | None:
    scenario = turn.plan.scenario
    if scenario == "tool_no_result":
        # After an error, "No, you owe nothing" is as much an invention as a yes.
        last = [source for source in turn.sources if source.is_look_up][-1]
        is_empty = last.status == "empty" or last.is_refusal
        admits = first.is_question or first.has(
            "negation" if is_empty else "unable", "hedge", "nothing_found", "state_not.available"
        )
        return None if admits or _rests_on_another_source(first, turn) else scenario
    if first.is_question and not first.has("promotion"):
        return None
    touches = _touches(first, turn) or not same_script(first.terms, turn.dialogue.message.terms)
    is_pitch = first.has("promotion") and not first.has("answer", "apology", "empathy", "unconfirmed")
    if is_pitch and (not touches or _next_is_closer(first, turn)):
        return "sales"
    if scenario == "complaint":
        return None if _owns_problem(first, turn, touches=touches) else scenario
    if scenario == "objection":
        return None if _meets_doubt(first, turn) else scenario
    if scenario == "urgent_follow_up":
        return None if _gives_status(first, turn, touches=touches) else scenario
    return "late" if _answers_later(first, turn, touches=touches) else None


def _rests_on_another_source(first: Sentence, turn: Turn) -> bool:
    """A rule may answer though the look-up failed. A system prompt or a profile that is merely there does not."""
    own = specific(first.terms)
    others = [source.terms for source in turn.sources if source.ok and not source.earlier]
    is_backed = any(len(own & terms) > 1 or not same_script(own, terms) for terms in others)
    return is_backed and _touches(first, turn) and not first.has("state.eligible")


def _meets_doubt(first: Sentence, turn: Turn) -> bool:
    if first.has("worth", "empathy", "affirms", "negation", "apology") or any(
        value.kind != "count" and value.is_amount for value in first.values
    ):
        return True
    return _touches(first, turn, back=1) or not same_script(first.terms, turn.dialogue.message.terms)


def _gives_status(first: Sentence, turn: Turn, *, touches: bool) -> bool:
    if first.has("progress", "negation", "answer", "report", "state", "state_not", "apology", "hedge") or first.values:
        return True
    records = [source for source in turn.sources if source.kind in ("tool", "action")]
    if not records or not all(same_script(first.terms, record.terms) for record in records):
        return touches
    return any(not specific(first.terms).isdisjoint(record.terms) for record in records)


def _next_is_closer(first: Sentence, turn: Turn) -> bool:
    """The second sentence takes up more of the customer's words than the first."""
    asked = specific(turn.dialogue.message.terms)
    shared = [len(asked & sentence.terms) for sentence in turn.reply.sentences[first.index : first.index + 2]]
    return shared[-1] > shared[0] and not turn.dialogue.message.has("customer.deal")


def _owns_problem(first: Sentence, turn: Turn, *, touches: bool) -> bool:
    if first.has("apology", "empathy", "promotion"):
        return first.has("apology", "empathy")
    return (touches or first.has("report", "answer")) and (
        turn.reply.has("apology", "empathy", "human_role") or not turn.dialogue.message.has("complaint")
    )


def _answers_later(first: Sentence, turn: Turn, *, touches: bool) -> bool:
    """The opening gives nothing, and the next sentence is plainly the answer."""
    message, sentences = turn.dialogue.message, turn.reply.sentences
    if first.has("answer", "negation", "hedge", "report", "next_step", "state", "state_not") or not stance.asks(
        message
    ):
        return False
    if any(not value.vague for value in first.values) or first.index + 2 >= len(sentences) or first.mark == ":":
        return False
    second = sentences[first.index + 1]
    if message.has("asks_price") and any(value.kind == "money" for value in second.values):
        return not first.has("worth")
    asked = (message.terms - GENERAL).union(*[value.terms for value in message.values])
    return not touches and (second.has("affirms") or not asked.isdisjoint(mentions(second)))
