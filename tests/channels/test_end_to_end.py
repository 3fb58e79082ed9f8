"""Over real HTTP, with workers running beside the callbacks."""

import threading

import pytest

from replyqa.delivery.models import Delivery
from replyqa.pipeline.models import Turn
from tests.support.connecting import make_channel
from tests.support.factories import GOOD, QUESTION, drafted
from tests.support.model_server import Block
from tests.support.serving import eventually


@pytest.mark.parametrize("kind", ["wecom_kf", "chatwoot"])
def test_callbacks_are_answered_while_the_model_works_and_a_burst_gets_one_reply(
    served, agent, model, wecom, chatwoot, workers, kind
):
    service = chatwoot if kind == "chatwoot" else wecom
    del service.call_back
    make_channel(agent, kind, service, served=served)
    model.answer("ReplyDraft", Block(written := threading.Event(), drafted()))
    try:
        assert service.customer_writes("Hello").status_code == 200
        model.wait_for("ReplyDraft")
        assert [service.customer_writes(text).status_code for text in ("One question", QUESTION)] == [200, 200]
        eventually(lambda: Turn.objects.count() == 3)
    finally:
        written.set()
    eventually(lambda: Turn.objects.filter(state=Turn.State.DONE).count() == 3)
    eventually(lambda: Delivery.objects.get().status == Delivery.Status.DELIVERED)
    assert (chatwoot.chats[12].public if service is chatwoot else wecom.received()) == [GOOD]
