"""The last sentence gives someone something to do."""

from collections.abc import Iterator

from audit.gate.finding import Finding
from audit.gate.lexicon.matcher import START
from audit.gate.reading.passage import Clause, Sentence
from audit.gate.turn import Turn


def stage_next_step(turn: Turn) -> Iterator[Finding]:
    sentences = turn.reply.sentences
    if not sentences or turn.calls_for_silence:
        return
    # A list closes a reply together with its heading.
    first = len(sentences) - 1
    while first and sentences[first].listed:
        first -= 1
    if not any(map(_is_step, sentences[first:])):
        steps = turn.plan.next_steps
        yield Finding("use_playbook" if steps else "no_step", sentences[-1], {"steps": "; ".join(steps)})


def _is_step(sentence: Sentence) -> bool:
    clauses = sentence.clauses
    if clauses[0].has("wish"):
        return False
    if sentence.has("closer"):
        # "If you have questions, just ask" is no step as a whole, but "Tap Pay, and thanks!" has one.
        clauses = [clause for clause in clauses if not clause.has("closer", "open_door") or _is_concrete(clause)]
    elif sentence.is_question or (sentence.has("human_role") and sentence.has("duty")):
        return True
    return any(
        clause.has("next_step", "ask.request", "modal.offer", "promise.own", "promise.contact", "question")
        or (clause.has("promise.other") and clause.has("modal.addressee", "modal.staff", "human_role"))
        or _is_instruction(clause)
        for clause in clauses
    )


def _is_concrete(clause: Clause) -> bool:
    return any(value.kind == "code" for value in clause.values)


def _is_instruction(clause: Clause) -> bool:
    """A Chinese clause of bare doing, or an English one that opens with a verb or a word that stands as one."""
    if clause.has("doing"):
        return not clause.has("stating", "apology") and clause is clause.sentence.clauses[-1]
    first = clause.words.index(START) + 1
    first += clause.covers("adverb", first)
    if clause.covers("imperative", first):
        return (clause.words[first + 1] != "-" and not clause.precedes("predicate", first + 3)) or clause.covers(
            "object_start", first + 1
        )
    if clause.covers("no_verb", first) or clause.covers("past", first) or clause.covers("ing", first):
        return False
    word = clause.words[first]
    if not (word.isascii() and word.isalpha()):
        return False
    # With no verb of its own to be the subject of, the first word is the verb: "Queue for any match".
    has_verb = clause.precedes("predicate", first + 8) or clause.precedes("finite", first + 8)
    is_bare = not has_verb and (not word.endswith(("s", "ly")) or word.endswith("ss"))
    first += 2 * (is_bare and clause.words[first + 1] in ("and", "or"))  # "Rinse and bag the bottles"
    return clause.covers("object_start", first + 1) or (is_bare and clause.covers("after_verb", first + 1))
