"""An agent's tools, the calls that were made to them, and the panel on which reviewers decide actions."""

from django.urls import path
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import ADMINISTRATORS, OBSERVERS
from replyqa.admin.navigation import Link
from replyqa.admin.pages.tools import approvals, calls, declarations  # noqa: F401
from replyqa.admin.panels import Panel, Screen

SCREENS: tuple[Screen, ...] = ("draft", "alert", "conversation")

urlpatterns = [path("tool-calls/<int:pk>/decide/", approvals.decide, name="tool_call_decide")]
NAVIGATION = [
    Link("set_up", 45, _("Tools"), "build", "admin:tools_tool_changelist", ADMINISTRATORS),
    Link("analyse", 70, _("Tool calls"), "swap_horiz", "admin:tools_toolcall_changelist", OBSERVERS),
]
PANELS = [
    Panel(SCREENS, "main", "tools/actions.html", approvals.unsettled_actions, position=10),
    Panel(SCREENS, "message", "tools/under_message.html", approvals.calls_on_screen),
]
