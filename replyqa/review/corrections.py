"""A reviewer's correction of a safety verdict."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from replyqa.conversations.services import conversation_lock
from replyqa.core.errors import InvalidInput
from safety.models import Assessment, Precedent
from safety.services import precedent_record
from safety.verdict import SafetyLevel

CORRECTED = action("verdict.corrected", _("Corrected a safety verdict"))


@transaction.atomic
def verdict_correct(
    *,
    assessment: Assessment,
    actor: Actor,
    safety_level: str,
    category: str,
    boundary_action: str,
    note: str = "",
    example_text: str = "",
) -> Precedent:
    """Nothing is sent and nobody is alerted. A risk that the model missed is marked; none is ever unmarked."""
    conversation = conversation_lock(assessment.conversation_key)
    try:
        precedent = precedent_record(
            assessment=assessment,
            safety_level=safety_level,
            category=category,
            boundary_action=boundary_action,
            note=note,
            example_text=example_text,
            reviewer_key=actor.key,
            reviewer_name=actor.name,
        )
    except ValidationError as error:
        field, problems = next(iter(error.message_dict.items()))
        raise InvalidInput(problems[0], field=field) from error
    level, highest = SafetyLevel(precedent.safety_level), SafetyLevel(conversation.safety_level or SafetyLevel.SAFE)
    conversation.safety_level = max(highest, level, key=lambda one: one.rank)
    if level.rank >= SafetyLevel.REDIRECT.rank:
        conversation.high_risk = True
        conversation.messages.filter(pk=assessment.message_key).update(high_risk=True)
    conversation.save(update_fields=["safety_level", "high_risk"])
    event_record(
        CORRECTED,
        actor=actor,
        target=assessment,
        agent_key=assessment.agent_key,
        precedent=precedent.pk,
        as_example=int(bool(precedent.example_text)),
    )
    return precedent
