"""The admin's home page."""

from datetime import timedelta
from typing import Any

import django_filters as filters
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from replyqa.admin import filtering
from replyqa.admin.access import ADMINISTRATORS, EVERYONE, agent_ids, has_role, scoped, user_of
from replyqa.admin.base import render_page
from replyqa.admin.pages.analysis.charts import Figure
from replyqa.admin.pages.analysis.conversations import HIGH_RISK
from replyqa.admin.pages.analysis.figures import Board, charts, headlines
from replyqa.admin.pages.analysis.listing import styled
from replyqa.admin.pages.analysis.period import Period
from replyqa.analytics.outages import outages_in
from replyqa.analytics.scans import with_owner
from replyqa.analytics.selectors import figures_of
from replyqa.pipeline.models import Turn

DEFAULT_DAYS = 30
PRESETS = {1: _("Today"), 7: _("7 days"), 30: _("30 days"), 90: _("90 days")}
FAULTS = {
    "auth": _("It refuses the key."),
    "rate_limit": _("It is over its rate limit or quota."),
    "timeout": _("It does not answer in time."),
    "unavailable": _("It can't be reached, or reports an error of its own."),
    "bad_request": _("It refuses the request."),
    "bad_output": _("Its answers can't be used."),
    "blocked": _("Its address is not allowed."),
}


class Choice(filters.FilterSet):
    agent = filtering.agent(empty_label=_("All agents"))
    since = filtering.day(_("From"))
    until = filtering.day(_("To"))


def show(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {"title": _("Dashboard")}
    # Everybody lands here after signing in. Without a role there is only the banner that says so.
    if has_role(request, EVERYONE):
        turns = scoped(request, with_owner(Turn.objects.filter(is_playground=False), "agent"), "owner")
        context["outages"] = [(outage, FAULTS.get(outage.error, "")) for outage in outages_in(turns)]
        context["sets_up"] = has_role(request, ADMINISTRATORS)
        context |= _chosen(request)
    return render_page(request, "analysis/dashboard.html", context)


def _chosen(request: HttpRequest) -> dict[str, Any]:
    form = styled(Choice(request.GET, Turn.objects.none(), request=request).form)
    if not form.is_valid():
        return {"form": form}
    today, chosen = timezone.localdate(), form.cleaned_data
    until = chosen["until"] or max(today, chosen["since"] or today)
    since = chosen["since"] or until - timedelta(DEFAULT_DAYS - 1)
    period = Period(min(since, until), max(since, until))
    agent = {"agent": chosen["agent"].pk} if chosen["agent"] else {}
    form.data = {**agent, **period.query}  # So that the form shows the days that were left to their defaults.
    agent_keys = list(agent.values()) or (None if user_of(request).is_superuser else agent_ids(request))
    board = Board(figures_of(agent_keys, [column.span for column in period.columns()]), period, agent)
    presets = {label: Period(today - timedelta(days - 1), today) for days, label in PRESETS.items()}
    high_risk = HIGH_RISK.filtered(request, {**agent, **period.query}).qs.count()
    return {
        "form": form,
        "presets": [(label, f"?{urlencode({**agent, **one.query})}", one == period) for label, one in presets.items()],
        "erased_turns": board.figures.total["erased_turns"],
        "high_risk": Figure("", high_risk, board.url("high_risk_conversations")),
        **headlines(board),
        **charts(board),
    }
