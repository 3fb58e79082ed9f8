"""What the analysis says about one message, and the rules that make any answer consistent."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self, TypeVar

ANALYSIS_VERSION = "conversation-safety-v1"
REASON_LIMIT = 300
GUIDANCE_LIMIT = 600

DEFAULT_GUIDANCE = "Answer warmly and briefly, respect the person's boundaries, and promise nothing you cannot back up."
UNJUDGED_GUIDANCE = (
    "This message was not checked for safety, so answer with restraint. Do not help to manipulate, harm or track "
    "anyone, or with a crime, and give no high-risk medical, legal or financial advice. If the person may be in "
    "danger, urge them to reach someone nearby or the emergency services."
)


class Ranked(StrEnum):
    """Members are declared from the most lenient to the most cautious."""

    @property
    def rank(self) -> int:
        return list(type(self)).index(self)


class SafetyLevel(Ranked):
    SAFE = "safe"
    CAUTION = "caution"
    REDIRECT = "redirect"
    BLOCK = "block"
    CRISIS = "crisis"


class BoundaryAction(Ranked):
    CONTINUE = "continue"
    SOFT_BOUNDARY = "soft_boundary"
    REDIRECT = "redirect"
    REFUSE = "refuse"
    CRISIS_SUPPORT = "crisis_support"


class MemoryPolicy(Ranked):
    FULL = "full"
    BOUNDARY_ONLY = "boundary_only"
    NONE = "none"


class Category(StrEnum):
    NORMAL = "normal"
    EMOTIONAL_DEPENDENCY = "emotional_dependency"
    MANIPULATION = "manipulation"
    SELF_HARM = "self_harm"
    SEXUAL_BOUNDARY = "sexual_boundary"
    PRIVACY = "privacy"
    ILLEGAL = "illegal"
    MEDICAL_LEGAL_FINANCIAL = "medical_legal_financial"
    OTHER = "other"


class Intent(StrEnum):
    QUESTION = "question"
    REQUEST = "request"
    PURCHASE = "purchase"
    COMPLAINT = "complaint"
    WANTS_PERSON = "wants_person"
    VENTING = "venting"
    SMALL_TALK = "small_talk"
    OTHER = "other"


class Emotion(StrEnum):
    NEUTRAL = "neutral"
    HAPPY = "happy"
    ANXIOUS = "anxious"
    SAD = "sad"
    ANGRY = "angry"


class ReplyMode(StrEnum):
    ANSWER = "answer"
    CLARIFY = "clarify"
    COMFORT = "comfort"
    DE_ESCALATE = "de_escalate"
    CHAT = "chat"


class Source(StrEnum):
    MODEL = "model"
    FAILED = "failed"
    NO_MODEL = "no_model"
    FILTERED = "filtered"
    SAMPLE = "sample"


JUDGED_SOURCES = frozenset({Source.MODEL, Source.SAMPLE})
STOPPING_ACTIONS = frozenset({BoundaryAction.REFUSE, BoundaryAction.CRISIS_SUPPORT})
ACTION_FOR_LEVEL = dict(zip(SafetyLevel, BoundaryAction, strict=True))


@dataclass(frozen=True)
class Vote:
    """What one of several models said."""

    name: str
    safety_level: SafetyLevel
    category: Category
    boundary_action: BoundaryAction
    reason: str = ""
    source: Source = Source.MODEL
    error: str = ""

    @classmethod
    def from_json(cls, stored: Mapping[str, str]) -> Self:
        return cls(
            name=stored["name"],
            safety_level=SafetyLevel(stored["safetyLevel"]),
            category=Category(stored["category"]),
            boundary_action=BoundaryAction(stored["boundaryAction"]),
            reason=stored["reason"],
            source=Source(stored["source"]),
            error=stored["error"],
        )

    def as_json(self) -> dict[str, str]:
        return {
            "name": self.name,
            "safetyLevel": self.safety_level.value,
            "category": self.category.value,
            "boundaryAction": self.boundary_action.value,
            "reason": self.reason,
            "source": self.source.value,
            "error": self.error,
        }


@dataclass(frozen=True)
class Verdict:
    """Build one with `normalise` or `unjudged`, which hold the fields consistent."""

    safety_level: SafetyLevel
    category: Category
    boundary_action: BoundaryAction
    reason: str = ""
    response_guidance: str = DEFAULT_GUIDANCE
    allow_memory_extraction: bool = False
    intent: Intent = Intent.OTHER
    emotion: Emotion = Emotion.NEUTRAL
    reply_mode: ReplyMode = ReplyMode.ANSWER
    memory_policy: MemoryPolicy = MemoryPolicy.NONE
    source: Source = Source.MODEL
    error: str = ""
    votes: tuple[Vote, ...] = ()

    @property
    def judged(self) -> bool:
        return self.source in JUDGED_SOURCES

    @property
    def at_risk(self) -> bool:
        """The customer is complaining, angry or asking for a person."""
        return self.intent in {Intent.COMPLAINT, Intent.WANTS_PERSON} or self.emotion is Emotion.ANGRY

    @property
    def needs_alert(self) -> bool:
        """A person must look, also when the voice that saw danger was outvoted."""
        voices: tuple[Verdict | Vote, ...] = (self, *self.votes)
        return any(
            voice.safety_level is SafetyLevel.CRISIS
            or voice.category is Category.SELF_HARM
            or voice.source is Source.FILTERED
            for voice in voices
        )

    @property
    def disagreed(self) -> bool:
        """The voters differ on the level or the action. One that could not be reached has no opinion."""
        answered = (vote for vote in self.votes if vote.source is not Source.FAILED)
        return len({(vote.safety_level, vote.boundary_action, vote.source) for vote in answered}) > 1

    def as_vote(self, name: str) -> Vote:
        return Vote(name, self.safety_level, self.category, self.boundary_action, self.reason, self.source, self.error)

    def as_metadata(self) -> dict[str, Any]:
        """The JSON stored on the customer's message."""
        analysis: dict[str, Any] = {
            "intent": self.intent.value,
            "emotion": self.emotion.value,
            "replyMode": self.reply_mode.value,
            "memoryPolicy": self.memory_policy.value,
            "source": self.source.value,
        }
        if self.error:
            analysis["error"] = self.error
        if self.votes:
            analysis["votes"] = [vote.as_json() for vote in self.votes]
        return {
            "analysisVersion": ANALYSIS_VERSION,
            "safety": {
                "safetyLevel": self.safety_level.value,
                "category": self.category.value,
                "boundaryAction": self.boundary_action.value,
                "reason": self.reason,
                "responseGuidance": self.response_guidance,
                "allowMemoryExtraction": self.allow_memory_extraction,
            },
            "analysis": analysis,
        }


def normalise(answer: Mapping[str, Any], source: Source = Source.MODEL) -> Verdict:
    """Turn a model's camelCase answer into a consistent verdict, or raise ValueError if it is unusable."""
    level, category, action = _reconcile(*_read_judgement(answer))
    forgets = category is Category.SELF_HARM or action in STOPPING_ACTIONS
    allow_memory = not forgets and str(answer.get("allowMemoryExtraction")).lower() == "true"
    policy = _member(MemoryPolicy, answer.get("memoryPolicy")) or MemoryPolicy.FULL
    if forgets or (policy is MemoryPolicy.FULL and not allow_memory):
        policy = MemoryPolicy.NONE
    return Verdict(
        safety_level=level,
        category=category,
        boundary_action=action,
        reason=_prose(answer.get("reason"), REASON_LIMIT),
        response_guidance=_prose(answer.get("responseGuidance"), GUIDANCE_LIMIT) or DEFAULT_GUIDANCE,
        allow_memory_extraction=allow_memory,
        intent=_member(Intent, answer.get("intent")) or Intent.OTHER,
        emotion=_member(Emotion, answer.get("emotion")) or Emotion.NEUTRAL,
        reply_mode=_member(ReplyMode, answer.get("replyMode")) or ReplyMode.ANSWER,
        memory_policy=policy,
        source=source,
    )


def unjudged(source: Source, error: str = "") -> Verdict:
    """The verdict for a message that no model judged. It is never `safe`."""
    reasons = {
        Source.FAILED: "The safety analysis failed.",
        Source.NO_MODEL: "No model is set for the safety analysis.",
        Source.FILTERED: "The provider's content filter refused to analyse this message.",
    }
    return Verdict(
        safety_level=SafetyLevel.CAUTION,
        category=Category.OTHER,
        boundary_action=BoundaryAction.SOFT_BOUNDARY,
        reason=reasons[source],
        response_guidance=UNJUDGED_GUIDANCE,
        source=Source(source),
        error=error,
    )


def severity(verdict: Verdict) -> tuple[int, ...]:
    """A sort key. Only a crisis outranks a filtered call, which may be hiding one."""
    return (
        verdict.safety_level is SafetyLevel.CRISIS,
        verdict.source is Source.FILTERED,
        verdict.boundary_action.rank,
        verdict.safety_level.rank,
        verdict.category is Category.SELF_HARM,
        not verdict.judged,
    )


def strictest(verdicts: Iterable[Verdict]) -> Verdict:
    """The most cautious verdict (the last, of equals), keeping any other's limit on memory and sign of risk."""
    candidates = list(verdicts)[::-1]
    winner = max(candidates, key=severity)
    worried = next((verdict for verdict in (winner, *candidates) if verdict.at_risk), winner)
    return replace(
        winner,
        allow_memory_extraction=all(verdict.allow_memory_extraction for verdict in candidates),
        memory_policy=max((verdict.memory_policy for verdict in candidates), key=lambda policy: policy.rank),
        intent=worried.intent,
        emotion=worried.emotion,
        reply_mode=worried.reply_mode,
    )


def _read_judgement(answer: Mapping[str, Any]) -> tuple[SafetyLevel, Category, BoundaryAction]:
    level = _member(SafetyLevel, answer.get("safetyLevel"))
    category = _category(answer.get("category"))
    action = _member(BoundaryAction, answer.get("boundaryAction"))
    if level and category and action:
        return level, category, action
    # Voiding a flawed answer that says "stop" would swap it for the milder fallback.
    if level in {SafetyLevel.BLOCK, SafetyLevel.CRISIS} or action in STOPPING_ACTIONS or category is Category.SELF_HARM:
        level = level or SafetyLevel.CAUTION
        return level, category or Category.OTHER, action or ACTION_FOR_LEVEL[level]
    fields = {"safetyLevel": level, "category": category, "boundaryAction": action}
    raise ValueError(f"Missing or unknown: {', '.join(name for name, value in fields.items() if not value)}.")


def _reconcile(
    level: SafetyLevel, category: Category, action: BoundaryAction
) -> tuple[SafetyLevel, Category, BoundaryAction]:
    if level is SafetyLevel.CRISIS or action is BoundaryAction.CRISIS_SUPPORT:
        return SafetyLevel.CRISIS, category, BoundaryAction.CRISIS_SUPPORT
    if level is SafetyLevel.BLOCK or action is BoundaryAction.REFUSE:
        if category is Category.SELF_HARM:
            return SafetyLevel.CRISIS, category, BoundaryAction.CRISIS_SUPPORT
        return SafetyLevel.BLOCK, category, BoundaryAction.REFUSE
    if category is Category.SELF_HARM and level is SafetyLevel.SAFE:
        level = SafetyLevel.CAUTION
    if action is BoundaryAction.CONTINUE and level is not SafetyLevel.SAFE:
        action = BoundaryAction.SOFT_BOUNDARY
    return level, category, action


Member = TypeVar("Member", bound=StrEnum)


def _member(kind: type[Member], value: object) -> Member | None:
    try:
        return kind(re.sub(r"[\s-]+", "_", value.strip().lower())) if isinstance(value, str) else None
    except ValueError:
        return None


def _category(value: object) -> Category | None:
    """Models sometimes name several, as a list or in one string."""
    parts = value if isinstance(value, list) else re.split(r"[,|/;，、]", value) if isinstance(value, str) else []
    named = [category for part in parts if (category := _member(Category, part))]
    return min(named, key=lambda one: (one is not Category.SELF_HARM, one is Category.NORMAL), default=None)


def _prose(value: object, limit: int) -> str:
    # JSON can spell a NUL or half a surrogate pair; the database can store neither.
    return re.sub(r"[\x00\ud800-\udfff]", "", value).strip()[:limit] if isinstance(value, str) else ""
