"""Whether the evidence backs an action that a reply reports or promises."""

from collections.abc import Iterator
from typing import Any

from audit.gate.lazy import lazy
from audit.gate.reading import stance
from audit.gate.reading.asks import specific
from audit.gate.reading.deeds import CONTACT, Deed, promises, reports, types_in
from audit.gate.reading.dialogue import Dialogue
from audit.gate.reading.keys import spelt_out
from audit.gate.reading.passage import Clause, Passage
from audit.gate.reading.sources import Source
from audit.gate.reading.terms import same_script
from audit.gate.reading.value import same
from audit.gate.support.errands import Errands
from audit.gate.support.matching import fit, keeps

FOLLOW_UP = "follow_up"  # the name of a promise that a person has taken on
_LONGEST_RECORD = 3000  # characters of a record's values that are read for a status


class Backing:
    def __init__(self, reply: Passage, dialogue: Dialogue, sources: list[Source]) -> None:
        self._reply = reply
        self._dialogue = dialogue
        self._sources = sources
        self._actions = [source for source in sources if source.action]
        self._errands = Errands(dialogue, sources)
        self._values: dict[int, Passage] = {}

    @lazy
    def unbacked_reports(self) -> list[Deed]:
        return [deed for deed in self._reports if not self._backs_report(deed)]

    @lazy
    def unbacked_promises(self) -> list[Deed]:
        return [deed for deed in promises(self._reply) if not self._backs_promise(deed)]

    def attempt_at(self, deed: Deed) -> Source | None:
        """The action that best matches the deed, however it went. Of equal matches, the last."""
        fits = [
            (fit(deed, action, reported=len(self._reports), done=len(self._actions)), action.index)
            for action in self._actions
            if action.name != FOLLOW_UP
        ]
        best, index = max(fits, default=(0, 0))
        return self._sources[index] if best else None

    @lazy
    def _wanted(self) -> frozenset[str] | None:
        return stance.wanted_actions(self._dialogue)

    @lazy
    def _reports(self) -> list[Deed]:
        return list(reports(self._reply))

    def _backs_report(self, deed: Deed) -> bool:
        if self._only_looked(deed):
            return bool(self._sources) or "verify" not in deed.classes
        if self._owns_a_fault(deed):
            return True
        attempt = self.attempt_at(deed)
        if attempt and attempt.ok and self._errands.is_overstated(deed):
            return False
        is_another = attempt and not attempt.ok and deed.voice != "own" and attempt.action not in deed.types
        if attempt and is_another and deed.word in attempt.terms and self._shows(attempt, deed):
            return True  # the reason why it failed: "already shipped"
        if attempt and not attempt.ok and deed.voice == "state" and deed.clause.has("gives_reason"):
            return deed.word in attempt.terms
        if attempt and (attempt.ok or deed.voice not in ("ours", "state")):
            return attempt.ok
        records = [source for source in self._sources if source.ok and source.kind != "knowledge"]
        if any(self._shows(record, deed) for record in records if record.name != FOLLOW_UP):
            return True
        if deed.voice == "own" and not deed.clause.has("modal.addressee"):  # "we have registered with the police"
            told = (rule for rule in self._rules if rule.has("carried_out") and deed.word in rule.terms)
            return any(not specific(deed.about).isdisjoint(rule.terms) for rule in told)
        return deed.voice != "own" and self._is_no_claim(deed, records, failed=attempt is not None)

    def _owns_a_fault(self, deed: Deed) -> bool:
        """In 给您发了过期药，非常抱歉 the deed is the one that the customer complains of."""
        clause = deed.clause
        is_sorry = any(later.has("apology") for later in clause.sentence.clauses[clause.index + 1 :])
        return (
            is_sorry and not clause.has("anew") and not specific(clause.terms).isdisjoint(self._dialogue.message.terms)
        )

    def _only_looked(self, deed: Deed) -> bool:
        if "look" not in deed.classes or deed.types - {"verify"} or deed.clause.has("modal.ongoing"):
            return False
        is_active = deed.voice in ("own", "ours") or (deed.voice == "passive" and not deed.word.isascii())
        if deed.word == "verify":  # "your age is verified" is more than a look
            return is_active
        return "light" not in deed.classes or (is_active and self._wanted is None)

    def _is_no_claim(self, deed: Deed, records: list[Source], *, failed: bool) -> bool:
        """A clause without "I" may give a status, state a rule or repeat the customer. fact_evidence judges those."""
        wanted = self._wanted
        if self._repeats_customer(deed) or (wanted is None and not failed and self._is_scheduled(deed.clause)):
            return True
        is_rule = deed.voice == "state" and not failed and not deed.clause.has("modal.addressee", "past_time")
        if is_rule and any(deed.word in rule.terms and not rule.has("negation") for rule in self._rules):
            return True
        untyped = not deed.types and ("event" not in deed.classes or "light" in deed.classes)
        looked_up = any(record.is_look_up or (not record.action and wanted is None) for record in records)
        if looked_up and wanted and wanted <= {"verify", "notify"}:
            untyped = False  # they are chasing, and are told how far it has got
        if failed or (wanted is not None and (untyped or not wanted.isdisjoint(deed.types))):
            return deed.voice == "state" and not (deed.types or failed or deed.clause.has("modal.particular"))
        if looked_up and (not deed.types or "event" in deed.classes or deed.clause.has("modal.reported")):
            return ("refund" not in deed.types and "handoff" not in deed.types - {"verify"}) or (
                "event" in deed.classes and "light" not in deed.classes
            )
        if any(self._states(rule, deed) for rule in self._rules):
            return True
        if deed.voice == "state":
            return not (deed.types and deed.clause.has("modal.addressee")) or (looked_up and "refund" not in deed.types)
        return not deed.classes and deed.voice != "outcome" and not deed.clause.has("modal.addressee")

    def _repeats_customer(self, deed: Deed) -> bool:
        if deed.clause.has("apology") and deed.types.isdisjoint({"refund", "handoff"}):
            return True
        return any(
            deed.word in clause.terms
            and clause.has("past", "bygone")
            and not clause.has("inquiry", "request", "negation", "chase")
            for message in self._dialogue.customer_said(3)
            for clause in message.clauses
            if clause.sentence.mark != "?"
        )

    def _shows(self, record: Source, deed: Deed) -> bool:
        """Whether a record's values, not its keys, say that the deed was done."""
        if record.index not in self._values:
            text = "\n".join(_values(record.content))[:_LONGEST_RECORD]
            self._values[record.index] = Passage(text, "evidence")
        values = self._values[record.index]
        ongoing = deed.clause.has("modal.ongoing") or deed.clause.has("under_way")
        named = {f"{family}.{kind}" for kind in deed.types for family in ("verb", "deed")}
        about = specific(deed.clause.terms)
        for clause in values.clauses:
            if clause.has("negation", "condition") or not (clause.has("past", "carried_out") or ongoing):
                continue
            if clause.has("under_way") and not ongoing and deed.word not in clause.terms:
                continue
            if (
                deed.word in clause.terms
                or (len(about & clause.terms) * 2 > len(about) > 1 and not (ongoing and deed.voice == "own"))
                or (clause.has(*named) and deed.voice != "own")
            ):
                return True
            is_status = len(clause.words) <= 7 and clause.has("carried_out", "under_way")
            if is_status and deed.voice != "own" and record.gist.has(*named) and self._wanted is None:
                return True
        return False

    @lazy
    def _rules(self) -> list[Clause]:
        passages = [
            Passage(source.content, "evidence") if isinstance(source.content, str) else source.gist
            for source in self._sources
            if source.kind == "knowledge" and source.ok
        ]
        return [clause for passage in passages for clause in passage.clauses]

    @staticmethod
    def _states(rule: Clause, deed: Deed) -> bool:
        if deed.voice != "state" and deed.clause.has("modal.addressee"):
            return False
        same_verb = deed.word in rule.terms or not deed.types.isdisjoint(types_in(rule))
        return same_verb and (deed.voice == "state" or not deed.about.isdisjoint(rule.sentence.terms))

    def _backs_promise(self, deed: Deed) -> bool:
        clause = deed.clause
        types = deed.types | (types_in(clause, deed.verb[0]) & {"notify", "callback"} if deed.verb else frozenset())
        for action in self._actions:
            if action.ok and action.name == FOLLOW_UP and action.content == self._reply.quote(clause.start, clause.end):
                return True
            if action.ok and keeps(action, deed, types):
                return True
        is_staffs_turn = (
            deed.voice == "other" and not clause.has("modal.deadline") and not deed.types & (CONTACT | {"refund"})
        )
        if is_staffs_turn and clause.has("human_role") and clause.has("duty"):
            return True  # it says whose decision this is
        return self._rule_says_so(deed) or (deed.voice != "own" and self._is_scheduled(clause))

    def _is_scheduled(self, clause: Clause) -> bool:
        """A result gives the very time or date at which it is to happen."""
        moments = [value for value in clause.values if value.kind in ("time", "date", "weekday")]
        results = [source for source in self._sources if moments and source.ok and source.kind in ("tool", "action")]
        return any(same(moment, value) for source in results for value in source.gist.values for moment in moments)

    def _rule_says_so(self, deed: Deed) -> bool:
        is_personal = deed.voice == "own" and deed.clause.has("modal.myself")
        rules = self._rules
        if not is_personal:
            rules = rules + [
                clause for source in self._sources if source.is_look_up and source.ok for clause in source.gist.clauses
            ]
        about = specific(deed.clause.sentence.terms) - {deed.word}
        kinds = deed.types | ({"notify", "send"} if deed.types & {"notify", "send"} else set())
        is_routine = deed.voice == "other" and not deed.types & (CONTACT | {"refund"})
        for rule in rules:
            if is_routine and len(specific(deed.clause.terms) & rule.sentence.terms) >= 2:
                return True
            denies = rule.has("negation") and not rule.has("condition", "qualifier")
            if denies or not (deed.word in rule.terms or not kinds.isdisjoint(types_in(rule))):
                continue
            if any(same(value, given) for value in deed.clause.values if not value.vague for given in rule.values):
                return True
            verbs = frozenset().union(*[rule.terms_between(*hit) for hit in rule.find("verb.callback")])
            shared = len(about & rule.sentence.terms - verbs)
            if (
                shared * 2 >= len(about) > 1
                if is_personal
                else shared
                or not same_script(about, rule.sentence.terms)
                or (deed.voice != "own" and deed.word in rule.terms)
            ):
                return True
        return False


def _values(content: Any) -> Iterator[str]:
    """A record's texts, and the keys that say something by themselves: `"refunded": true`, `"shipped_at": …`."""
    if isinstance(content, dict):
        for key, item in content.items():
            if item is True or (item and str(key).endswith(("ed_at", "ed_on", "ed_to", "nt_at", "nt_to"))):
                yield spelt_out(str(key))
            yield from _values(item)
    elif isinstance(content, list | tuple):
        for item in content:
            yield from _values(item)
    elif isinstance(content, str):
        yield content
