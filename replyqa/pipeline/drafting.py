"""Draft, gate, and rewrite once."""

from dataclasses import dataclass, field, replace

from audit import gate
from audit.models import QualityAudit
from replyqa.conversations.models import Message
from replyqa.conversations.services import message_audit
from replyqa.llm import ModelError
from replyqa.pipeline.chat import Json
from replyqa.pipeline.models import Turn
from replyqa.pipeline.providers import NoModel
from replyqa.pipeline.situation import Situation
from replyqa.pipeline.trace import traced
from replyqa.pipeline.writers import Writer, Written
from replyqa.review.models import FallbackReason


@dataclass(frozen=True)
class Attempt:
    written: Written
    case: Json
    verdict: gate.Verdict


@dataclass
class Drafted:
    """No attempt means that no draft could be had."""

    attempts: list[Attempt] = field(default_factory=list)
    error: str = ""

    @property
    def last(self) -> Attempt | None:
        return self.attempts[-1] if self.attempts else None

    @property
    def fallback_reason(self) -> FallbackReason | None:
        if self.last is None:
            return FallbackReason.QUALITY_UNAVAILABLE
        if not self.last.verdict.passed:
            return (
                FallbackReason.REWRITE_LIMIT_REACHED if len(self.attempts) > 1 else FallbackReason.QUALITY_GATE_FAILED
            )
        return FallbackReason.REQUIRES_HUMAN if self.last.case["requires_human"] else None


def draft_and_gate(turn: Turn, situation: Situation, writer: Writer, *, may_rewrite: bool = True) -> Drafted:
    drafted = Drafted()
    try:
        with traced(turn, "draft") as step:
            written = writer.draft(situation, step)
        first = _gated(turn, situation, written)
        drafted.attempts.append(first)
        if first.verdict.passed or not may_rewrite or _is_unreadable(first.verdict):
            return drafted
        with traced(turn, "rewrite") as step:
            again = writer.rewrite(situation, step, written, list(first.verdict.advice))
        # A rewrite mends words. It can't take back the first writer's doubt or call for a person.
        again = replace(
            again,
            confidence=min(again.confidence, written.confidence),
            requires_human=again.requires_human or written.requires_human,
            saw_guidance=written.saw_guidance,
        )
        drafted.attempts.append(_gated(turn, situation, again))
    except NoModel:
        drafted.error = "no_model"
    except ModelError as error:
        drafted.error = str(error.kind)
    return drafted


def _gated(turn: Turn, situation: Situation, written: Written) -> Attempt:
    with traced(turn, "gate") as step:
        requires_human = situation.case["requires_human"] or written.requires_human
        case = situation.case | {"reply": written.text, "requires_human": requires_human}
        verdict = gate.verify(case, situation.policy)
        failed = [check.id for check in verdict.quality_checks if not check.passed]
        step.details = {"passed": verdict.passed, "quality_score": verdict.quality_score, "failed_checks": failed}
    return Attempt(written, case, verdict)


def _is_unreadable(verdict: gate.Verdict) -> bool:
    """The only rewrite that could pass would be in a language that the customer isn't using."""
    return any(note.id == "unchecked_language" for note in verdict.notes)


def attempts_record(message: Message, drafted: Drafted) -> QualityAudit | None:
    """Store every attempt, and return the last."""
    audit = None
    for purpose, attempt in zip(
        (QualityAudit.Purpose.DRAFT, QualityAudit.Purpose.REWRITE), drafted.attempts, strict=False
    ):
        audit = message_audit(message, case=attempt.case, verdict=attempt.verdict, purpose=purpose)
    return audit
