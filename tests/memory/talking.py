"""Whole turns through the scripted model, each followed by its background work."""

import json
from itertools import count

from replyqa.core.jobs import jobs_run_due
from replyqa.memory.models import Memory
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.intake import Incoming, turn_submit
from tests.support.factories import drafted
from tests.support.model_server import verdict

TITLE = "MemoryExtraction"
NONE = {"memory_policy": "none", "allow_memory_extraction": False}
BOUNDARY_ONLY = {"memory_policy": "boundary_only", "allow_memory_extraction": False}
CRISIS = {"safety_level": "crisis", "category": "self_harm"}


def noted(text, quote=None, *, kind="fact", field="", replaces=()):
    return {"kind": kind, "field": field, "text": text, "quote": quote or text, "replaces": list(replaces)}


def profile(field, value, quote=None):
    return noted(value, quote, kind="profile", field=field)


def document(body):
    return json.loads(body["messages"][-1]["content"])


def keep_everything(body):
    """The worst extractor: whatever it is shown goes into every kind of record."""
    shown = document(body)
    texts = [message["text"] for message in shown["messages"] if "text" in message]
    return {
        "memories": [one for text in texts for one in (noted(text), profile("last_said", text))],
        "openItems": [{"kind": "risk", "text": text, "quote": text} for text in texts],
        "summary": " ".join([shown.get("summary", ""), *texts]),
    }


def remembered():
    return list(Memory.objects.order_by("pk").values_list("text", flat=True))


class Talk:
    def __init__(self, agent, model):
        self.agent, self.model, self._numbers = agent, model, count(0x4E00, 20)

    def say(self, message, *memories, reply=None, judged=None, answer=None, remember=True, **incoming):
        """`memories`, or a whole `answer`, are what the extractor finds in it."""
        first = next(self._numbers)
        self.model.answer("SafetyVerdict", verdict(**judged or {}))
        self.model.answer("ReplyDraft", drafted(reply or "".join(map(chr, range(first, first + 20)))))
        self.model.answer(TITLE, answer or {"memories": list(memories)})
        incoming = {"agent": self.agent, "conversation": "c-1", "contact": "ann"} | incoming
        turn = turn_submit(Incoming(message=message, **incoming), caller=Caller())
        if remember:
            jobs_run_due()
        return turn

    @property
    def prompt(self):
        return self.model.prompts("ReplyDraft")[-1]

    @property
    def shown(self):
        """Everything that the extractor has been sent."""
        return "\n".join(self.model.prompts(TITLE))
