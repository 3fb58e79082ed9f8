"""The Chinese catalogue covers the source. To mend a failure: `make messages`, translate, and `make messages` again."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from django.conf import settings
from django.core.management import call_command
from django.test import Client

from audit.events import COMMAND_LINE
from replyqa.review.decisions import draft_approve
from tests.support.analysis import say
from tests.support.factories import BAD
from tests.support.pages import soup_of

LOCALE = Path(settings.LOCALE_PATHS[0])
SOURCE = Path("zh_Hans/LC_MESSAGES/django.po")
COMPILED = SOURCE.with_suffix(".mo")

needs_gettext = pytest.mark.skipif(
    not shutil.which("xgettext") and not os.environ.get("CI"), reason="Checking the catalogue needs GNU gettext."
)


def run(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@needs_gettext
def test_every_string_in_the_source_is_translated(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(LOCALE.parents[1])
    settings.LOCALE_PATHS = [shutil.copytree(LOCALE, tmp_path / "locale")]
    call_command("makemessages", locale=["zh_Hans"], no_location=True, no_obsolete=True, verbosity=0)

    for lacking in ("--untranslated", "--only-fuzzy"):
        assert run("msgattrib", lacking, tmp_path / "locale" / SOURCE) == ""


@needs_gettext
def test_the_compiled_catalogue_is_current_and_keeps_every_placeholder(tmp_path):
    run("msgfmt", "--check", "-o", tmp_path / "fresh.mo", LOCALE / SOURCE)

    committed, fresh = (set(run("msgunfmt", path).split("\n\n")) for path in (LOCALE / COMPILED, tmp_path / "fresh.mo"))
    assert committed == fresh


def test_no_string_hides_from_the_catalogue_inside_an_f_string():
    sources = (
        path for package in ("audit", "replyqa", "safety") for path in LOCALE.parents[1].glob(f"{package}/**/*.py")
    )
    assert [path.name for path in sources if re.search(r"\{(_|\w*gettext\w*)\(['\"]", path.read_text("utf-8"))] == []


def test_audit_events_are_worded_in_chinese(administrator, shop):
    draft = say(shop, draft=BAD).draft
    draft_approve(draft_id=draft.pk, revision=1, actor=COMMAND_LINE, override_reason="It is on sale.")
    page = administrator.get("/admin/audit/event/", headers={"Accept-Language": "zh-CN"})

    newest = soup_of(page).select_one("#result_list tbody tr").get_text(" ")
    assert ("命令行" in newest, "未通过项: 事实依据" in newest) == (True, True)


def test_error_pages_say_what_to_do_in_chinese(administrator, monkeypatch):
    client = Client(raise_request_exception=False, enforce_csrf_checks=True, headers={"Accept-Language": "zh-CN"})
    client.cookies = administrator.cookies
    monkeypatch.setattr("replyqa.admin.pages.desk.flow.whole_queue", None)
    answers = [client.post("/admin/queue/"), client.get("/admin/nothing/"), client.get("/admin/queue/")]

    headings = [(answer.status_code, soup_of(answer).h1.text) for answer in answers]
    assert headings == [(403, "表单已过期"), (404, "页面不存在"), (500, "服务器出错了")]


def test_a_page_is_served_in_chinese(administrator):
    page = administrator.get("/admin/queue/", headers={"Accept-Language": "zh-CN"})

    assert "没有待处理的条目。" in page.text
