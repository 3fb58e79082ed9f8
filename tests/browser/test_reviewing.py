"""A reviewer's day, in a real browser."""

import pytest
from playwright.sync_api import expect

from replyqa.review.decisions import draft_reject
from replyqa.review.models import Draft
from tests.support.desk import EDIT, MARKUP, PROMISE, crisis, held, sent, url
from tests.support.factories import BAD, GOOD, make_agent, make_user


@pytest.fixture
def agent(served):
    return make_agent()


@pytest.fixture
def ada(agent):
    return make_user("reviewer", agent, name="ada")


def press_to_reach(page, key, address):
    with page.expect_navigation():
        page.keyboard.press(key)
    assert page.url.endswith(address)


def refresh_now(page):
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def test_the_queue_is_cleared_without_the_mouse(agent, ada, open_page):
    alert = crisis(agent)
    texts = (BAD, BAD, PROMISE, BAD, GOOD, GOOD)
    drafts = edit, override, promise, reject, skip, approve = [
        held(agent, text, conversation=f"c-{number}") for number, text in enumerate(texts)
    ]
    page = open_page(ada, url("queue"))

    press_to_reach(page, "n", url("alert", alert))
    page.keyboard.type("dCalled; a sister is there.")
    press_to_reach(page, "Control+Enter", url("draft", edit))

    expect(page.locator("#desk-marks mark")).to_have_text(["$299"])
    page.keyboard.press("e")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(GOOD.replace("329", "450"))
    expect(page.locator("#desk-marks mark")).to_have_text(["$450"])
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(GOOD)
    expect(page.locator("#desk-gate")).to_contain_text("Passes the gate")
    expect(page.get_by_role("button", name="Approve my edit")).to_be_visible()
    press_to_reach(page, "Control+Enter", url("draft", override))

    page.keyboard.type("oOn sale.")
    press_to_reach(page, "Control+Enter", url("draft", promise))
    page.keyboard.press("t")
    press_to_reach(page, "Control+Enter", url("draft", reject))
    page.keyboard.type("rWrong.")
    press_to_reach(page, "Control+Enter", url("draft", skip))
    press_to_reach(page, "s", url("draft", approve))
    press_to_reach(page, "a", url("queue"))

    assert [sent(draft.conversation) for draft in drafts] == [
        [("person", GOOD)],
        [("agent", BAD)],
        [("agent", PROMISE)],
        [],
        [],
        [("agent", GOOD)],
    ]
    assert Draft.objects.get(pk=reject.pk).decision_note == "Wrong."

    page.keyboard.type("jx")
    press_to_reach(page, "a", url("queue"))
    expect(page.get_by_text("Nothing is waiting.")).to_be_visible()


def test_shortcuts_never_fire_while_typing_composing_or_held_down(agent, ada, open_page):
    page = open_page(ada, url("draft", held(agent)))
    page.evaluate("window.submits = 0; addEventListener('submit', e => { submits++; e.preventDefault() })")
    editor, ime = page.locator("#desk-text"), page.context.new_cdp_session(page)

    page.keyboard.type("e as rg?")
    ime.send("Input.imeSetComposition", {"text": "hao", "selectionStart": 3, "selectionEnd": 3})
    page.keyboard.press("Control+Enter")
    page.keyboard.press("Escape")
    expect(editor).to_be_focused()
    ime.send("Input.insertText", {"text": "好"})
    expect(editor).to_have_value(f"{GOOD} as rg?好")
    expect(page.locator("#desk-gate ins")).to_have_text(" as rg?好")

    page.keyboard.press("Escape")
    page.keyboard.press("Control+a")
    page.locator("body").dispatch_event("keydown", {"key": "a", "repeat": True})
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    page.keyboard.press("a")
    page.keyboard.press("Escape")
    assert page.evaluate("submits") == 0

    page.keyboard.press("a")
    assert page.evaluate("submits") == 1


def test_open_pages_follow_what_happens_and_keep_the_typed_text(agent, ada, open_page):
    page = open_page(ada, url("queue"))
    count = page.locator(f'#nav-sidebar a[href="{url("queue")}"] .rq-count')
    expect(count).to_be_hidden()
    held(agent)
    expect(page.locator("#desk-tabs")).to_contain_text("All 1")
    expect(count).to_have_text("1", use_inner_text=True)
    expect(count).to_be_visible()
    page.locator(".desk-item-link").click()

    page.locator("#desk-text").fill(EDIT)
    newer = held(agent, message="Sorry, how much is that oak desk?")
    refresh_now(page)
    expect(page.locator("#desk-notices")).to_contain_text("The customer wrote again")
    page.get_by_role("button", name="Update, keeping my text").click()
    expect(page.locator("#desk-transcript")).to_contain_text("Sorry, how much")
    expect(page.locator("#desk-text")).to_have_value(EDIT)

    draft_reject(draft_id=newer.pk, actor=make_user("reviewer", agent, name="bo").actor)
    page.get_by_role("button", name="Approve my edit").click()
    expect(page.get_by_label("Your text was not sent")).to_have_value(EDIT)
    page.get_by_role("button", name="Send it as a message of my own").click()
    expect(page.locator("#desk-transcript")).to_contain_text(EDIT)

    page.locator("#desk-text").fill("Half a")
    held(agent, message="And the pine one?")
    refresh_now(page)
    expect(page.locator("#desk-transcript")).to_contain_text("And the pine one?")
    expect(page.locator("#desk-text")).to_have_value("Half a")


def test_a_page_says_when_it_has_been_signed_out(ada, open_page):
    page = open_page(ada, url("queue"))

    page.context.clear_cookies()
    refresh_now(page)

    expect(page.get_by_text("This page can't refresh itself")).to_be_visible()


def test_deciding_on_a_phone_without_javascript(agent, ada, open_page):
    draft = held(agent, BAD, message=f"How much is the oak desk? {'x' * 300}")
    page = open_page(ada, url("queue"), java_script_enabled=False, viewport={"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_role("button", name="Review next").click()
    expect(page.locator("#desk-marks mark")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator("summary", has_text="Override").click()
    page.get_by_label("Why is the gate wrong here?").fill("On sale.")
    page.get_by_role("button", name="Override and send").click()

    expect(page.get_by_text("Nothing is waiting.")).to_be_visible()
    assert sent(draft.conversation) == [("agent", BAD)]


def test_a_phone_shows_what_raised_an_alert_and_the_decision_that_was_opened(agent, ada, open_page):
    alert, draft = crisis(agent), held(agent, BAD)
    page = open_page(ada, url("alert", alert), viewport={"width": 360, "height": 640}, color_scheme="dark")
    expect(page.get_by_role("figure").get_by_text(alert.message.text)).to_be_in_viewport(ratio=1)

    page.goto(url("draft", draft))
    page.locator("summary", has_text="Reject").click()
    expect(page.get_by_role("button", name="Reject the draft")).to_be_in_viewport()


def test_markup_in_anybodys_words_stays_text(agent, ada, open_page):
    alert = crisis(agent, MARKUP, conversation="c-1")
    evidence = [{"kind": "tool", "name": MARKUP, "content": {MARKUP: MARKUP}}]
    draft = held(agent, f"It is $5. {MARKUP}", MARKUP, judged={"reason": MARKUP}, evidence=evidence)
    agent.contacts.update(name=MARKUP)
    page = open_page(ada, url("queue"))

    for address in (url("queue"), url("drafts"), url("alert", alert), url("conversation", draft.conversation)):
        page.goto(address)
        expect(page.locator(".desk")).to_contain_text(MARKUP)
        assert page.locator("#markup").count() == 0

    page.goto(url("draft", draft))
    expect(page.locator("#desk-text")).to_have_value(draft.text)
    page.locator("#desk-text").fill(MARKUP * 2)
    expect(page.locator("#desk-gate")).to_contain_text("Your changes")
    expect(page.locator("#desk-marks")).to_have_text(MARKUP * 2)
    assert page.locator("#markup").count() == 0
