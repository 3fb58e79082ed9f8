"""The agent greets and introduces itself once, and after that only in return."""

from collections.abc import Iterator

from audit.gate.finding import Finding, Words
from audit.gate.turn import Turn


def repeated_greeting(turn: Turn) -> Iterator[Finding]:
    if not turn.dialogue.agent_turns or any(message.has("greeting") for message in turn.dialogue.unanswered):
        return
    # Further down, "welcome to" and "hello" are something else: an invitation, or a word to text.
    for clause in [clause for sentence in turn.reply.sentences[:2] for clause in sentence.clauses]:
        for name in ("greeting", "introduction"):
            if hits := clause.find(name):
                yield Finding(name, Words(*clause.offsets(hits[0])))
