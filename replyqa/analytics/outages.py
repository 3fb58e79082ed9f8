"""Which providers are down, told from the traces of recent turns, since each process keeps its own circuit breaker."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from replyqa.agents.models import Provider
from replyqa.pipeline.models import Turn

RECENT = timedelta(minutes=30)
TURNS_READ = 200
TURNS_FAILED = 3
# These say nothing of whether the provider works.
NO_NEWS = ("cancelled", "filtered")


@dataclass(frozen=True)
class Outage:
    provider: str
    error: str  # The kind of `ModelError` in the latest turn.
    turn_id: int
    last_failed_at: datetime


def outages_in(turns: QuerySet[Turn]) -> list[Outage]:
    """The operator's providers that answered no call in any of the last few turns that asked them."""
    recent = turns.filter(created_at__gt=timezone.now() - RECENT, model_calls__gt=0).order_by("-created_at")
    results: defaultdict[str, list[Outage | None]] = defaultdict(list)
    for pk, created_at, trace in recent.values_list("pk", "created_at", "trace")[:TURNS_READ]:
        errors = defaultdict(list)
        for call in (call for step in trace for call in step["calls"] if call["error"] not in NO_NEWS):
            errors[call["provider"]].append(call["error"])
        for provider, kinds in errors.items():
            results[provider].append(Outage(provider, kinds[-1], pk, created_at) if all(kinds) else None)
    down = [
        newest_first[0]
        for newest_first in results.values()
        if newest_first[0] and len(newest_first) >= TURNS_FAILED and all(newest_first[:TURNS_FAILED])
    ]
    contacts_own = Provider.objects.filter(is_contacts_own=True, name__in=[outage.provider for outage in down])
    hidden = set(contacts_own.values_list("name", flat=True))
    return [outage for outage in down if outage.provider not in hidden]
