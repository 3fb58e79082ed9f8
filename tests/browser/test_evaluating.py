from playwright.sync_api import expect

from replyqa.core.jobs import jobs_run_due
from replyqa.evaluation.runs import RUN_JOB
from tests.support.factories import make_agent, make_user


def test_a_runs_page_shows_the_report_as_soon_as_a_worker_is_done(open_page):
    page = open_page(make_user("administrator", make_agent()), "/admin/evaluate/start/gate/")
    page.select_option("[name=data_set]", "shipped:bad-replies")
    page.locator("form[id$=_form] button.primary").click()
    expect(page.locator(".eval-progress output")).to_have_text("0 / 10")
    jobs_run_due(RUN_JOB)
    expect(page.locator(".eval-figures")).to_contain_text("10/10")
