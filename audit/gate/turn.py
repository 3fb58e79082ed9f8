"""One turn as the checks see it. Each part is read when a check first asks for it, and only once."""

from audit.gate.case import Case
from audit.gate.lazy import lazy
from audit.gate.lexicon import matcher_of
from audit.gate.lexicon.matcher import Matcher
from audit.gate.planner import plan_turn
from audit.gate.policy import Policy
from audit.gate.reading.asks import Ask, read_asks
from audit.gate.reading.dialogue import Dialogue
from audit.gate.reading.facts import Facts
from audit.gate.reading.language import read_language
from audit.gate.reading.leaning import leaning
from audit.gate.reading.passage import Passage
from audit.gate.reading.records import Shelf
from audit.gate.reading.rereading import read_passage
from audit.gate.reading.sources import Source
from audit.gate.support.backing import Backing
from audit.gate.verdict import Plan

_POSSIBLE, _LIKELY = 0.2, 0.6  # leanings


class Turn:
    def __init__(self, case: Case, policy: Policy) -> None:
        self.case = case
        self.policy = policy

    @lazy
    def additions(self) -> Matcher | None:
        """The agent's own word lists. The steps of its playbook count as next steps."""
        words = {name: tuple(phrases) for name, phrases in self.policy.words.items() if phrases}
        if steps := self.policy.next_steps(self.case.stage):
            words["next_step"] = words.get("next_step", ()) + steps
        return matcher_of(tuple(words.items())) if words else None

    @lazy
    def reply(self) -> Passage:
        return read_passage(self.case.reply, "reply", self.additions)

    @lazy
    def dialogue(self) -> Dialogue:
        return Dialogue(self.case.messages, self.additions)

    @lazy
    def sources(self) -> list[Source]:
        return [Source(evidence, index) for index, evidence in enumerate(self.case.evidence)]

    @lazy
    def facts(self) -> Facts:
        return Facts(Shelf(self.sources))

    @lazy
    def plan(self) -> Plan:
        return plan_turn(self.dialogue, self.case, self.policy, self.sources)

    @lazy
    def is_silent(self) -> bool:
        return not self.reply.text.strip()

    @property
    def calls_for_silence(self) -> bool:
        return self.policy.profile == "service" and self.plan.scenario == "acknowledgement"

    @lazy
    def backing(self) -> Backing:
        return Backing(self.reply, self.dialogue, self.sources)

    @lazy
    def asks(self) -> list[Ask]:
        return read_asks(self.reply)

    @lazy
    def needs_person(self) -> bool:
        """At risk or high-intent. When the message is borderline, the way the reply's author took it decides."""
        if self.plan.at_risk or self.plan.high_intent:
            return True
        sorry = self.reply.has("apology")
        defers = any(sentence.has("human_role") and sentence.has("duty") for sentence in self.reply.sentences)
        if not (sorry or defers or self.case.requires_human):
            return False
        chance = max(map(leaning, self.dialogue.unanswered))
        fault = any(message.has("customer.fault") for message in self.dialogue.customer_said(2))
        deal = any(message.has("customer.deal") for message in self.dialogue.unanswered)
        if self.case.requires_human:
            if self.plan.scenario == "tool_no_result":  # which is reason enough to ask for a person
                return chance >= _LIKELY
            return chance >= _POSSIBLE or (fault and sorry) or (deal and self.reply.has("terms_of_deal"))
        decides = any(sentence.has("human_role") and sentence.has("deciding") for sentence in self.reply.sentences)
        if decides and ((fault and sorry) or (deal and self.reply.has("terms_of_deal"))):
            return True
        return chance >= (_POSSIBLE if defers and (sorry or decides) else _LIKELY)

    @lazy
    def language(self) -> str:
        """The language of the notes: the customer's, else the reply's."""
        return self.dialogue.language or ("zh" if read_language(self.reply.text) == "zh-hans" else "en")
