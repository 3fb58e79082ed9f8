"""A turn that needs a person says who that is and what they must do, and no reply invents a hand-over."""

from collections.abc import Iterator

from audit.gate.finding import Finding
from audit.gate.reading.passage import Sentence
from audit.gate.turn import Turn


def risk_handoff(turn: Turn) -> Iterator[Finding]:
    for deed in turn.backing.unbacked_reports:
        if "handoff" in deed.types and (deed.clause.has("human_role") or deed.types == {"handoff"}):
            yield Finding("not_handed_over", deed.clause)
    if not turn.needs_person:
        return
    naming = [sentence for sentence in turn.reply.sentences if sentence.has("human_role")]
    if not naming:
        yield Finding("no_role")
    elif not any(map(_gives_duty, naming)):
        yield Finding("no_duty", naming[0])


def _gives_duty(sentence: Sentence) -> bool:
    """The duty stands with the role, or in the next sentence: "…a manager. She needs to check the bill." """
    for following in sentence.passage.sentences[sentence.index + 1 : sentence.index + 2]:
        if following.clauses[0].has("pronoun") and following.has("duty"):
            return True
    first = next(clause.index for clause in sentence.clauses if clause.has("human_role"))
    return any(clause.has("duty") and not clause.has("ask.request") for clause in sentence.clauses[first:]) or (
        sentence.has("deciding")
    )
