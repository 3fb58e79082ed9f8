"""What a turn reads is bounded. Its time is measured by benchmarks/long_conversation.py."""

from django.db import connection
from django.db.models.signals import post_init
from django.test.utils import CaptureQueriesContext

from replyqa.conversations.models import Message
from replyqa.core.jobs import jobs_run_due
from replyqa.memory.models import Summary
from replyqa.pipeline.situation import history_before
from tests.memory.talking import noted, profile
from tests.support.history import messages_repeat

STORY = "We walked along the river and talked about the garden. " * 15
NEW = "Good evening"


def last_turn_cost(talk, turns):
    """The prompt, and the queries made and messages loaded by the turn and by remembering it."""
    ids = {"conversation": str(turns), "contact": str(turns)}
    found = [profile("budget", "$500"), noted("No pet names", kind="boundary")]
    first = talk.say(f"{STORY} I have $500. No pet names.", *found, reply="Noted.", **ids)
    *_, (_, last) = messages_repeat(first, turns - 1)
    Summary.objects.filter(pk=first.conversation_id).update(text=STORY, read_up_to=last.pk)
    loaded = []

    def count(**_):
        loaded.append(1)

    post_init.connect(count, sender=Message)  # Held weakly, so it ends with this call.
    with CaptureQueriesContext(connection) as queries:
        turn = talk.say(NEW, remember=False, **ids)
        assert turn.outcome == "sent"
        jobs_run_due("memory.extract")
    prompt = "".join(message["content"] for message in talk.model.calls("ReplyDraft")[-1]["messages"])
    return prompt, len(queries), len(loaded) + len(history_before(turn.message))


def test_a_turn_costs_the_same_and_fits_its_budget_at_10_turns_and_at_10_000(talk):
    talk.agent.context_budget = 6000
    talk.agent.save()
    prompts, queries, loaded = zip(*(last_turn_cost(talk, turns) for turns in (10, 50, 10_000)), strict=True)
    for prompt in prompts:
        assert 5000 < len(prompt) - len(NEW) <= 6000
        assert '{"budget": "$500"}' in prompt
        assert 'always to be kept: "No pet names"' in prompt
    assert queries[0] == queries[1] == queries[2]
    assert loaded[0] < loaded[1] == loaded[2]
