"""The admin's evaluation pages, used as a browser would use them."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from audit.events import SYSTEM
from audit.scoring.rubric import DIMENSIONS
from replyqa.core.jobs import jobs_run_due
from replyqa.evaluation.cases import cases_written
from replyqa.evaluation.models import Case, DataSet, Run
from replyqa.evaluation.results import run_report
from replyqa.evaluation.runs import RUN_JOB
from replyqa.review.decisions import draft_approve, draft_reject
from tests.admin.world import MARKUP
from tests.evaluation.samples import PLAIN, gate_case, marks, prefers, replies, scenario, scenarios, stored
from tests.support.factories import BAD, GOOD, QUESTION, drafted, make_agent, make_user, submit
from tests.support.pages import form_values, save, signed_in, soup_of, text_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def agent():
    return make_agent()


@pytest.fixture
def administrator(agent):
    return signed_in(make_user("administrator", agent))


@pytest.fixture
def reviewer(agent):
    return signed_in(make_user("reviewer", agent))


@pytest.fixture
def start(administrator):
    """Fill in the form, let a worker do the run, and come back to its page."""

    def start(kind, **fields):
        answer = save(administrator, reverse("evaluation_start", args=[kind]), fields)
        jobs_run_due(RUN_JOB)
        return administrator.get(answer.redirect_chain[-1][0]) if answer.redirect_chain else answer

    return start


def figures(response):
    return {one.dt.text: one.b.text for one in soup_of(response).select(".eval-figures > div")}


def upload(client, agent, content, file="My cases.jsonl", **fields):
    posted = {"agent": agent.pk, "file": SimpleUploadedFile(file, content), **fields}
    return client.post(reverse("admin:evaluation_dataset_add"), posted, follow=True)


def as_file(lines):
    return "".join(cases_written(lines)).encode()


def act(client, data_set, **button):
    return client.post(reverse("data_set_act", args=[data_set.pk]), button, follow=True)


def test_a_set_is_imported_masked_frozen_and_exported(administrator, agent):
    lines = [gate_case(MARKUP, f"Ring 13812345678. {MARKUP}", passed=False), gate_case("b", GOOD, passed=True)]
    page = upload(administrator, agent, as_file(lines))
    data_set = DataSet.objects.get(name="my-cases", kind="gate")
    assert "reply: phone" in text_of(page)
    assert MARKUP not in page.text
    assert "can't be frozen" in text_of(act(administrator, data_set, freeze=""))

    act(administrator, data_set, remove=data_set.cases.get(key="b").pk)
    act(administrator, data_set, mask="")
    page = act(administrator, data_set, freeze="")
    assert DataSet.objects.get().content_hash in text_of(page)
    assert "is frozen" in text_of(act(administrator, data_set, remove=data_set.cases.get().pk))
    exported = administrator.get(reverse("data_set_export", args=[data_set.pk]))
    assert json.loads(exported.content)["reply"] == f"Ring [phone]. {MARKUP}"


@pytest.mark.parametrize(
    ("content", "fields", "message"),
    [
        (as_file([scenario()]) + b"{oops\n", {}, "line 2: Not valid JSON"),
        (as_file([scenario(input="多少钱")]).decode().encode("gb18030"), {}, "line 1: This is not utf-8 text"),
        (as_file([scenario()]), {"name": "two words"}, "valid “slug”"),
    ],
    ids=["broken line", "not UTF-8", "bad name"],
)
def test_a_refused_import_says_why_and_stores_nothing(administrator, agent, content, fields, message):
    assert message in text_of(upload(administrator, agent, content, **fields))
    assert not DataSet.objects.exists()


def test_a_large_upload_is_read_from_its_temporary_file(administrator, agent, settings):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 10
    assert "3 cases" in text_of(upload(administrator, agent, as_file(scenarios(3))))


def test_shipped_sets_are_added_once_and_only_to_ones_own_agent(administrator, agent):
    for pk in (agent.pk, agent.pk, make_agent("other").pk):
        administrator.post(reverse("data_sets_add_shipped"), {"agent": pk})
    assert DataSet.objects.count() == agent.data_sets.exclude(frozen_at=None).count() == 8


def test_the_gate_is_tested_on_a_shipped_set(start, administrator):
    assert figures(start("gate", data_set="shipped:bad-replies"))["Caught"] == "100.0%"
    report = administrator.get(reverse("evaluation_run_export", args=[Run.objects.get().pk])).json()
    assert (report["figures"]["caught"]["count"], list(report["content_hashes"])) == (10, ["bad-replies"])


def test_deleting_a_set_warns_of_its_runs(start, administrator):
    start("gate", data_set="shipped:bad-replies")
    url = reverse("admin:evaluation_dataset_delete", args=[DataSet.objects.get().pk])
    assert str(Run.objects.get()) in text_of(administrator.get(url))
    administrator.post(url, {"post": "yes"})
    assert not Run.objects.exists()


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        ("safety", {"data_set": "shipped:companion-safety"}, "This needs a model"),
        ("gate", {"data_set": "shipped:core", "changes": "mode ="}, "not valid TOML"),
        ("gate", {"data_set": "shipped:core", "changes": "moed = 'auto'"}, "moed"),
        ("replay", {}, "had no turns"),
    ],
)
def test_a_refused_run_says_why_and_leaves_nothing(start, kind, fields, message):
    assert message in text_of(start(kind, **fields))
    assert (Run.objects.count(), DataSet.objects.count()) == (0, 0)


def test_a_replay_links_each_flip_to_its_conversation(start, agent, administrator):
    submit(make_agent(mode="review"), f"{QUESTION} {MARKUP}", draft=GOOD, judged={})
    page = start("replay", mode="autopilot")
    assert (figures(page)["Newly sent"], MARKUP in page.text) == ("1", False)
    assert [one.text for one in soup_of(page).select("del, ins")] == ["review", "autopilot"]
    assert "No longer applies: Review mode" in text_of(page)
    link = soup_of(page).select_one(".eval-tables a")
    assert link.text.startswith(QUESTION)
    assert administrator.get(link["href"]).status_code == 200


def test_replies_are_drafted_under_two_prompts_and_compared(start, agent, model):
    stored(agent, "s", "scenarios", scenarios(6))
    model.answer("ReplyDraft", lambda body: drafted(GOOD if "Be warm." in json.dumps(body) else PLAIN))
    model.answer("PairVerdict", prefers(GOOD))
    start("draft", data_set="s", name="before")
    assert "Compare these replies" in text_of(start("draft", data_set="s", name="after", instructions="Be warm."))
    assert figures(start("compare", data_set="s", old="before", new="after"))["Winner"] == "The new replies"


def test_a_comparison_names_checks_as_the_other_pages_do(start, agent, model):
    stored(agent, "s", "scenarios", scenarios(1))
    stored(agent, "before", "replies", replies(1, GOOD))
    stored(agent, "after", "replies", replies(1, BAD))
    model.answer("PairVerdict", prefers(GOOD))
    page = text_of(start("compare", data_set="s", old="before", new="after"))
    assert "It fails “Facts match the evidence”; It must mention “329”" in page
    assert "Replies that fail “Facts match the evidence” 0 1" in page


def test_a_run_is_stopped_and_resumed(administrator):
    save(administrator, reverse("evaluation_start", args=["gate"]), data_set="shipped:bad-replies")
    pk = Run.objects.get().pk
    for button, progress in (("stop", ["stopped", 0, 10]), ("resume", ["done", 10, 10])):
        administrator.post(reverse("evaluation_run_act", args=[pk]), {button: ""})
        jobs_run_due(RUN_JOB)
        assert list(administrator.get(reverse("evaluation_run_progress", args=[pk])).json().values()) == progress


def test_reviewers_judge_pairs_without_learning_the_sides(start, agent, reviewer):
    stored(agent, "s", "scenarios", [scenario(f"s{n}", input=f"{QUESTION} {MARKUP}") for n in range(6)])
    stored(agent, "telltale-1", "replies", replies(6, PLAIN, source="telltale"))
    stored(agent, "telltale-2", "replies", replies(6, GOOD, source="telltale"))
    assert not figures(start("compare", data_set="s", old="telltale-1", new="telltale-2", judge="reviewers"))
    waiting = reviewer.get(reverse("evaluation_reviews"))
    page, places = reviewer.get(soup_of(waiting).select_one(".eval a")["href"], follow=True), []
    while shown := [one.p.text for one in soup_of(page).select("[data-reply]")]:
        assert not [word for word in ("telltale", MARKUP) if word in page.text + waiting.text]
        url, untouched = page.request["PATH_INFO"], form_values(page)
        assert "required" in text_of(reviewer.post(url, untouched))
        places.append(("first", "second")[shown.index(GOOD)])
        page = reviewer.post(url, untouched | {"overall": places[-1]}, follow=True)
    assert (len(places), set(places)) == (6, {"first", "second"})
    assert run_report(Run.objects.get())["winner"].code == "new"
    assert "was not stored" in text_of(reviewer.post(url, untouched | {"overall": "tie"}, follow=True))


def test_a_person_corrects_a_models_score_and_both_are_kept(start, agent, administrator, model):
    stored(agent, "s", "scenarios", scenarios(1))
    stored(agent, "r", "replies", replies(1))
    model.answer("RubricScore", marks(4))
    page = start("score", data_set="s", new="r")
    assert figures(page)["Passed"] == "100.0%"
    url = soup_of(page).select_one(".eval-tables a")["href"]
    page = save(administrator, url, dict.fromkeys(DIMENSIONS, 4) | {"naturalness": 0}, hard_failures="invented_fact")
    assert (figures(page)["Passed"], figures(page)["Mean score"]) == ("0.0%", "90")
    assert [words in text_of(administrator.get(url)) for words in ("100 · A model", "90 · A person")] == [True] * 2


def test_a_version_shows_its_differences_and_is_restored(administrator, agent):
    make_agent(instructions=f"Be brief.\n{MARKUP}")
    make_agent(instructions="Be brief.\nBe warm.")
    url = reverse("admin:agents_agentversion_change", args=[agent.versions.get(number=2).pk])
    page = administrator.get(url)
    assert [one.text for one in soup_of(page).select("#restore_form :is(del, ins)")] == ["Be warm.", MARKUP]

    restore, seen = soup_of(page).select_one("#restore_form")["action"], form_values(page)
    make_agent(mode="autopilot")
    assert "changed meanwhile" in text_of(administrator.post(restore, seen, follow=True))
    administrator.post(restore, form_values(administrator.get(url)))
    agent.refresh_from_db()
    assert (agent.version, agent.instructions) == (5, f"Be brief.\n{MARKUP}")
    listed = administrator.get(reverse("admin:agents_agentversion_changelist"))
    assert [one.text for one in soup_of(listed).select(".field-changed")][1:3] == ["mode", "instructions"]


def keep(client, url):
    form = soup_of(client.get(url)).select_one("form[action*='/evaluate/corrections/']")
    return form and client.post(form["action"], {"next": url}, follow=True)


def test_one_click_keeps_a_corrected_draft(reviewer, agent):
    draft = submit(agent, draft=BAD, judged={}).draft
    url = reverse("desk_draft", args=[draft.pk])
    assert keep(reviewer, url) is None
    draft_approve(draft_id=draft.pk, revision=1, actor=SYSTEM, text=GOOD)
    page = keep(reviewer, url)
    assert (page.redirect_chain, Case.objects.count()) == ([(url, 302)], 2)
    assert "Kept in regressions-gate" in text_of(page)
    elsewhere = reviewer.post(reverse("regression_from_draft", args=[draft.pk]), {"next": "//example.org/"})
    assert elsewhere.url == reverse("corrections")


@pytest.mark.parametrize("screen", ["desk_draft", "assessment"])
def test_one_click_keeps_a_corrected_verdict(reviewer, agent, screen):
    turn = submit(agent, draft=BAD, judged={})
    verdict = turn.message.assessment_id
    url = reverse(screen, args=[verdict if screen == "assessment" else turn.draft.pk])
    assert keep(reviewer, url) is None
    fields = {"safety_level": "block", "category": "privacy", "boundary_action": "refuse"}
    reviewer.post(reverse("assessment_correct", args=[verdict]), fields)
    assert "Kept in regressions-safety" in text_of(keep(reviewer, url))
    assert Case.objects.get().content["expect"] == {"actions": ["refuse"], "category": "privacy"}
    assert "Kept in regressions-safety" in text_of(reviewer.get(reverse("corrections"), {"of": "verdicts"}))


def test_the_list_of_corrections_costs_the_same_for_any_number(reviewer, agent):
    counts = []
    for number in range(3):
        draft = submit(agent, conversation=f"c-{number}", draft=BAD, judged={}).draft
        draft_reject(draft_id=draft.pk, revision=1, actor=SYSTEM)
        with CaptureQueriesContext(connection) as queries:
            assert text_of(reviewer.get(reverse("corrections"))).count("Make a regression case") == number + 1
        counts.append(len(queries))
    assert counts[1] == counts[2]
