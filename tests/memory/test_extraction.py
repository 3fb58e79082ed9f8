import pytest
from django.db import connection
from django.utils import timezone

from audit.events import SYSTEM
from replyqa.conversations.models import Contact, Conversation, Message, OpenItem
from replyqa.core.jobs import jobs_run_due
from replyqa.core.models import Job
from replyqa.memory import merging
from replyqa.memory.models import Memory, Summary
from replyqa.memory.proposals import quote_found
from replyqa.memory.selectors import recall
from replyqa.memory.services import memory_correct, memory_delete
from replyqa.review.decisions import draft_approve
from tests.memory.talking import TITLE, document, keep_everything, noted, profile, remembered
from tests.support.factories import make_agent
from tests.support.model_server import ContentFilter, Status

QUOTES = {
    "exact": ("My budget is $500.", "budget is $500", "budget is $500"),
    "case, spacing and marks": ("My  Budget\nis 500", "“my budget is 500.”", "My  Budget\nis 500"),
    "script and width": ("我的預算是５００元", "预算是500元", "預算是５００元"),
    "reworded": ("My budget is $500.", "I can spend $500", None),
    "part of a number": ("budget is 5000", "budget is 500", None),
    "after a separator": ("about 1,500", "500", None),
    "part of a word": ("I dislike cats", "like cats", None),
    "nothing": ("Hello.", ".", None),
}


@pytest.mark.parametrize(("said", "quote", "kept"), QUOTES.values(), ids=QUOTES)
def test_a_quote_must_be_the_customers_words(said, quote, kept):
    found = quote_found(quote, [Message(text=said)])
    assert (found and found[1]) == kept


def test_what_the_customer_did_not_say_is_dropped(talk):
    junk = [None, "text", {"kind": ["fact"], "quote": "a cat"}, {"kind": "fact", "quote": 7, "replaces": "all"}]
    proposed = [noted("Has a cat", "i have a cat"), noted("Is rich"), noted("You love dogs"), *junk]
    turn = talk.say("Well, I have a cat", *proposed, reply="You love dogs too, I bet.")
    assert list(Memory.objects.values_list("text", "quote", "message")) == [
        ("Has a cat", "I have a cat", turn.message_id)
    ]


def test_a_profile_fact_has_the_customers_number_and_never_the_businesss_price(talk):
    said = "预算两万五，你们说书桌10元"
    turn = talk.say(said, profile("Budget", "20000", "预算两万五"), profile("deskPrice", "10元", "你们说书桌10元"))
    assert [(fact.field, fact.value) for fact in recall(turn.message).profile] == [("budget", "预算两万五")]


def test_duplicates_merge_and_a_newer_fact_replaces_the_one_it_contradicts(talk):
    talk.say("I like tea, budget 500", noted("Likes tea", "I like tea"), profile("budget", "500"))
    tea = Memory.objects.get(kind="fact")
    talk.say("I really like tea, budget 800", noted("likes tea.", "like tea"), profile("budget", "800"))
    assert (remembered(), Memory.objects.get(kind="fact").pk) == (["likes tea.", "800"], tea.pk)
    talk.say("I hate tea now", noted("Hates tea", "I hate tea", replaces=[tea.pk]))
    assert remembered() == ["800", "Hates tea"]
    talk.say("Forget my budget", noted("", "Forget my budget", replaces=[Memory.objects.get(kind="profile").pk]))
    assert remembered() == ["Hates tea"]


def test_a_fact_replaces_neither_a_boundary_nor_another_contacts_memory(talk):
    talk.say("No pet names", noted("No pet names", kind="boundary"))
    talk.say("I keep bees", noted("I keep bees"), contact="bob", conversation="c-2")
    talk.say("I ski", noted("I ski", replaces=Memory.objects.values_list("pk", flat=True)))
    assert remembered() == ["No pet names", "I keep bees", "I ski"]


def test_a_late_approval_does_not_undo_a_newer_fact(talk):
    draft = talk.say("Budget 500", agent=make_agent(mode="review")).draft
    talk.say("Budget 800", profile("budget", "800"), conversation="c-2", agent=make_agent(mode="autopilot"))
    talk.model.answer(TITLE, {"memories": [profile("budget", "500")]})
    draft_approve(draft_id=draft.pk, revision=draft.revision, actor=SYSTEM)
    jobs_run_due()
    assert (len(talk.model.calls(TITLE)), remembered()) == (2, ["800"])


@pytest.mark.parametrize(
    ("said", "value", "chat", "asks"),
    [
        ("I can go to $500", "$500", "Tell me more", "Oak suits a study. What is your budget?"),
        ("我最多出两万", "两万", "再介绍一下", "橡木的很适合书房。您的预算是多少？"),
    ],
)
def test_a_budget_is_not_asked_for_again_30_turns_on_or_in_a_later_conversation(talk, said, value, chat, asks):
    talk.say(said, profile("budget", value, said))
    for _ in range(30):
        talk.say(chat, remember=False)
    talk.agent = make_agent(check_modes={"repeated_question": "hard"})
    for conversation in ("c-1", "c-2"):
        turn = talk.say(chat, reply=asks, conversation=conversation)
        assert (turn.outcome, turn.audit.verdict["hard_failure_ids"]) == ("held", ["repeated_question"])
        assert value in talk.prompt
    assert talk.say(chat, reply=asks, conversation="c-3", contact="bob").outcome == "sent"


def test_a_visitor_who_signs_in_keeps_their_memories(talk):
    talk.say("I ski", noted("I ski"), contact="")
    talk.say("It's me")
    talk.say("Hello", conversation="c-2")
    assert "I ski" in talk.prompt


def test_the_summary_rolls_on_and_the_stage_moves_along_the_playbook(talk):
    talk.agent = make_agent(stages=[{"name": "discover"}, {"name": "quote", "goal": "Name a price."}])
    talk.say("I need a desk", answer={"summary": "Wants a desk.", "stage": "Quote"})
    talk.say("In oak", answer={"summary": "Wants an oak desk.", "stage": "no such stage"})
    assert "Wants a desk." in talk.prompt
    assert "The current stage: quote. Name a price." in talk.prompt
    assert document(talk.model.calls(TITLE)[-1])["summary"] == "Wants a desk."
    assert (Summary.objects.get().text, Conversation.objects.get().stage) == ("Wants an oak desk.", "quote")


def test_an_extracted_to_do_is_in_the_prompt_and_is_no_evidence(talk):
    wish = {"kind": "todo", "text": "Call the customer back", "quote": "call me back"}
    turn = talk.say("Please call me back", answer={"openItems": [wish, wish, wish | {"quote": "x", "text": "Refund"}]})
    extracted = OpenItem.objects.get()
    talk.agent = make_agent(profile="facts")
    again = talk.say("Well?", reply="We will call you back tomorrow.")
    assert "Call the customer back" in talk.prompt
    assert "future_promise_evidence" in again.audit.verdict["hard_failure_ids"]
    taken_on = turn.conversation.open_items.create(kind="todo", text="Ring", action="callback", taken_on_by="rita")
    talk.agent = make_agent(profile="companion")
    draft = talk.say("No need now", answer={"settled": [extracted.pk, taken_on.pk]}).draft
    draft_approve(draft_id=draft.pk, revision=draft.revision, actor=SYSTEM)
    jobs_run_due()
    assert list(OpenItem.objects.filter(closed_at=None)) == [taken_on]


def test_recall_is_bounded_and_puts_the_relevant_first(talk, monkeypatch, django_assert_num_queries):
    monkeypatch.setitem(merging.MOST_KEPT, "fact", 3)
    for said in ("I ski", "I keep bees", "I sail", "I paint"):
        talk.say(said, noted(said))
    message = talk.say("A bee stung me").message
    with django_assert_num_queries(2):
        assert recall(message).memories == ["I keep bees", "I paint", "I sail"]


@pytest.mark.parametrize("corrected", [None, "I sail"])
def test_a_deleted_or_corrected_memory_does_not_come_back(talk, corrected):
    talk.say("I keep bees", answer=keep_everything, reply="So you keep bees!")
    for memory in Memory.objects.all():
        if corrected:
            memory_correct(memory=memory, text=corrected, actor=SYSTEM)
        else:
            memory_delete(memory=memory, actor=SYSTEM)
    talk.model.requests.clear()
    talk.say("Hello", noted("I keep bees"), reply="How are the bees?")
    assert "bees" not in talk.shown + str(remembered()) + Summary.objects.get().text
    assert not OpenItem.objects.exists()


def meanwhile(change):
    """An extractor that answers after `change` was committed."""

    def answer(body):
        change()
        connection.close()
        return keep_everything(body)

    return answer


@pytest.mark.django_db(transaction=True)
def test_a_job_under_way_writes_nothing_for_an_erased_contact(talk):
    talk.say("I keep bees", answer=meanwhile(lambda: Contact.objects.all().delete()))
    assert "bees" in talk.shown
    assert [rows.objects.count() for rows in (Memory, Summary, OpenItem, Contact)] == [0] * 4
    assert not Job.objects.filter(kind="memory.extract").exists()


@pytest.mark.django_db(transaction=True)
def test_a_job_under_way_does_not_write_a_deleted_memory_back_into_the_summary(talk):
    talk.say("I keep bees", answer={"memories": [noted("I keep bees")], "summary": "Keeps bees."})
    bees = Memory.objects.filter(text="I keep bees")
    talk.say("I sail", answer=meanwhile(lambda: [memory_delete(memory=one, actor=SYSTEM) for one in bees.all()]))
    assert Summary.objects.get().text == "I sail"


def retry():
    Job.objects.update(due_at=timezone.now())
    jobs_run_due()


def test_an_outage_loses_nothing(talk):
    talk.say("I ski", answer=Status(503))
    talk.model.answer(TITLE, {"memories": [noted("I ski")]})
    retry()
    assert remembered() == ["I ski"]


@pytest.mark.parametrize("refusal", [ContentFilter(), {"unrelated": True}])
def test_a_message_that_the_model_cannot_read_holds_up_no_later_one(talk, refusal):
    talk.say("Something odd", answer=refusal)
    retry()
    retry()
    talk.say("I ski", noted("I ski"))
    assert remembered() == ["I ski"]
    assert "Something odd" not in talk.model.prompts(TITLE)[-1]
