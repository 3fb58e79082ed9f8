"""The analysts' pages: the dashboard, the lists behind its figures, a turn's trace, and precedents."""

from django.contrib import admin
from django.urls import path
from django.utils.translation import gettext_lazy as _

from replyqa.admin.navigation import Link
from replyqa.admin.pages.analysis import dashboard, trace, verdict
from replyqa.admin.pages.analysis.assessments import ASSESSMENTS, PRECEDENTS
from replyqa.admin.pages.analysis.audits import AUDITS
from replyqa.admin.pages.analysis.conversations import CONVERSATIONS, HIGH_RISK
from replyqa.admin.pages.analysis.turns import TURNS
from replyqa.admin.panels import Panel

urlpatterns = [
    path("", admin.site.admin_view(dashboard.show), name="dashboard"),
    path("high-risk/", HIGH_RISK.as_view(), name=HIGH_RISK.name),
    path("all-conversations/", CONVERSATIONS.as_view(), name=CONVERSATIONS.name),
    path("turns/", TURNS.as_view(), name=TURNS.name),
    path("turns/<int:pk>/", trace.show, name="turn_trace"),
    path("assessments/", ASSESSMENTS.as_view(), name=ASSESSMENTS.name),
    path("assessments/<int:pk>/", verdict.show, name="assessment"),
    path("assessments/<int:pk>/correct/", verdict.correct, name="assessment_correct"),
    path("precedents/", PRECEDENTS.as_view(), name=PRECEDENTS.name),
    path("quality-audits/", AUDITS.as_view(), name=AUDITS.name),
]

NAVIGATION = [
    Link("analyse", 10, _("Dashboard"), "monitoring", "dashboard"),
    Link("analyse", 20, _("High risk"), "warning", HIGH_RISK.name),
    Link("analyse", 30, _("Conversations"), "forum", CONVERSATIONS.name),
    Link("analyse", 40, _("Turns"), "sync_alt", TURNS.name),
    Link("analyse", 50, _("Safety assessments"), "health_and_safety", ASSESSMENTS.name),
    Link("analyse", 60, _("Precedents"), "gavel", PRECEDENTS.name),
    Link("analyse", 70, _("Quality audits"), "fact_check", AUDITS.name),
]

PANELS = [Panel(("draft", "alert", "conversation"), "verdict", "analysis/parts/panel.html", verdict.panel, position=10)]
