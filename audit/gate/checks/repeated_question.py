"""A reply does not ask what was asked before, or what the conversation or profile already gives."""

from collections.abc import Iterator

from audit.gate.finding import Finding
from audit.gate.support.answers import answer_to
from audit.gate.support.repeats import MAX_ASKS, asked_before
from audit.gate.turn import Turn


def repeated_question(turn: Turn) -> Iterator[Finding]:
    if any(message.has("say_again") for message in turn.dialogue.unanswered):
        return
    for ask in turn.asks[:MAX_ASKS]:
        confirms = ask.clause.sentence.has("modal.read_back") and not ask.slot
        confirms = confirms or (ask.clause.has("ask.either") and any(not value.vague for value in ask.clause.values))
        # The answer given was no good, or another one is wanted.
        asks_anew = ask.is_open and (turn.reply.has("ask.invalid") and _was_just_given(ask.slot, turn))
        if confirms or asks_anew or ask.clause.has("closer", "ask.another"):
            continue
        if answer := answer_to(ask, turn.dialogue, turn.sources):
            yield Finding("answered", ask, {"answer": answer})
        elif asked_before(ask, turn.dialogue):
            yield Finding("asked", ask)


def _was_just_given(slot: str | None, turn: Turn) -> bool:
    return slot not in ("budget", "party", "age", "grade") or turn.reply.has("ask.again")
