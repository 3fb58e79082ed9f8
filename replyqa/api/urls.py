from django.urls import include, path, re_path, register_converter
from django.urls.converters import StringConverter
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation

from replyqa.api import fallbacks
from replyqa.api.openai import views as openai
from replyqa.api.v1 import (
    alerts,
    apps,
    audits,
    checks,
    conversations,
    drafts,
    memories,
    outbox,
    privacy,
    tool_calls,
    turns,
)


class ExternalIdConverter(StringConverter):
    regex = r"[^/\x00]+"  # Channels make ids that bots could not.


register_converter(ExternalIdConverter, "external_id")

v1 = [
    path("turns/", turns.Turns.as_view()),
    path("turns/<uuid:id>/", turns.OneTurn.as_view()),
    path("checks/", checks.Checks.as_view()),
    path("outbox/", outbox.Outbox.as_view()),
    path("outbox/<uuid:id>/ack/", outbox.Acknowledge.as_view()),
    path("drafts/", drafts.Drafts.as_view()),
    path("drafts/<uuid:id>/", drafts.OneDraft.as_view()),
    path("drafts/<uuid:id>/approve/", drafts.Approve.as_view()),
    path("drafts/<uuid:id>/reject/", drafts.Reject.as_view()),
    path("drafts/<uuid:id>/regenerate/", drafts.Regenerate.as_view()),
    path("tool-calls/", tool_calls.ToolCalls.as_view()),
    path("tool-calls/<uuid:id>/", tool_calls.OneToolCall.as_view()),
    path("tool-calls/<uuid:id>/approve/", tool_calls.Approve.as_view()),
    path("tool-calls/<uuid:id>/refuse/", tool_calls.Refuse.as_view()),
    path("tool-calls/<uuid:id>/settle/", tool_calls.Settle.as_view()),
    path("agents/<external_id:slug>/", apps.OneAgent.as_view()),
    path("contacts/<external_id:id>/provider/", apps.ContactProvider.as_view()),
    path("contacts/<external_id:id>/", privacy.OneContact.as_view()),
    path("contacts/<external_id:id>/export/", privacy.ContactExport.as_view()),
    path("counts/", privacy.Counts.as_view()),
    path("alerts/", alerts.Alerts.as_view()),
    path("alerts/<int:id>/close/", alerts.Close.as_view()),
    path("conversations/", conversations.Conversations.as_view()),
    path("conversations/<external_id:id>/", conversations.OneConversation.as_view()),
    path("conversations/<external_id:id>/send/", conversations.Send.as_view()),
    path("conversations/<external_id:id>/take-over/", conversations.TakeOver.as_view()),
    path("conversations/<external_id:id>/hand-back/", conversations.HandBack.as_view()),
    path("messages/", conversations.Messages.as_view()),
    path("audits/", audits.Audits.as_view()),
    path("memories/", memories.Memories.as_view()),
    path("memories/<int:id>/", memories.OneMemory.as_view()),
]

urlpatterns = [
    path("api/v1/", include(v1)),
    path("v1/chat/completions", openai.ChatCompletions.as_view()),
    path("v1/models", openai.Models.as_view()),
    path("api/schema/", SpectacularAPIView.as_view(content_negotiation_class=DefaultContentNegotiation), name="schema"),
    path("api/docs/", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api_docs"),
    re_path(r"^(?:api|v1)/", fallbacks.no_route),
]
