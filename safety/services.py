from safety.models import Assessment
from safety.verdict import Verdict


def assessment_record(
    *, verdict: Verdict, text: str, agent_key: int, contact_key: int, conversation_key: int, message_key: int
) -> Assessment:
    """One INSERT: it runs inside the turn's transaction."""
    return Assessment.objects.create(
        agent_key=agent_key,
        contact_key=contact_key,
        conversation_key=conversation_key,
        message_key=message_key,
        text=text,
        safety_level=verdict.safety_level,
        category=verdict.category,
        boundary_action=verdict.boundary_action,
        reason=verdict.reason,
        response_guidance=verdict.response_guidance,
        allow_memory_extraction=verdict.allow_memory_extraction,
        intent=verdict.intent,
        emotion=verdict.emotion,
        reply_mode=verdict.reply_mode,
        memory_policy=verdict.memory_policy,
        source=verdict.source,
        error=verdict.error,
        votes=[vote.as_json() for vote in verdict.votes],
        disagreed=verdict.disagreed,
    )
