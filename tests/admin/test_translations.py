"""The Chinese catalogue covers the source. To mend a failure: `make messages`, translate, and `make messages` again."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from django.conf import settings
from django.core.management import call_command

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


def test_a_page_is_served_in_chinese(administrator):
    page = administrator.get("/admin/queue/", headers={"Accept-Language": "zh-CN"})

    assert "没有待处理的条目。" in page.text
