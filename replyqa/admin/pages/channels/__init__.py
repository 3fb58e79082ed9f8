"""Channels, alert destinations and the outbox."""

from typing import Final

from django.urls import path
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import ADMINISTRATORS, DECIDERS
from replyqa.admin.navigation import Link
from replyqa.admin.pages.channels import channels, destinations, outbox, reviewing
from replyqa.admin.panels import Panel

urlpatterns = [
    path("channels/", channels.listing, name="channel_list"),
    path("channels/add/<slug:kind>/", channels.add, name="channel_add"),
    path("channels/api/<int:pk>/", channels.api, name="channel_api"),
    path("channels/<int:pk>/", channels.edit, name="channel_edit"),
    path("channels/<int:pk>/test/", channels.test, name="channel_test"),
    path("channels/<int:pk>/delete/", channels.delete, name="channel_delete"),
    path("channels/<int:pk>/allow/<int:contact>/", channels.allow, name="channel_allow"),
    path("destinations/", destinations.listing, name="destination_list"),
    path("destinations/add/<slug:kind>/", destinations.add, name="destination_add"),
    path("destinations/<int:pk>/", destinations.edit, name="destination_edit"),
    path("destinations/<int:pk>/test/", destinations.test, name="destination_test"),
    path("destinations/<int:pk>/delete/", destinations.delete, name="destination_delete"),
    path("outbox/<int:pk>/decide/", outbox.decide_delivery, name="delivery_decide"),
    path("notifications/<int:pk>/decide/", outbox.decide_notice, name="notice_decide"),
    path("conversation/<int:pk>/transfer/", reviewing.transfer, name="conversation_transfer"),
    path("attachments/<int:pk>/", reviewing.attachment, name="attachment"),
]

NAVIGATION = [
    Link(
        "review", 60, _("Outbox"), "outbox", "admin:delivery_delivery_changelist", DECIDERS, f"{__name__}.outbox.stuck"
    ),
    Link("set_up", 60, _("Channels"), "hub", "channel_list", ADMINISTRATORS, f"{__name__}.channels.troubled"),
    Link(
        "set_up",
        61,
        _("Alert destinations"),
        "notifications",
        "destination_list",
        ADMINISTRATORS,
        f"{__name__}.destinations.stuck",
    ),
]

SCREENS: Final = ("draft", "alert", "conversation")
PANELS = [
    Panel(SCREENS, "main", "channels/limits_panel.html", reviewing.limits_context, DECIDERS),
    Panel(SCREENS, "message", "channels/attachment_panel.html", reviewing.attachments_context, DECIDERS),
]
