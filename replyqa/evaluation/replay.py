"""What a past turn would have come to under other settings.

Each turn is replayed by itself, on the history and tool results that it really had. Nothing is sent or stored but
the finding, and no tool runs.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from zoneinfo import ZoneInfo

from audit import gate
from audit.models import QualityAudit
from replyqa.conversations.selectors import RECENT_MESSAGES
from replyqa.evaluation.models import Result, Run
from replyqa.evaluation.shapes import Json
from replyqa.evaluation.trial import NoAnswer, Trial
from replyqa.memory.selectors import Recall, recall
from replyqa.pipeline.burst import covered_by
from replyqa.pipeline.decision import Circumstances, hold_reason
from replyqa.pipeline.ending import turn_load
from replyqa.pipeline.models import Outcome, Turn
from replyqa.pipeline.providers import NoModel
from replyqa.pipeline.risk import is_emergency
from replyqa.pipeline.situation import Situation, burst_verdict
from replyqa.pipeline.trace import Step
from replyqa.pipeline.writers import Written
from replyqa.review.models import FallbackReason, HoldReason
from safety.analysis import Subject
from safety.replies import watch_phrase_found
from safety.verdict import BoundaryAction, Source, Verdict

NO_DRAFT = "No reply was written at the time. Replay with the replies written again."
OWN_PROMPT = "It was a chat completion, whose prompt and tools are the caller's. Replay without writing again."
OWN_PROVIDER = "The contact has a provider of their own, so their words go to no other."


@dataclass(frozen=True)
class Recorded:
    """A writer that says again what was said at the time."""

    attempts: Sequence[Written]

    def draft(self, situation: Situation, step: Step) -> Written:
        return self.attempts[0]

    def rewrite(self, situation: Situation, step: Step, failed: Written, advice: list[str]) -> Written:
        if len(self.attempts) < 2:
            raise NoModel
        return self.attempts[1]


@dataclass(frozen=True)
class Past:
    turn: Turn
    said: Sequence[str]  # The messages that the turn answered.
    case: Json
    verdict: Verdict
    attempts: Sequence[Written]
    recall: Recall
    subject: Subject | None  # Only if it is to be judged again.


class Replay:
    def __init__(self, run: Run, trial: Trial) -> None:
        self.run = run
        self.trial = trial
        self._knowledge: dict[int, Sequence[str]] = {}

    def step(self, result: Result) -> Callable[[], Json]:
        return partial(self._finding, self._past(turn_load(result.turn_id or 0)))

    def _past(self, turn: Turn) -> Past:
        asks_model = self.run.analyse_again or self.run.draft_again
        contact = turn.message.sender or turn.conversation.contact
        if asks_model and contact.provider_id and not self.trial.agent.provider_fallback:
            raise NoAnswer(OWN_PROVIDER)
        if self.run.draft_again and "chat" in turn.request:
            raise NoAnswer(OWN_PROMPT)
        turns = [*covered_by(turn), turn]
        purposes = (QualityAudit.Purpose.DRAFT, QualityAudit.Purpose.REWRITE)
        # Later ones are a reviewer's requests for a new draft, and earlier ones went with tool calls.
        of_turn = QualityAudit.objects.filter(message_key=turn.message_id, pk__lte=turn.audit_id or 0)
        audits = list(of_turn.filter(purpose__in=purposes).order_by("-pk")[: turn.rewrite_count + 1])[::-1]
        case = self._recorded_case(turn, audits[0]) if audits else self._rebuilt_case(turn, turns)
        case["requires_human"] = any(one.request.get("requires_human") for one in turns)
        remembered = recall(turn.message) if asks_model else Recall()
        spoken = [one for one in case["messages"] if one["role"] in ("user", "assistant") and one["content"]]
        while spoken and spoken[-1]["role"] != "user":
            spoken.pop()
        memories = [*remembered.boundaries, *remembered.memories]
        return Past(
            turn=turn,
            said=[one.message.text for one in turns],
            case=case,
            verdict=burst_verdict(turns),
            attempts=self._attempts(turn, audits),
            recall=remembered,
            subject=self.trial.subject(spoken, memories) if self.run.analyse_again and spoken else None,
        )

    def _recorded_case(self, turn: Turn, audit: QualityAudit) -> Json:
        if turn.agent_version not in self._knowledge:
            version = turn.agent.versions.filter(number=turn.agent_version).first()
            self._knowledge[turn.agent_version] = version.document["knowledge"] if version else self.trial.knowledge
        evidence = self.trial.with_knowledge(audit.case.get("evidence", []), before=self._knowledge[turn.agent_version])
        return {name: value for name, value in audit.case.items() if name != "reply"} | {"evidence": evidence}

    def _rebuilt_case(self, turn: Turn, turns: Sequence[Turn]) -> Json:
        earlier = turn.conversation.messages.filter(withdrawn=False, pk__lte=turn.message_id).order_by("-pk")
        messages = [{"role": one.role, "content": one.text} for one in earlier[:RECENT_MESSAGES]][::-1]
        brought = [item for one in turns for item in one.request.get("evidence", ())]
        return {
            "messages": messages,
            "evidence": [*self.trial.knowledge_for(messages), *brought],
            "stage": turn.conversation.stage,
            "now": turn.created_at.astimezone(ZoneInfo(self.trial.agent.time_zone)).isoformat(),
        }

    def _attempts(self, turn: Turn, audits: Sequence[QualityAudit]) -> list[Written]:
        by_bot = "draft" in turn.request
        if by_bot and not audits:
            return [Written(turn.request["draft"], turn.request.get("confidence", 1.0), saw_guidance=False)]
        confidence = 1.0 if turn.confidence is None else turn.confidence
        return [Written(audit.reply, confidence, _writer_asked(audit), saw_guidance=not by_bot) for audit in audits]

    def _finding(self, past: Past) -> Json:
        turn = past.turn
        was = turn.shadow_outcome or turn.outcome
        verdict = self.trial.analyse(past.subject) if past.subject else past.verdict
        finding = {"was": was, "version": turn.agent_version, "why": "", "reply": "", "rewrite_missing": False}
        finding |= self._undrafted(past, verdict) or self._drafted(past, verdict)
        return finding if finding["now"] != was else finding | {"reply": ""}

    def _undrafted(self, past: Past, verdict: Verdict) -> Json | None:
        if is_emergency(verdict):
            return {"now": Outcome.HELD if verdict.source is Source.FILTERED else Outcome.CRISIS, "why": "safety"}
        if past.turn.request.get("unreadable"):
            return {"now": Outcome.HELD, "why": HoldReason.REQUIRES_HUMAN}
        if verdict.boundary_action is BoundaryAction.REFUSE:
            return {"now": Outcome.REFUSED, "why": f"safety: {verdict.category}"}
        if past.turn.hold_reason == HoldReason.TAKEN_OVER:
            return {"now": Outcome.HELD, "why": HoldReason.TAKEN_OVER}
        return None

    def _drafted(self, past: Past, verdict: Verdict) -> Json:
        trial, turn, facts = self.trial, past.turn, past.turn.circumstances
        situation = trial.situation(past.case, verdict, recall=past.recall)
        watch_phrase = not verdict.judged and any(
            watch_phrase_found(one, trial.agent.watch_phrases) for one in past.said
        )
        calm = not (watch_phrase or verdict.needs_alert or turn.message.high_risk or past.case["requires_human"])
        if calm and trial.only_thanks(past.case["messages"]):
            return {"now": Outcome.SILENT}
        if not self.run.draft_again and not past.attempts:
            raise NoAnswer(NO_DRAFT)
        writer = None if self.run.draft_again else Recorded(past.attempts)
        drafted = trial.draft(situation, writer, supporting="supporting" in facts)
        last = drafted.attempts[-1]
        inherited = FallbackReason.REQUIRES_HUMAN if "person_awaited" in facts else None
        reason = hold_reason(
            Circumstances(
                mode=trial.agent.mode,
                verdict=verdict,
                fallback_reason=drafted.fallback_reason or inherited,
                confidence=last.written.confidence,
                saw_guidance=last.written.saw_guidance,
                supporting="supporting" in facts,
                watch_phrase=watch_phrase,
                hold_unjudged=trial.agent.hold_unjudged,
                taken_over="taken_over" in facts,
                outside_boundary="outside_boundary" in facts,
                awaiting_tool_approval="awaiting_tool_approval" in facts,
            )
        )
        failed = ", ".join(check.id for check in last.verdict.quality_checks if not check.passed)
        why = f"{reason}: {failed}" if reason == HoldReason.QUALITY and failed else reason
        return {
            "now": Outcome.HELD if reason else Outcome.SENT if last.written.text.strip() else Outcome.SILENT,
            "why": why or (f"no longer {turn.hold_reason}" if turn.hold_reason else ""),
            "reply": last.written.text,
            "rewrite_missing": reason == HoldReason.QUALITY and len(drafted.attempts) == 1 and bool(trial.endpoint),
        }


def _writer_asked(audit: QualityAudit) -> bool:
    """Whether the writer called for a person. Where `human_boundary` made the call, the new settings make it anew."""
    if not audit.case.get("requires_human"):
        return False
    plan = gate.plan(audit.case)
    was_on = any(check["id"] == "human_boundary" for check in audit.verdict["quality_checks"])
    return not (was_on and (plan.at_risk or plan.high_intent))
