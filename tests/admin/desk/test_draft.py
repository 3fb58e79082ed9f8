import re
from datetime import timedelta

import pytest
from django.utils import timezone

from audit.models import Event
from replyqa.conversations.services import message_add
from replyqa.core.jobs import jobs_run_due
from replyqa.review.decisions import draft_approve, draft_reject
from replyqa.review.models import Draft
from tests.support.desk import EDIT, PROMISE, crisis, held, sent, url
from tests.support.factories import BAD, GOOD, drafted, make_user, submit

pytestmark = pytest.mark.usefixtures("ada")
AGAIN = "Sorry, how much is that oak desk?"


@pytest.fixture
def decide(client):
    """Posts what the screen would, had it been opened when the draft was held."""

    def decide(draft, decision, query="", **fields):
        form = {"decision": decision, "revision": 1, "last_seen": draft.message_id, "text": draft.text} | fields
        return client.post(url("draft_decide", draft) + query, form)

    return decide


def box(response, name):
    return re.search(rf'<textarea[^>]* name="{name}"[^>]*>\n?(.*?)</textarea>', response.text, re.DOTALL)[1]


def marked(response):
    return re.findall(r"<mark[^>]*>(.*?)</mark>", response.text)


def now(draft):
    return Draft.objects.get(pk=draft.pk)


def test_the_screen_shows_all_that_the_decision_rests_on(agent, client):
    draft = held(agent, f"😀𠮷 {BAD}", judged={"reason": "Asks what a desk costs."})

    response = client.get(url("draft", draft))

    assert marked(response) == ["$299"]
    for shown in (draft.message.text, "Asks what a desk costs.", "catalogue", "329", "Facts match the evidence"):
        assert shown in response.text


def test_a_burst_shows_its_strictest_verdict(agent, client):
    risky = {"safety_level": "redirect", "category": "privacy", "boundary_action": "redirect"}
    first, last = held(agent, judged=risky), held(agent, message=AGAIN)
    first.turn.superseded_by = last.turn
    first.turn.save()

    assert client.get(url("draft", last)).context["assessment"].safety_level == "redirect"


def test_the_rewrite_is_shown_as_a_change_to_the_first_draft(agent, client, model):
    model.answer("ReplyDraft", drafted("书架980元。您可以在商品页下单。"), drafted("书架1280元。您可以在商品页下单。"))
    draft = submit(agent, "书架多少钱？", evidence=[{"kind": "knowledge", "content": "书架1280元。"}]).draft

    assert "书架<del>980</del><ins>1280</ins>元。" in client.get(url("draft", draft)).text


def test_the_editor_asks_the_gate_and_stores_nothing(agent, client):
    draft = held(agent)

    response = client.post(url("draft_check", draft), {"text": "Well.\r\n\r\nThe oak desk is $450."})

    assert "$450" in marked(response)
    assert (now(draft).text, now(draft).audit_id) == (GOOD, draft.audit_id)


def test_approving_goes_on_to_the_next_item_and_claims_it(agent, ada, decide):
    first, second = held(agent), held(agent, conversation="c-2")

    assert decide(first, "approve").url == url("draft", second)
    assert now(second).claimant == ada
    assert decide(second, "approve").url == url("queue")
    assert sent(first.conversation) == sent(second.conversation) == [("agent", GOOD)]


def test_the_filter_holds_from_one_item_to_the_next(agent, decide):
    crisis(agent)
    first, second = held(agent), held(agent, conversation="c-2")

    assert decide(first, "approve", "?priority=3").url == url("draft", second) + "?priority=3"


def test_an_edit_goes_as_a_persons_words(agent, decide):
    draft = held(agent, BAD)

    decide(draft, "approve", text=f"{EDIT}\r\nThanks.")

    assert sent(draft.conversation) == [("person", f"{EDIT}\nThanks.")]


def test_a_failing_draft_needs_an_override_with_a_reason(agent, decide):
    draft = held(agent, BAD)

    assert "The gate holds this reply" in decide(draft, "approve", text=f"{BAD}\r\n", override_reason="Left over.").text
    assert decide(draft, "override", override_reason=" ").context["refusal"].field == "override_reason"
    assert sent(draft.conversation) == []

    decide(draft, "override", override_reason="The sale began today.")
    assert sent(draft.conversation) == [("agent", BAD)]
    assert (now(draft).overridden, now(draft).decision_note) == (True, "The sale began today.")
    assert Event.objects.get(action="draft.overridden").actor_name == "ada"


def test_taking_on_a_promise_sends_the_reply_and_makes_a_follow_up(agent, decide):
    draft = held(agent, PROMISE)
    assert decide(draft, "approve").context["gate"]["promises"]

    decide(draft, "take_on", due_hours=24)

    follow_up = draft.conversation.open_items.get()
    assert sent(draft.conversation) == [("agent", PROMISE)]
    assert follow_up.taken_on_by == "ada"
    assert abs(follow_up.due_at - timezone.now() - timedelta(hours=24)) < timedelta(minutes=5)


def test_a_promise_taken_on_excuses_no_other_fault(agent, decide):
    draft = held(agent, PROMISE.replace("329", "299"))

    assert decide(draft, "take_on").context["refusal"].code == "quality_gate_failed"
    assert not draft.conversation.open_items.exists()


def test_rejecting_needs_a_reason(agent, decide):
    draft = held(agent)

    assert box(decide(draft, "reject", text=EDIT), "text") == EDIT
    assert now(draft).status == "pending"

    decide(draft, "reject", reject_reason="Wrong desk.")
    assert (now(draft).status, now(draft).decision_note, sent(draft.conversation)) == ("rejected", "Wrong desk.", [])


def test_a_regenerated_draft_comes_back_with_its_instruction(agent, client, decide, model):
    draft = held(agent)
    model.answer("ReplyDraft", drafted(EDIT))

    assert decide(draft, "regenerate", instruction="Lead with the price.").url == url("queue")
    jobs_run_due()

    assert "Lead with the price." in model.prompts("ReplyDraft")[0]
    assert client.post(url("next")).url == url("draft", draft)
    response = decide(draft, "approve")
    assert (response.context["refusal"].code, box(response, "text")) == ("draft_changed", EDIT)
    assert "Lead with the price." in response.text


def test_regenerating_without_a_model_says_so_and_keeps_the_instruction(agent, decide):
    response = decide(held(agent), "regenerate", instruction="Shorter.")

    assert (response.context["refusal"].code, box(response, "instruction")) == ("no_model", "Shorter.")


def test_what_is_skipped_is_freed_and_comes_back_after_the_queue(agent, client, decide):
    first, second = held(agent), held(agent, conversation="c-2")
    client.get(url("draft", first))

    assert decide(first, "skip").url == url("draft", second)
    assert decide(second, "skip").url == url("queue")
    assert now(first).claimant is now(second).claimant is None
    assert "What is left was skipped" in client.get(url("queue")).text
    assert client.post(url("next")).url == url("draft", first)


def test_a_replaced_draft_leads_to_the_newer_one_with_the_typed_text(agent, decide):
    older = held(agent)
    newer = held(agent, message=AGAIN)

    response = decide(older, "approve", text=EDIT)

    assert "The customer wrote again" in response.text
    assert AGAIN in response.text
    assert url("draft_decide", newer) in response.text
    assert (box(response, "text"), sent(older.conversation)) == (EDIT, [])


def test_an_older_drafts_untouched_text_is_not_passed_off_as_an_edit(agent, decide):
    older = held(agent, BAD)
    held(agent, message=AGAIN)

    assert box(decide(older, "approve"), "text") == GOOD


def test_a_message_that_has_no_draft_yet_stops_an_approval_until_it_is_seen(agent, decide):
    draft = held(agent)
    unseen = message_add(conversation=draft.conversation, author="customer", text="Never mind.")

    response = decide(draft, "approve", text=EDIT)
    assert (response.context["refusal"].code, box(response, "text")) == ("customer_wrote", EDIT)
    assert f'name="last_seen" value="{unseen.pk}"' in response.text

    decide(draft, "approve", text=EDIT, last_seen=unseen.pk)
    assert sent(draft.conversation) == [("person", EDIT)]


def test_a_colleagues_decision_is_named_and_the_typed_text_kept(agent, bo, decide):
    draft = held(agent)
    draft_reject(draft_id=draft.pk, actor=bo.actor, reason="Out of date.")

    response = decide(draft, "approve", text=EDIT)

    assert re.search(r"Rejected</b>\s*· bo", response.text)
    assert (box(response, "text"), sent(draft.conversation)) == (EDIT, [])


def test_a_second_click_sends_nothing_and_does_not_call_the_text_unsent(agent, decide):
    draft = held(agent)
    decide(draft, "approve", text=EDIT)

    assert "Your text was not sent" not in decide(draft, "approve", text=EDIT).text
    assert sent(draft.conversation) == [("person", EDIT)]


@pytest.mark.parametrize("text", ["", "x" * 8001, "nul \x00"], ids=["empty", "too long", "null character"])
def test_a_text_that_cannot_be_sent_is_refused_and_kept(agent, decide, text):
    response = decide(held(agent), "approve", text=text)

    assert (response.context["refusal"].field, box(response, "text")) == ("text", text)


def test_a_person_can_still_answer_when_the_gate_raises(agent, client, decide):
    draft = held(agent)
    Draft.objects.update(case={"messages": []})

    assert "The gate could not check this text." in client.get(url("draft", draft)).text
    assert decide(draft, "approve").context["refusal"].code == "quality_unavailable"
    decide(draft, "approve", text=EDIT)
    assert sent(draft.conversation) == [("person", EDIT)]


def test_a_colleagues_claim_is_shown_and_can_be_taken(agent, ada, bo, client, decide):
    draft = held(agent)
    client.force_login(bo)
    client.get(url("draft", draft))
    client.force_login(ada)

    assert "With bo" in client.get(url("queue")).text
    assert "bo is working on this." in client.get(url("draft", draft)).text
    assert box(decide(draft, "claim", text=EDIT), "text") == EDIT
    assert now(draft).claimant == ada


def test_only_a_page_in_use_keeps_its_claim(agent, ada, client):
    draft = held(agent)

    client.get(url("draft", draft), {"refresh": "idle"})
    assert now(draft).claimant is None
    client.get(url("draft", draft), {"refresh": "active"})
    assert now(draft).claimant == ada


def test_an_analyst_reads_but_neither_claims_nor_decides(agent, client, decide):
    draft = held(agent, BAD)
    client.force_login(make_user("analyst", agent))

    response = client.get(url("draft", draft))

    assert marked(response) == ["$299"]
    assert 'name="decision"' not in response.text
    assert decide(draft, "override", override_reason="Fine.").status_code == 403
    assert now(draft).claimant is None


def test_a_decided_draft_shows_who_changed_what(agent, bo, client):
    draft = held(agent, BAD)
    draft_approve(draft_id=draft.pk, revision=1, actor=bo.actor, text=GOOD)

    text = client.get(url("draft", draft)).text

    for shown in ("Edited and approved", "approved by bo", "<del>299</del><ins>329</ins>", "Waiting to be delivered"):
        assert shown in text


def test_signing_in_again_after_a_decision_leads_back_to_the_draft(agent, client):
    draft = held(agent)

    assert client.get(url("draft_decide", draft), {"decision": "skip"}).url == url("draft", draft)
