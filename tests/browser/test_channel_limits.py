from playwright.sync_api import expect

from replyqa.core.jobs import jobs_run_due
from replyqa.review.models import Draft
from tests.support.connecting import make_channel
from tests.support.factories import QUESTION, drafted, make_agent, make_user
from tests.support.wecom_server import WeComServer


def test_wecoms_bytes_are_counted_as_the_reviewer_types(open_page, served, model, settings):
    model.answer("ReplyDraft", drafted())
    agent = make_agent(mode="review", profile="facts")
    with WeComServer() as wecom:
        settings.REPLYQA_WECOM_API_URL = wecom.api_url
        make_channel(agent, "wecom_kf", wecom, served=served)
        wecom.customer_writes(QUESTION)
        jobs_run_due()
    page = open_page(make_user("reviewer", agent), f"/admin/queue/draft/{Draft.objects.get().pk}/")
    page.fill("#desk-text", "桌" * 683)
    expect(page.locator("[data-most-bytes].bad")).to_have_text("2049 of 2048 bytes")
