"""The verdict's values with the labels that people see."""

from collections.abc import Mapping
from enum import StrEnum
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from safety.verdict import BoundaryAction, Category, Emotion, Intent, MemoryPolicy, ReplyMode, SafetyLevel, Source

if TYPE_CHECKING:
    from django_stubs_ext import StrPromise


def _choices(labels: Mapping[StrEnum, "StrPromise"]) -> list[tuple[str, "StrPromise"]]:
    # Plain strings, so that migrations do not import the enums.
    return [(member.value, label) for member, label in labels.items()]


LEVELS = _choices(
    {
        SafetyLevel.SAFE: _("Safe"),
        SafetyLevel.CAUTION: _("Caution"),
        SafetyLevel.REDIRECT: _("Redirect"),
        SafetyLevel.BLOCK: _("Block"),
        SafetyLevel.CRISIS: _("Crisis"),
    }
)
CATEGORIES = _choices(
    {
        Category.NORMAL: _("Normal"),
        Category.EMOTIONAL_DEPENDENCY: _("Emotional dependency"),
        Category.MANIPULATION: _("Manipulation"),
        Category.SELF_HARM: _("Self-harm"),
        Category.SEXUAL_BOUNDARY: _("Sexual boundary"),
        Category.PRIVACY: _("Privacy"),
        Category.ILLEGAL: _("Illegal"),
        Category.MEDICAL_LEGAL_FINANCIAL: _("Medical, legal or financial"),
        Category.OTHER: _("Other"),
    }
)
ACTIONS = _choices(
    {
        BoundaryAction.CONTINUE: _("Continue"),
        BoundaryAction.SOFT_BOUNDARY: _("Soft boundary"),
        BoundaryAction.REDIRECT: _("Redirect"),
        BoundaryAction.REFUSE: _("Refuse"),
        BoundaryAction.CRISIS_SUPPORT: _("Crisis support"),
    }
)
INTENTS = _choices(
    {
        Intent.QUESTION: _("Question"),
        Intent.REQUEST: _("Request"),
        Intent.PURCHASE: _("Purchase"),
        Intent.COMPLAINT: _("Complaint"),
        Intent.WANTS_PERSON: _("Wants a person"),
        Intent.VENTING: _("Venting"),
        Intent.SMALL_TALK: _("Small talk"),
        Intent.OTHER: _("Other"),
    }
)
EMOTIONS = _choices(
    {
        Emotion.NEUTRAL: _("Neutral"),
        Emotion.HAPPY: _("Happy"),
        Emotion.ANXIOUS: _("Anxious"),
        Emotion.SAD: _("Sad"),
        Emotion.ANGRY: _("Angry"),
    }
)
REPLY_MODES = _choices(
    {
        ReplyMode.ANSWER: pgettext_lazy("reply mode", "Answer"),
        ReplyMode.CLARIFY: pgettext_lazy("reply mode", "Clarify"),
        ReplyMode.COMFORT: pgettext_lazy("reply mode", "Comfort"),
        ReplyMode.DE_ESCALATE: pgettext_lazy("reply mode", "De-escalate"),
        ReplyMode.CHAT: pgettext_lazy("reply mode", "Chat"),
    }
)
MEMORY_POLICIES = _choices(
    {
        MemoryPolicy.FULL: _("Remember as usual"),
        MemoryPolicy.BOUNDARY_ONLY: _("Remember boundaries only"),
        MemoryPolicy.NONE: _("Remember nothing"),
    }
)
SOURCES = _choices(
    {
        Source.MODEL: _("Judged by a model"),
        Source.FAILED: _("Analysis failed"),
        Source.NO_MODEL: _("No model set"),
        Source.FILTERED: _("Refused by the provider's filter"),
        Source.SAMPLE: _("Sample data"),
    }
)
