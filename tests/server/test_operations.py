"""Backups, a change of secret key, and the settings of a deployment."""

import zipfile

import pytest
from django.core.management import CommandError, call_command

from replyqa.agents.models import Provider
from replyqa.core.sealing import seal, unseal
from tests.support.factories import GOOD, QUESTION
from tests.support.serving import Installation, api_at


def test_a_backup_of_a_running_server_restores_whole_and_overwrites_nothing(tmp_path):
    old, new = Installation.ready(tmp_path / "old", {}), Installation(tmp_path / "new", {})
    backup = tmp_path / "backup.zip"
    with old.started() as server:
        key = old.run("apikey", "bot", "--agent", "default").stdout
        request = {"conversation": "c", "message": QUESTION, "draft": GOOD}
        turn = api_at(server.url, key).post("/turns/", json=request).json()
        old.run("backup", backup)
    assert backup.stat().st_mode & 0o077 == 0

    cut = tmp_path / "cut.zip"
    cut.write_bytes(backup.read_bytes()[:-100])
    assert "not a whole file" in new.run("restore", cut, check=False).stderr
    assert "never overwritten" in old.run("restore", backup, check=False).stderr
    new.run("restore", backup)

    with zipfile.ZipFile(backup) as archive:
        [key_file] = set(archive.namelist()) - {"replyqa.sqlite3"}
    assert (new.home / key_file).read_text() == (old.home / key_file).read_text()
    with new.started() as server:
        assert api_at(server.url, key).get(f"/turns/{turn['id']}/").json() == turn


def test_resealing_lets_the_old_key_go(db, settings):
    provider = Provider.objects.create(name="one", base_url="https://models.example/v1", sealed_api_key=seal("sk-1"))
    old, settings.SECRET_KEY = settings.SECRET_KEY, "the new key"
    with pytest.raises(CommandError, match="another secret key"):
        call_command("reseal")

    settings.SECRET_KEY_FALLBACKS = [old]
    call_command("reseal")

    settings.SECRET_KEY_FALLBACKS = []
    provider.refresh_from_db()
    assert unseal(provider.sealed_api_key) == "sk-1"


def test_the_deployment_check_is_clean_behind_https(tmp_path):
    installation = Installation(tmp_path / "home", {"REPLYQA_PUBLIC_URL": "https://replyqa.example"})
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING").stdout


@pytest.mark.parametrize("command", ["web", "worker", "beat"])
def test_a_part_does_not_start_without_a_broker(db, command):
    with pytest.raises(CommandError, match="CELERY_BROKER_URL"):
        call_command(command)
