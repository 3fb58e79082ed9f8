"""Each release's database, in stored/, must open whole in this one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.serving import Installation

RELEASES = sorted((Path(__file__).parent / "stored").glob("*.zip"))
# "table.column" that a migration changes on purpose. Each needs a test of its own for where the values went.
MIGRATED = set()
DJANGOS_OWN = ("sqlite_", "django_", "auth_permission")
OPEN_EVERYTHING = """
from django.apps import apps
from django.test import Client
from django.urls import reverse
from replyqa.core.sealing import unseal

for model in apps.get_models():
    list(model._base_manager.all())
assert unseal(apps.get_model("agents.provider").objects.first().sealed_api_key) == "sk-stored"
client = Client(headers={"Host": "localhost"})
client.force_login(apps.get_model("agents.user").objects.create_superuser("reader"))
pages = {"desk_conversation": "conversations.conversation", "desk_draft": "review.draft", "turn_trace": "pipeline.turn"}
for page, label in pages.items():
    for row in apps.get_model(label).objects.all():
        if not getattr(row, "conversation", row).is_playground:
            assert client.get(reverse(page, args=[row.pk])).status_code == 200, (page, row.pk)
"""


def values_of(home):
    """Each column's values, in the order of their rows."""
    with closing(sqlite3.connect(home / "replyqa.sqlite3")) as database:
        columns = database.execute("SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c").fetchall()
        return {
            f"{table}.{column}": database.execute(f'SELECT "{column}" FROM "{table}" ORDER BY rowid').fetchall()
            for table, column in columns
            if not table.startswith(DJANGOS_OWN)
        }


def test_the_first_release_is_kept():
    assert "0.1.0" in [release.stem for release in RELEASES]


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.stem)
def test_it_migrates_with_every_value_and_opens(tmp_path, release):
    installation = Installation(tmp_path / "home", {})
    installation.run("restore", release)
    stored = values_of(installation.home)
    installation.run("setup")
    migrated = values_of(installation.home)
    changed = {name for name, values in stored.items() if migrated.get(name, [])[: len(values)] != values}
    assert changed <= MIGRATED
    installation.run("shell", "-c", OPEN_EVERYTHING)
