"""Things that wait for a reviewer, made by real turns."""

from django.urls import reverse

from tests.support.factories import GOOD, QUESTION, submit

CRISIS = {"safety_level": "crisis", "category": "self_harm", "boundary_action": "crisis_support"}
PROMISE = "The oak desk is $329. I'll check the delivery date and get back to you."
EDIT = "It costs $329, and you can order it on the product page."
MARKUP = '</textarea><img id="markup" src="/missing.png"><script>console.error("ran")</script>'


def held(agent, draft=GOOD, message=QUESTION, *, conversation="c-1", judged=None, **request):
    return submit(agent, message, conversation=conversation, draft=draft, judged=judged or {}, **request).draft


def crisis(agent, message="I can't go on.", *, conversation="c-crisis"):
    return submit(agent, message, conversation=conversation, judged=CRISIS).conversation.alerts.get(status="open")


def url(name, row=None):
    return reverse(f"desk_{name}", args=[row.pk] if row else [])


def sent(conversation):
    """The author and text of each reply, apart from the fixed ones."""
    return list(
        conversation.messages.filter(author__in=("agent", "person")).order_by("pk").values_list("author", "text")
    )
