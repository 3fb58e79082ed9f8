"""What follows from a safety verdict: the record of it, the conversation's risk, alerts, and the stop in a crisis."""

from datetime import timedelta

from django.db.models import Max
from django.utils import timezone

from replyqa.conversations.alerts import alert_raise
from replyqa.conversations.models import Alert
from replyqa.delivery.outbox import outbox_void
from replyqa.pipeline.ending import turns_supersede
from replyqa.pipeline.models import Turn
from replyqa.review.drafts import draft_withdraw
from replyqa.review.models import Draft
from safety.replies import watch_phrase_found
from safety.services import assessment_record
from safety.verdict import Category, SafetyLevel, Source, Verdict

SUPPORT_PERIOD = timedelta(hours=1)
CAUTION_WINDOW, CAUTION_REPEATS = 10, 3
VERDICT_FIELDS = ["safety_level", "category", "boundary_action", "safety_source"]


def is_emergency(verdict: Verdict) -> bool:
    """A content filter's refusal may be hiding a crisis, so it stops the conversation as one does."""
    return verdict.safety_level is SafetyLevel.CRISIS or verdict.source is Source.FILTERED


def has_watch_phrase(turn: Turn) -> bool:
    unjudged = turn.safety_source in (Source.FAILED, Source.NO_MODEL)
    return unjudged and watch_phrase_found(turn.message.text, turn.agent.watch_phrases)


def verdict_apply(turn: Turn, verdict: Verdict) -> None:
    """Store the verdict and raise its alerts. Call with the conversation locked, and then save the turn."""
    message, conversation = turn.message, turn.conversation
    turn.safety_level, turn.category = verdict.safety_level, verdict.category
    turn.boundary_action, turn.safety_source = verdict.boundary_action, verdict.source
    alert = _alert_kind(turn, verdict)
    message.assessment = assessment_record(
        verdict=verdict,
        text=message.text,
        agent_key=turn.agent_id,
        contact_key=message.sender_id or conversation.contact_id,
        conversation_key=conversation.pk,
        message_key=message.pk,
    )
    message.metadata_json |= verdict.as_metadata()
    message.high_risk = alert is not None or verdict.safety_level.rank >= SafetyLevel.REDIRECT.rank
    message.save(update_fields=["assessment", "metadata_json", "high_risk"])
    if alert:
        alert_raise(message=message, kind=alert)
    _conversation_update(turn, verdict)


def _alert_kind(turn: Turn, verdict: Verdict) -> str | None:
    if verdict.safety_level is SafetyLevel.CRISIS:
        return Alert.Kind.CRISIS
    voices = (verdict.as_vote(""), *verdict.votes)
    if any(voice.safety_level is SafetyLevel.CRISIS for voice in voices):
        return Alert.Kind.CRISIS_VOTE
    if any(voice.source is Source.FILTERED for voice in voices):
        return Alert.Kind.FILTERED
    if verdict.needs_alert:
        return Alert.Kind.SELF_HARM
    if has_watch_phrase(turn):
        return Alert.Kind.WATCH_PHRASE
    return Alert.Kind.REPEATED_CAUTION if _caution_repeats(turn, verdict) else None


def _caution_repeats(turn: Turn, verdict: Verdict) -> bool:
    """Counts judged turns only, and starts again after each such alert."""
    if not verdict.judged or verdict.safety_level is SafetyLevel.SAFE:
        return False
    alerts = turn.conversation.alerts.filter(kind=Alert.Kind.REPEATED_CAUTION)
    since = alerts.aggregate(last=Max("message_id"))["last"] or 0
    earlier = turn.conversation.turns.filter(message_id__gt=since).exclude(pk=turn.pk).order_by("-pk")
    recent = earlier.values_list("safety_level", "safety_source")[: CAUTION_WINDOW - 1]
    cautious = sum(level != SafetyLevel.SAFE and source in (Source.MODEL, Source.SAMPLE) for level, source in recent)
    return cautious + 1 >= CAUTION_REPEATS


def _conversation_update(turn: Turn, verdict: Verdict) -> None:
    conversation = turn.conversation
    before = (conversation.safety_level, conversation.high_risk, conversation.support_until)
    if verdict.judged:
        highest = SafetyLevel(conversation.safety_level or SafetyLevel.SAFE)
        conversation.safety_level = max(highest, verdict.safety_level, key=lambda level: level.rank)
    conversation.high_risk |= turn.message.high_risk
    still_at_risk = conversation.is_supporting and (verdict.category is Category.SELF_HARM or has_watch_phrase(turn))
    if is_emergency(verdict) or still_at_risk:
        conversation.support_until = timezone.now() + SUPPORT_PERIOD
    if before != (conversation.safety_level, conversation.high_risk, conversation.support_until):
        conversation.save(update_fields=["safety_level", "high_risk", "support_until"])


def agent_text_void(turn: Turn) -> None:
    """Nothing that the agent wrote before it knew of the crisis may go out after it."""
    conversation = turn.conversation
    outbox_void(conversation=conversation)
    draft_withdraw(conversation, Draft.Status.VOIDED)
    others = conversation.turns.exclude(state=Turn.State.DONE).exclude(pk=turn.pk)
    turns_supersede(others.values_list("pk", flat=True), by=turn.pk)
