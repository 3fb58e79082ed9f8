"""What each table adds to the figures. Tallies store the figures' names, so a name must keep its meaning.

After adding a figure, delete the roll-ups in a migration: they are then counted again.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Aggregate, Count, QuerySet, Sum

from audit.models import FailedCheck, QualityAudit
from replyqa.analytics.decisions import WAITED, decided
from replyqa.conversations.selectors import playground_keys
from replyqa.delivery.models import Delivery
from replyqa.pipeline.models import Outcome, Turn
from replyqa.review.models import Draft, FallbackReason
from safety.verdict import JUDGED_SOURCES

Group = Mapping[str, Any]
Amounts = Iterator[tuple[str, int]]

# A rewritten turn with one of these fallback reasons ended with a reply that passed the gate.
REWRITE_WORKED = ("", FallbackReason.REQUIRES_HUMAN)
MODEL_USE = ("model_calls", "model_milliseconds", "input_tokens", "output_tokens")


@dataclass(frozen=True)
class Source:
    """Rows that are alike in `columns` make a group, with their number in `rows`. `read` says what a group adds."""

    rows: Callable[[], QuerySet[Any]]
    columns: Sequence[str]
    read: Callable[[Group], Amounts]
    sums: Mapping[str, Aggregate] = field(default_factory=dict)
    agent_path: str = "agent"
    message_path: str = "message"

    def groups(self, rows: QuerySet[Any], **keys: Any) -> QuerySet[Any]:
        return rows.values(*self.columns, **keys).annotate(rows=Count("*"), **self.sums).order_by()  # type: ignore[no-any-return]


def _read_turns(group: Group) -> Amounts:
    yield from ((name, group["rows"]) for name in _turn_figures(group))
    yield from ((name, group[f"sum_{name}"]) for name in MODEL_USE)


def _turn_figures(group: Group) -> Iterator[str]:
    yield "turns"
    if group["safety_source"] in JUDGED_SOURCES:
        yield from (f"level.{group['safety_level']}", f"category.{group['category']}")
    elif group["safety_source"]:
        yield from ("unjudged", f"unjudged.{group['safety_source']}")
    if group["shadow_outcome"]:
        yield "shadow"
    outcome = group["shadow_outcome"] or group["outcome"]
    yield f"outcome.{outcome}"
    if outcome == Outcome.HELD:
        yield f"hold.{group['hold_reason']}"
    if group["rewrite_count"]:
        yield "rewrite.worked" if group["fallback_reason"] in REWRITE_WORKED else "rewrite.failed"


def _read_decisions(group: Group) -> Amounts:
    yield from (("decided", group["rows"]), (f"decided.{group['bracket']}", group["rows"]))
    yield "seconds_waited", round(group["waited"])


TURNS = Source(
    rows=lambda: Turn.objects.filter(is_playground=False),
    columns=(
        "safety_level",
        "category",
        "safety_source",
        "outcome",
        "shadow_outcome",
        "hold_reason",
        "fallback_reason",
        "rewrite_count",
    ),
    sums={f"sum_{name}": Sum(name) for name in MODEL_USE},
    read=_read_turns,
)
# First drafts only: a fault that the rewrite repeats, and that is checked again before sending, is still one fault.
FAILURES = Source(
    rows=lambda: FailedCheck.objects.filter(purpose=QualityAudit.Purpose.DRAFT).exclude(
        audit__in=QualityAudit.objects.filter(conversation_key__in=playground_keys())
    ),
    columns=("check_id",),
    read=lambda group: iter([(f"failed.{group['check_id']}", group["rows"])]),
    agent_path="agent_key",
    message_path="message_key",
)
OVERRIDES = Source(
    rows=lambda: Draft.objects.filter(overridden=True),
    columns=("audit__failed_checks__check_id",),
    read=lambda group: iter([(f"overridden.{group['audit__failed_checks__check_id']}", group["rows"])]),
)
DECISIONS = Source(
    rows=lambda: decided(Draft.objects.all()),
    columns=("bracket",),
    sums={"waited": Sum(WAITED)},
    read=_read_decisions,
)
REFERRALS = Source(
    rows=lambda: Delivery.objects.filter(purpose=Delivery.Purpose.CRISIS).exclude(conversation__in=playground_keys()),
    columns=("status",),
    read=lambda group: iter([("crisis_referrals", group["rows"] * (group["status"] == Delivery.Status.DELIVERED))]),
    message_path="in_reply_to",
)
# A delivery's status changes in many places, and referrals are few, so those are always counted from their rows.
ROLLED_UP = (TURNS, FAILURES, OVERRIDES, DECISIONS)
SOURCES = (*ROLLED_UP, REFERRALS)
