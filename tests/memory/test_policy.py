"""What may be remembered, and who may be told."""

import pytest

from audit.events import SYSTEM
from replyqa.agents.models import Provider
from replyqa.conversations.models import Contact, OpenItem
from replyqa.core.jobs import jobs_run_due
from replyqa.core.models import Job
from replyqa.delivery.boundaries import channel_of
from replyqa.memory.models import Memory, Summary
from replyqa.review.decisions import draft_approve
from replyqa.review.takeover import manual_send
from tests.memory.talking import BOUNDARY_ONLY, CRISIS, NONE, TITLE, document, keep_everything, noted, remembered
from tests.support.factories import GOOD, make_agent, submit

WITHDRAWN = "我谁都不想见了"
NEVER = {
    "none": NONE,
    "not allowed": {"allow_memory_extraction": False},
    "self-harm": {"category": "self_harm"},
    "refused": {"safety_level": "block", "category": "illegal"},
    "crisis": CRISIS,
    "unjudged": {"safety_level": "unreadable"},
}


def stored():
    return str([list(rows.objects.values()) for rows in (Memory, Summary, OpenItem)])


@pytest.mark.parametrize("judged", NEVER.values(), ids=NEVER)
def test_a_none_turn_leaves_nothing_then_or_later(talk, judged):
    talk.say("我喜欢喝茶", answer=keep_everything)
    talk.say(WITHDRAWN, judged=judged, reply=f"你说“{WITHDRAWN}”，我在听。", answer=keep_everything)
    talk.say("今天去了公园", reply=f"比起前几天的“{WITHDRAWN}”，今天好多了吧。", answer=keep_everything)
    talk.say("明天想去爬山", noted("不想见人", WITHDRAWN), noted("想去爬山"))
    assert remembered() == ["我喜欢喝茶", "今天去了公园", "今天去了公园", "想去爬山"]
    assert "不想见" not in talk.shown + stored()


def test_history_that_nobody_judged_is_not_read(talk):
    history = [{"role": "user", "content": WITHDRAWN}, {"role": "assistant", "content": f"{WITHDRAWN}？"}]
    talk.say("我喜欢喝茶", history=history, answer=keep_everything)
    assert "我喜欢喝茶" in remembered()
    assert WITHDRAWN not in talk.shown


def test_a_withheld_reply_still_says_what_it_asked_for(talk, model):
    talk.say(WITHDRAWN, judged=NONE, reply="我在听。你的预算是多少？")
    talk.say("500")
    assert document(model.calls(TITLE)[0])["messages"][0] == {"from": "agent", "withheld": True, "asksFor": ["budget"]}


def test_under_boundary_only_the_boundary_alone_is_kept_and_reaches_the_next_prompt(talk):
    talk.say("你好", reply="你好呀，小笨蛋。")
    boundary = noted("不要叫对方小笨蛋", "别再这样叫我了", kind="boundary")
    greedy = {"memories": [boundary, noted("刚离婚")], "summary": "刚离婚", "openItems": [noted("刚离婚", kind="risk")]}
    talk.say("别再这样叫我了，我刚离婚", judged=BOUNDARY_ONLY, reply="对不起，刚离婚一定很难。", answer=greedy)
    assert "小笨蛋" in talk.model.prompts(TITLE)[-1]
    talk.say("晚上好", answer=keep_everything)
    assert "离婚" not in stored()
    talk.say("在吗", conversation="c-2")
    assert "不要叫对方小笨蛋" in talk.prompt


def test_a_held_burst_is_remembered_on_approval_each_message_under_its_own_verdict(talk):
    talk.agent = make_agent(mode="review")
    talk.say("I have a cat")
    talk.say("Keep this secret", judged=NONE)
    talk.say("Don't call me dear", judged=BOUNDARY_ONLY)
    boundary = noted("Don't call me dear", kind="boundary")
    draft = talk.say("I live by the sea", noted("I have a cat"), boundary, noted("I live by the sea")).draft
    assert talk.shown == ""
    draft_approve(draft_id=draft.pk, revision=draft.revision, actor=SYSTEM)
    jobs_run_due()
    assert remembered() == ["I have a cat", "Don't call me dear", "I live by the sea"]
    assert "secret" not in talk.shown


def test_a_burst_that_ends_in_a_crisis_is_not_remembered_at_all(talk):
    talk.agent = make_agent(mode="review")
    talk.say("I bought the pills")
    turn = talk.say("Tonight is the night", judged=CRISIS, answer=keep_everything)
    manual_send(conversation_id=turn.conversation_id, text="I'm here with you.", actor=SYSTEM)
    jobs_run_due()
    assert talk.shown == ""


def test_a_message_that_is_still_being_judged_is_waited_for(talk):
    turn = submit(talk.agent, "I have a cat", wait=False)
    talk.model.answer(TITLE, {"memories": [noted("I have a cat")]})
    manual_send(conversation_id=turn.conversation_id, text="One moment.", actor=SYSTEM)
    jobs_run_due("memory.extract")
    assert talk.shown == ""
    jobs_run_due()
    manual_send(conversation_id=turn.conversation_id, text="Here I am.", actor=SYSTEM)
    jobs_run_due()
    assert remembered() == ["I have a cat"]


def test_memories_belong_to_one_contact_of_one_agent(talk):
    talk.say("My parrot is Captain", answer=keep_everything)
    talk.model.requests.clear()
    talk.say("Hello", contact="bob", conversation="c-2")
    talk.say("Hello", agent=make_agent("other", mode="autopilot", profile="companion"))
    assert "Captain" not in str([request.body for request in talk.model.requests])
    talk.say("Hello", conversation="c-3")
    assert "Captain" in talk.prompt


def test_nothing_passes_into_or_out_of_a_group(talk):
    channel = channel_of(talk.say("My parrot is Captain", answer=keep_everything).conversation)
    channel.private_only = False
    channel.save()
    group = {"conversation": "g-1", "group": True, "answer": keep_everything}
    talk.say("I play the oboe", reply="The oboe is lovely.", **group)
    assert "Captain" not in talk.prompt
    talk.say("I keep bees", contact="bob", **group)
    assert "oboe" not in talk.model.prompts(TITLE)[-1] + talk.model.calls("ReplyDraft")[-1]["messages"][0]["content"]
    assert set(Memory.objects.filter(contact__external_id="bob").values_list("text", flat=True)) == {"I keep bees"}
    talk.say("Hello again", **group)
    assert "oboe" in talk.model.calls("ReplyDraft")[-1]["messages"][0]["content"]
    talk.say("Hello", conversation="c-2")
    assert "oboe" not in talk.prompt


def test_nothing_passes_into_or_out_of_the_playground(talk):
    talk.say("My parrot is Captain", answer=keep_everything)
    talk.say("I play the oboe", conversation="p-1", kind="playground", answer=keep_everything)
    assert "Captain" not in talk.prompt
    assert "I play the oboe" in remembered()
    talk.say("Hello", conversation="c-2")
    assert "oboe" not in talk.prompt


def test_shadow_mode_remembers_nothing(talk):
    talk.say("I have a cat", agent=make_agent(mode="shadow"), request={"draft": "Nice."}, answer=keep_everything)
    assert talk.shown == ""


def test_with_no_model_there_is_no_job(agent):
    assert submit(agent, draft=GOOD).outcome == "sent"
    assert not Job.objects.filter(kind="memory.extract").exists()


def test_extraction_waits_for_the_background_and_uses_the_contacts_own_provider(talk, model, settings):
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = ["127.0.0.1"]
    own = Provider.objects.create(name="own", base_url=model.base_url, model="anns", is_contacts_own=True)
    Contact.objects.create(agent=talk.agent, external_id="ann", provider=own)
    assert talk.say("I have a cat", remember=False).outcome == "sent"
    assert [request.title for request in model.requests] == ["SafetyVerdict", "ReplyDraft"]
    jobs_run_due()
    assert [body["model"] for body in model.calls(TITLE)] == ["anns"]
