"""The banners at the head of every page: what is set up so that customers or reviewers would be let down."""

from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from replyqa.admin.access import ADMINISTRATORS, EVERYONE, OBSERVERS, agent_ids, has_role, scoped, user_of
from replyqa.agents.models import Agent, ApiKey
from replyqa.agents.selectors import default_endpoint
from replyqa.delivery.models import Channel

COLLECTED_WITHIN = timedelta(days=1)
NAMES_SHOWN = 3


@dataclass(frozen=True)
class Notice:
    text: str
    url: str = ""
    remedy: str = ""


def context(request: HttpRequest) -> dict[str, Any]:
    """What the frame of every page needs. Templates call these, so a page without the frame costs no query."""
    return {"notices": partial(notices, request), "may_see_events": partial(has_role, request, OBSERVERS)}


def notices(request: HttpRequest) -> list[Notice]:
    if not has_role(request, EVERYONE):
        return [Notice(_("You have no role yet. Ask an administrator for one."))]
    if not user_of(request).is_superuser and not agent_ids(request):
        return [Notice(_("No agent is assigned to you yet, so every list is empty. Ask an administrator."))]
    agents, sets_up, found = scoped(request, Agent.objects.all(), "pk"), has_role(request, ADMINISTRATORS), []
    if names := _names(agents_unjudged(agents)):
        text = _("Safety analysis is off for %s: with no provider, no model judges what customers write.") % names
        remedy = (reverse("admin:agents_provider_changelist"), _("Set up a provider")) if sets_up else ()
        found.append(Notice(text, *remedy))
    if names := _names(agents_uncollected(agents)):
        text = _(
            "Nothing collects held replies for %s, so an approved one would not reach the customer. "
            "Have the bot read GET /api/v1/outbox/, or add a channel."
        )
        found.append(Notice(text % names))
    return found


def agents_unjudged(agents: QuerySet[Agent]) -> QuerySet[Agent]:
    return agents.none() if default_endpoint() else agents.filter(provider=None, voters=None)


def agents_uncollected(agents: QuerySet[Agent]) -> QuerySet[Agent]:
    """Agents that a bot can call and that queue replies, with no channel to push them and no bot reading the outbox."""
    own = Q(agent=OuterRef("pk"), role__in=[ApiKey.Role.BOT, ApiKey.Role.APP])
    keys = ApiKey.objects.filter(own | Q(agent=OuterRef("parent"), role=ApiKey.Role.APP), revoked_at=None)
    return agents.exclude(mode=Agent.Mode.SHADOW).filter(
        Exists(keys),
        ~Exists(keys.filter(collected_at__gt=timezone.now() - COLLECTED_WITHIN)),
        ~Exists(Channel.objects.filter(agent=OuterRef("pk")).exclude(kind=Channel.API)),
        on_hold=Agent.OnHold.QUEUE,
    )


def _names(agents: QuerySet[Agent]) -> str:
    names = list(agents.order_by("pk").values_list("name", flat=True)[: NAMES_SHOWN + 1])
    shown = _(", ").join(names[:NAMES_SHOWN])
    return _("%s and others") % shown if len(names) > NAMES_SHOWN else shown
