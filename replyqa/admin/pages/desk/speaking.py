"""What a person can do in a conversation, from its own screen or an alert's."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import user_of
from replyqa.admin.pages.desk.inputs import IdField, posted
from replyqa.conversations.models import Conversation
from replyqa.conversations.services import conversation_end_support, note_add, text_required
from replyqa.review.takeover import conversation_hand_back, conversation_take_over, manual_send

# Each decision, and the box that it uses up.
DECISIONS = {"send": "text", "note": "note", "take_over": None, "hand_back": None, "end_support": None}


class SpeakingForm(forms.Form):
    decision = forms.ChoiceField(choices=[(name, name) for name in DECISIONS])
    text = forms.CharField(label=_("Message"), required=False)
    note = forms.CharField(label=_("Note"), required=False)
    request_key = forms.CharField(required=False, max_length=64)
    last_seen = IdField(required=False)


def speak(request: HttpRequest, conversation: Conversation) -> dict[str, Any]:
    """Carry out the posted decision, or raise ServiceError. Returns what was typed in the other boxes, to keep."""
    form, actor = posted(request, SpeakingForm), user_of(request).actor
    match form["decision"]:
        case "send":
            seen = {"request_key": form["request_key"], "last_seen": form["last_seen"]}
            manual_send(conversation_id=conversation.pk, text=form["text"], actor=actor, **seen)
            done = gettext("Your message is on its way.")
        case "note":
            note_add(conversation=conversation, text=text_required(form["note"], field="note"), actor=actor)
            done = gettext("Added the note.")
        case "take_over":
            conversation_take_over(conversation_id=conversation.pk, actor=actor)
            done = gettext("You have the conversation. The agent drafts nothing until you hand it back.")
        case "hand_back":
            conversation_hand_back(conversation_id=conversation.pk, actor=actor)
            done = gettext("The agent answers again from the next message.")
        case _:
            conversation_end_support(conversation=conversation, actor=actor)
            done = gettext("Ended the support period.")
    messages.success(request, done)
    boxes = {"text", "note", "closing_note"} - {DECISIONS[form["decision"]]}
    return {name: request.POST[name] for name in boxes if request.POST.get(name)}
