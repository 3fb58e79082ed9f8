"""Web processes, a worker and beat, side by side on PostgreSQL and Redis."""

import json
import subprocess

import httpx
import pytest

from tests.support.deployment import CAN_SHARE, WHY_NOT_SHARED, scratch_database, shared
from tests.support.factories import EVIDENCE, GOOD, QUESTION, drafted
from tests.support.model_server import Hang
from tests.support.serving import Installation, api_at, eventually

pytestmark = pytest.mark.skipif(not CAN_SHARE, reason=WHY_NOT_SHARED)


def test_a_turn_outlives_its_worker_and_the_broker_and_a_dump_restores_it(tmp_path, model):
    settings = {
        "REPLYQA_LLM_BASE_URL": model.base_url,
        "REPLYQA_LLM_MODEL": "scripted",
        "REPLYQA_LLM_API_KEY": "sk-never-logged",
        "REPLYQA_LEASE_SECONDS": "3",
        "REPLYQA_LOG_LEVEL": "info",
    }
    model.answer("ReplyDraft", Hang(), drafted())
    with shared(tmp_path, settings, web_processes=2) as deployment:
        [key] = deployment.add_agent("shop", 'mode = "auto"')
        deployment.start()
        deployment.wait_until_ready()
        bot = api_at(deployment.url, key)
        request = {"conversation": "c", "message": QUESTION, "evidence": EVIDENCE, "wait": False}
        turn = bot.post("/turns/", json=request).json()
        model.wait_for("ReplyDraft", timeout=60)

        deployment.kill("worker-1", "broker")
        eventually(lambda: httpx.get(f"{deployment.url}/readyz", timeout=30).status_code == 503, pause=0.25)
        assert bot.post("/turns/", json=request | {"conversation": "d"}).status_code == 202
        deployment.start("broker", "worker-1")
        deployment.wait_until_ready()
        eventually(lambda: len(bot.get("/outbox/").json()["results"]) == 2, pause=0.25)

        log = deployment.log.read_text()
        assert turn["id"] in {json.loads(line).get("turn") for line in log.splitlines() if line.startswith("{")}
        assert not any(secret in log for secret in ("oak desk", "sk-never-logged", key))

        dump = tmp_path / "replyqa.dump"
        subprocess.run(["pg_dump", "-Fc", "-f", dump, deployment.installation.settings["DATABASE_URL"]], check=True)

    with scratch_database() as url:
        subprocess.run(["pg_restore", "--no-owner", "-d", url, dump], check=True)
        with Installation(tmp_path / "home", {"DATABASE_URL": url}).started() as server:
            assert [one["text"] for one in api_at(server.url, key).get("/outbox/").json()["results"]] == [GOOD, GOOD]
