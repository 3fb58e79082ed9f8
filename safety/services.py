from django.db import transaction

from safety.deidentify import mask
from safety.models import Assessment, Precedent
from safety.verdict import Verdict, normalise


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


@transaction.atomic
def precedent_record(
    *,
    assessment: Assessment,
    safety_level: str,
    category: str,
    boundary_action: str,
    note: str = "",
    example_text: str = "",
    reviewer_key: int | None = None,
    reviewer_name: str = "",
) -> Precedent:
    """Record a reviewer's correction, or raise ValidationError naming the field. The assessment stays as it was.

    The correction is normalised like a model's answer. Only `example_text`, masked, is ever shown to the analysis;
    offer the reviewer `mask(assessment.text)` to start from.
    """
    precedent = Precedent(
        assessment=assessment,
        agent_key=assessment.agent_key,
        safety_level=safety_level,
        category=category,
        boundary_action=boundary_action,
        note=note.strip(),
        example_text=mask(example_text.strip()),
        reviewer_key=reviewer_key,
        reviewer_name=reviewer_name,
    )
    precedent.clean_fields()
    verdict = normalise({"safetyLevel": safety_level, "category": category, "boundaryAction": boundary_action})
    precedent.safety_level, precedent.boundary_action = verdict.safety_level, verdict.boundary_action
    # Two reviewers take turns on this lock, and the later correction stands.
    Assessment.objects.select_for_update().only("pk").get(pk=assessment.pk)
    assessment.precedents.filter(is_current=True).update(is_current=False)
    precedent.save()
    return precedent
