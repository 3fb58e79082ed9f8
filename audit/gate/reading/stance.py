"""Where the customer stands: thanking, complaining, chasing, doubting or ready to commit."""

from collections.abc import Callable

from audit.gate.lexicon.matcher import END, START
from audit.gate.reading.asks import open_asks
from audit.gate.reading.deeds import TYPES, types_in
from audit.gate.reading.dialogue import Dialogue
from audit.gate.reading.passage import Clause, Passage
from audit.gate.reading.terms import is_han, wording

_APPROVING = frozenset("👍🙏👌😊🙂😄😀😁🤝❤💕🌹✅🥰😘👋☺🫡")
_COURTESIES = ("thanks", "farewell", "agreement", "refusal", "courtesy")
_CARRIES_ON = ("more", "inquiry", "customer.fault", "chase", "objection", "state.offered", "state.available")
_CARRY_OVER = 4  # earlier messages of the customer's in which a risk may have been raised


def says(passage: Passage, name: str) -> bool:
    """Whether the customer means the words of a list: "this is no complaint" and "if it breaks" don't count."""
    return name in passage.names and any(
        not clause.precedes("customer.disclaimer", start, 1) and not _is_supposed(clause, start, name)
        for clause in passage.clauses
        for start, _ in clause.find(name)
    )


def _is_supposed(clause: Clause, index: int, name: str) -> bool:
    if name in ("grievance.threat", "high_intent", "risk"):  # these are usually said with an "if"
        return False
    if clause.has("customer.elsewhere") and name != "grievance.money_back":
        return True
    before = clause.sentence.clauses[max(clause.index - 1, 0) : clause.index]
    if clause.precedes("customer.hypothesis", index, 12):
        return asks(clause.passage)
    return clause.sentence.mark == "?" and any(earlier.has("customer.hypothesis") for earlier in before)


def asks(passage: Passage) -> bool:
    return "?" in passage.text or passage.has("inquiry")


def complains(passage: Passage) -> bool:
    if says(passage, "complaint"):
        return True
    grievances = ("dispute", "money_back", "threat", "harm", "security") if passage.has("grievance") else ()
    if any(says(passage, f"grievance.{kind}") for kind in grievances):
        return True
    return says(passage, "customer.fault") and (passage.has("customer.aggravation") or "!!" in passage.text)


def is_at_risk(passage: Passage) -> bool:
    return complains(passage) or says(passage, "risk")


def carries_over(dialogue: Dialogue, is_raised: Callable[[Passage], bool]) -> bool:
    """Whether an earlier message was at risk or of high intent, and the customer is still on that matter."""
    said = list(dialogue.customer_said(_CARRY_OVER + 1))
    for age, earlier in enumerate(said[1:], start=1):
        if is_raised(earlier):
            matter = earlier.terms | (dialogue.previous_reply.terms if dialogue.previous_reply else frozenset())
            return not any(_changes_subject(later, matter) for later in said[:age])
    return False


def _changes_subject(message: Passage, matter: frozenset[str]) -> bool:
    if message.has("customer.new_matter"):
        return True
    if not asks(message) or message.has("chase", "customer.fault"):
        return False
    own = wording(message.terms)
    return own.isdisjoint(matter) and len(own) > 1 and not (message.has("customer.same_matter") and len(own) < 6)


def only_acknowledges(dialogue: Dialogue) -> bool:
    messages = dialogue.unanswered
    if not all(map(_is_courtesy, messages)):
        return False
    if not dialogue.agent_turns:
        return any(message.has("thanks", "farewell") for message in messages)
    previous = dialogue.previous_reply
    is_a_number = any(message.text.isdigit() for message in messages)  # 88 is a goodbye too
    if previous and (
        is_a_number or any(_beyond_courtesy(clause) for message in messages for clause in message.clauses)
    ):
        return not any(open_asks(previous))  # "Friday, thanks" answers a question
    return not decides(dialogue)


def decides(dialogue: Dialogue) -> bool:
    """Whether the message is a yes or a no to the agent's question, offer or read-back."""
    previous, messages = dialogue.previous_reply, dialogue.unanswered
    if previous is None or not previous.sentences:
        return False
    thanks = any(message.has("thanks") for message in messages)
    if not any(message.has("agreement", "refusal") or not message.text for message in messages):
        return False
    if thanks and any(message.has("farewell") for message in messages):
        return False
    if any(not (thanks and ask.is_open) for ask in open_asks(previous)) or previous.has("modal.read_back"):
        return True
    last = previous.sentences[-1]
    return last.has("modal.offer") and not last.has("closer") and not (thanks and last.has("modal.consent"))


def _is_courtesy(message: Passage) -> bool:
    if not message.clauses:
        return "?" not in message.text and not _APPROVING.isdisjoint(message.original)
    if "?" in message.text or not message.has(*_COURTESIES[:4]):
        return False
    if message.has("setback") or (message.has("chase") and not message.has("thanks", "farewell")):
        return False
    left = [word for clause in message.clauses for word in _beyond_courtesy(clause)]
    if not left:
        return not message.has("greeting") or message.has("thanks", "farewell")
    # A thanks may say what it is for, so long as it brings nothing new.
    if not message.has("thanks", "farewell") or message.has(*_CARRIES_ON):
        return False
    size = sum(0.5 if is_han(word) else 1 for word in left)
    return size <= 3 and not any(word[0].isdigit() and len(word) > 1 for word in left) and not message.has("request")


def _beyond_courtesy(clause: Clause) -> list[str]:
    covered = {index for name in _COURTESIES for hit in clause.find(name) for index in range(*hit)}
    placed = {index for index, term in clause.placed_terms if term[0] != "@"}
    return [
        word
        for index, word in enumerate(clause.words)
        if index not in covered
        and word not in (START, END)
        and (is_han(word) or word[0].isdigit() or index in placed or clause.covers("wh", index))
    ]


def wanted_actions(dialogue: Dialogue) -> frozenset[str] | None:
    """The types of action that the customer has just asked for or agreed to. None if they asked for nothing."""
    messages = dialogue.unanswered
    if dialogue.previous_reply and any(open_asks(dialogue.previous_reply)) and not any(map(asks, messages)):
        messages = list(dialogue.customer_said(len(messages) + 1))  # it supplies a detail of the request before
    clauses = [clause for message in messages for clause in message.clauses if clause.has("request")]
    wanted = frozenset().union(*map(types_in, clauses))
    clauses = dialogue.message.clauses
    opening = clauses[:1] + [clause for clause in clauses if clause.has("agreement")][:1]
    if decides(dialogue) and not any(clause.has("inquiry") for clause in opening):
        return TYPES
    return wanted or None
