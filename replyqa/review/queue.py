"""Waiting drafts and open alerts as one queue, and who has which.

A claim only keeps colleagues out of each other's way. What stops two decisions on one item is in `decisions`.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Value
from django.utils import timezone

from replyqa.agents.models import User
from replyqa.conversations.models import Alert, Message, Priority
from replyqa.core.errors import ServiceError
from replyqa.review.decisions import draft_approve
from replyqa.review.models import Draft, HoldReason

Item = Draft | Alert
Key = tuple[str, int]  # "draft" or "alert", and the row's id.

CLAIM_LASTS = timedelta(minutes=2)
LISTED_WITH = ("agent", "conversation__contact", "message__assessment", "claimed_by")
WAITING: dict[type[Item], str] = {Draft: Draft.Status.PENDING, Alert: Alert.Status.OPEN}


def key_of(item: Item) -> Key:
    return "draft" if isinstance(item, Draft) else "alert", item.pk


@dataclass(frozen=True)
class Queue:
    """Crises first, then by priority, and within one the longest wait first. It can be counted and sliced."""

    drafts: QuerySet[Draft]
    alerts: QuerySet[Alert]

    @classmethod
    def of(cls, drafts: QuerySet[Draft], alerts: QuerySet[Alert]) -> "Queue":
        """Those of these rows that wait for a person."""
        return cls(drafts.filter(status=WAITING[Draft]), alerts.filter(status=WAITING[Alert]))

    def filter(self, *conditions: Q, **lookups: Any) -> "Queue":
        return Queue(self.drafts.filter(*conditions, **lookups), self.alerts.filter(*conditions, **lookups))

    def narrowed(
        self, *, agent: int | None = None, priority: int | None = None, reason: str = "", overdue: bool = False
    ) -> "Queue":
        """`reason` is a draft's hold reason, or "draft" or "alert" for all of that kind."""
        lookups = {"agent": agent, "priority": priority, "due_at__lt": timezone.now() if overdue else None}
        queue = self.filter(**{name: value for name, value in lookups.items() if value is not None})
        if reason == "alert":
            return Queue(queue.drafts.none(), queue.alerts)
        if reason:
            drafts = queue.drafts if reason == "draft" else queue.drafts.filter(hold_reason=reason)
            return Queue(drafts, queue.alerts.none())
        return queue

    def counts(self) -> dict[str, int]:
        """How many there are: `waiting`, `overdue`, and of each priority by its name."""
        figures = {
            "waiting": Count("pk"),
            "overdue": Count("pk", filter=Q(due_at__lt=timezone.now())),
            **{priority.name.lower(): Count("pk", filter=Q(priority=priority)) for priority in Priority},
        }
        drafts, alerts = self.drafts.aggregate(**figures), self.alerts.aggregate(**figures)
        return {name: drafts[name] + alerts[name] for name in figures}

    def count(self) -> int:
        return self.drafts.count() + self.alerts.count()

    def __getitem__(self, window: slice) -> list[Item]:
        # The order is found on the indexes alone; only the rows in the window are read whole.
        columns = ("priority", "waiting_since", "table", "id")
        drafts = self.drafts.annotate(table=Value("draft")).values_list(*columns)
        alerts = self.alerts.annotate(table=Value("alert")).values_list(*columns)
        keys = [(table, pk) for *_, table, pk in drafts.union(alerts, all=True).order_by(*columns)[window]]
        tables: dict[str, QuerySet[Any]] = {
            "draft": with_bulk_mark(Draft.objects.select_related(*LISTED_WITH, "audit").defer("case", "audit__case")),
            "alert": Alert.objects.select_related(*LISTED_WITH),
        }
        rows = {name: table.in_bulk([pk for of, pk in keys if of == name]) for name, table in tables.items()}
        return [rows[name][pk] for name, pk in keys if pk in rows[name]]


def queue_next(*, queue: Queue, user: User, skipped: Collection[Key] = ()) -> Item | None:
    """Claim the first item that nobody else has. Of two people who ask at once, each gets a different one."""
    remaining = Queue(
        queue.drafts.filter(regenerating=False).exclude(pk__in=[pk for kind, pk in skipped if kind == "draft"]),
        queue.alerts.exclude(pk__in=[pk for kind, pk in skipped if kind == "alert"]),
    )
    while candidates := remaining.filter(_free_for(user))[:5]:
        for item in candidates:
            if item_claim(item=item, user=user):
                return item
    claims_release(user=user)
    return None


def item_claim(*, item: Item, user: User, take_over: bool = False) -> bool:
    """Claim the item, or renew the claim, unless it was decided or somebody else has it. A person has one at a time."""
    rows = type(item).objects.filter(pk=item.pk, status=WAITING[type(item)])
    until = timezone.now() + CLAIM_LASTS
    if not (rows if take_over else rows.filter(_free_for(user))).update(claimed_by=user, claimed_until=until):
        return False
    item.claimed_by, item.claimed_until = user, until
    claims_release(user=user, keep=item)
    return True


def claims_release(*, user: User, keep: Item | None = None) -> None:
    for model in WAITING:
        claimed = model.objects.filter(claimed_by=user)
        (claimed.exclude(pk=keep.pk) if isinstance(keep, model) else claimed).update(
            claimed_by=None, claimed_until=None
        )


def _free_for(user: User) -> Q:
    return Q(claimed_by=None) | Q(claimed_by=user) | Q(claimed_until__lte=timezone.now())


def with_bulk_mark(drafts: QuerySet[Draft]) -> QuerySet[Draft]:
    """Adds `bulk_approvable`: it passed, nothing calls for a person, and the customer has said no more."""
    newer = Message.objects.filter(
        conversation=OuterRef("conversation"), author=Message.Author.CUSTOMER, pk__gt=OuterRef("message")
    )
    routine = Q(
        audit__passed=True,
        priority=Priority.ROUTINE,
        hold_reason__in=(HoldReason.REVIEW_MODE, HoldReason.LOW_CONFIDENCE),
        requires_human=False,
        regenerating=False,
    )
    return drafts.annotate(bulk_approvable=routine & ~Q(text="") & ~Exists(newer))


def drafts_approve_passing(*, queue: Queue, revisions: Mapping[int, int], user: User) -> int:
    """Approve the drafts named, each at the revision seen, and return how many went. The others stay as they are."""
    chosen = with_bulk_mark(queue.drafts.filter(_free_for(user), pk__in=revisions))
    approved = 0
    for pk, message_id in list(chosen.filter(Q(bulk_approvable=True)).order_by("pk").values_list("pk", "message")):
        try:
            draft_approve(draft_id=pk, revision=revisions[pk], actor=user.actor, last_seen=message_id)
        except ServiceError:
            continue
        approved += 1
    return approved
