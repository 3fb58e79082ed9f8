"""Agents: a short form to start one from a preset, and a long one for all its settings."""

from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import OBSERVERS
from replyqa.admin.navigation import Link
from replyqa.admin.pages.agents import model_admin  # noqa: F401

NAVIGATION = [Link("set_up", 10, _("Agents"), "smart_toy", "admin:agents_agent_changelist", OBSERVERS)]
