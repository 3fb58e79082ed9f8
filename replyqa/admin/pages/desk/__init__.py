"""The reviewers' pages: the queue, one screen for each decision, and the lists of what was decided."""

from django.urls import path
from django.utils.translation import gettext_lazy as _

from replyqa.admin.navigation import Link
from replyqa.admin.pages.desk import alert, conversation, draft, follow_ups, history, queue

urlpatterns = [
    path("queue/", queue.show, name="desk_queue"),
    path("queue/next/", queue.start, name="desk_next"),
    path("queue/approve/", queue.approve_selected, name="desk_approve_selected"),
    path("drafts/", history.drafts, name="desk_drafts"),
    path("queue/draft/<int:pk>/", draft.show, name="desk_draft"),
    path("queue/draft/<int:pk>/check/", draft.check, name="desk_draft_check"),
    path("queue/draft/<int:pk>/decide/", draft.decide, name="desk_draft_decide"),
    path("alerts/", history.alerts, name="desk_alerts"),
    path("queue/alert/<int:pk>/", alert.show, name="desk_alert"),
    path("queue/alert/<int:pk>/decide/", alert.decide, name="desk_alert_decide"),
    path("conversation/<int:pk>/", conversation.show, name="desk_conversation"),
    path("conversation/<int:pk>/decide/", conversation.decide, name="desk_conversation_decide"),
    path("follow-ups/", follow_ups.show, name="desk_follow_ups"),
    path("follow-ups/<int:pk>/close/", follow_ups.close, name="desk_follow_up_close"),
]

NAVIGATION = [
    Link("review", 10, _("Queue"), "inbox", "desk_queue", badge=f"{queue.__name__}.badge"),
    Link("review", 20, _("Follow-ups"), "task_alt", "desk_follow_ups"),
    Link("review", 30, _("All drafts"), "edit_note", "desk_drafts"),
    Link("review", 40, _("All alerts"), "notifications", "desk_alerts"),
]
