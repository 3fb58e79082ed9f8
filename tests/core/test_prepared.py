"""The short cuts past Django's query builder give what it gives."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from django.db import connections
from django.db.models import F, Model, Q

from replyqa.conversations.models import Contact, Message
from replyqa.core.prepared import only, prepared
from replyqa.pipeline.models import Turn
from tests.support.factories import BAD, GOOD, make_agent, submit

pytestmark = pytest.mark.django_db
AWKWARD = "50% off %s 'x' \"y\" 你好"


def turns_of(agent_id, text):
    return Turn.objects.filter(agent=agent_id, message__text=text).select_related("message", "draft", "delivery")


def texts_of(agent_id, text):
    return turns_of(agent_id, text).values_list("uid", "request", "created_at", "requires_human")


def ids_of(agent_id, text):
    return turns_of(agent_id, text).values_list("uid", flat=True)


def annotated(agent_id, text):
    return turns_of(agent_id, text).annotate(written_at=F("message__created_at"))


def with_constants(agent_id, text):
    either = Q(message__text=AWKWARD) | Q(message__text__startswith="H")
    return turns_of(agent_id, text).filter(either, created_at__gt=datetime(2020, 1, 1, tzinfo=UTC), rewrite_count__lt=9)


def contents(row):
    if not isinstance(row, Model):
        return row
    related = {name: contents(one) for name, one in row._state.fields_cache.items() if isinstance(row, Turn)}
    return {name: value for name, value in vars(row).items() if name != "_state"} | related


@pytest.mark.parametrize("build", [turns_of, texts_of, ids_of, annotated, with_constants])
def test_each_call_gets_the_rows_for_its_own_values(build):
    agents = [make_agent(mode="autopilot"), make_agent("other")]
    submit(agents[0], AWKWARD, draft=BAD), submit(agents[0], "Hi", draft=GOOD), submit(agents[1], AWKWARD, draft=GOOD)
    quick, asked = prepared(build), [(agent.pk, text) for agent in agents for text in (AWKWARD, "Hi")]
    found = [list(map(contents, quick(*values))) for values in asked]
    assert found == [list(map(contents, build(*values))) for values in asked]
    assert list(map(len, found)) == [1, 1, 1, 0]


def test_threads_share_a_statement(transactional_db):
    agent, quick = make_agent(), prepared(turns_of)
    texts = [submit(agent, f"Message {number}", draft=GOOD).message.text for number in range(4)]

    def read(text):
        found = {quick(agent.pk, text)[0].message.text for _ in range(50)}
        connections.close_all()
        return found

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, texts)) == [{text} for text in texts]


def test_a_query_that_works_on_its_argument_is_refused():
    with pytest.raises(TypeError, match="does not pass each"):
        prepared(lambda text: Message.objects.filter(text__contains=text))("a")


def test_a_missing_row_raises_as_get_does():
    with pytest.raises(Turn.DoesNotExist):
        only(prepared(turns_of)(1, "nothing"), Turn)


def test_what_is_saved_is_read_back():
    turn = submit(make_agent(), AWKWARD, draft=GOOD, evidence=[{"kind": "tool", "content": AWKWARD}])
    turn.request, turn.confidence, turn.draft = {"a": [AWKWARD, None]}, None, None
    turn.save()
    assert contents(Turn.objects.get()).items() <= contents(turn).items()
    turn.rewrite_count, turn.confidence = F("rewrite_count") + 2, 1
    turn.save(update_fields=["rewrite_count"])
    assert list(Turn.objects.values_list("rewrite_count", "confidence", "message__text")) == [(2, None, AWKWARD)]


def test_a_row_is_added_as_django_would_add_it():
    message = submit(make_agent(), draft=GOOD).message
    values = {"conversation": message.conversation, "text": AWKWARD, "created_at": message.created_at}
    quick, usual = Message(**values), Message(**values)
    quick.save(), Model.save(usual)
    assert vars(quick._state) == vars(usual._state)
    stored = [contents(Message.objects.get(pk=one.pk)) | {"id": 0} for one in (quick, usual)]
    assert stored[0] == stored[1]
    with pytest.raises(ValueError, match="unsaved related object"):
        Message(**values, sender=Contact()).save()


def test_saving_some_fields_of_a_deleted_row_does_not_bring_it_back():
    message = submit(make_agent(), draft=GOOD).message
    Message.objects.all().delete()
    with pytest.raises(Exception, match="did not affect any rows"):
        message.save(update_fields=["text"])
