"""The `replyqa` command as a newcomer runs it."""

import re
import shlex
import signal
import socket

import httpx

from tests.support.factories import EVIDENCE, GOOD, QUESTION, drafted
from tests.support.model_server import Hang
from tests.support.serving import Installation, api_at, eventually


def test_the_demo_holds_an_invented_price_and_delivers_the_fix(tmp_path):
    installation = Installation(tmp_path / "home", {})
    with installation.started("--demo") as server, httpx.Client(base_url=server.url, timeout=60) as browser:
        printed = server.output()
        assert not re.search("Traceback|WARNING|ERROR", printed)
        _, url, _, authorization, _, _, _, body = shlex.split(re.search("^curl .*", printed, re.MULTILINE)[0])
        bot = api_at(server.url, authorization.split()[-1])
        held = bot.post(url, content=body).json()
        assert (held["outcome"], held["quality"]["hard_failure_ids"]) == ("held", ["fact_evidence"])

        login = {"username": "admin", "password": re.search(r"Password: +(\S+)", printed)[1], "next": "/admin/"}
        token = browser.get("/admin/login/").cookies["csrftoken"]
        home = browser.post("/admin/login/", data=login | {"csrfmiddlewaretoken": token}, follow_redirects=True)
        assert home.url.path == "/admin/"
        assets = re.findall(r'"(/static/[^"]+)"', home.text + browser.get("/api/docs/").text)
        assert {browser.get(path).status_code for path in [*assets, "/healthz", "/api/schema/"]} == {200}

        reviewer = api_at(server.url, installation.run("apikey", "me", "--agent", "shop", "--role", "reviewer").stdout)
        sources = {
            one["metadata_json"].get("analysis", {}).get("source")
            for one in reviewer.get("/messages/").json()["results"]
        }
        assert sources == {"sample", "no_model", None}
        reviewer.post(f"/drafts/{held['draft_id']}/approve/", json={"revision": 1, "text": GOOD}).raise_for_status()
        assert [one["text"] for one in bot.get("/outbox/").json()["results"]] == [GOOD]

        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0


def test_a_turn_cut_off_by_a_kill_is_finished_after_a_restart(tmp_path, model):
    settings = {"REPLYQA_LLM_BASE_URL": model.base_url, "REPLYQA_LLM_MODEL": "scripted", "REPLYQA_LEASE_SECONDS": "2"}
    installation = Installation.ready(tmp_path / "home", settings)
    installation.run("agents", "load", "-", input='[[agent]]\nslug = "shop"\nmode = "auto"')
    key = installation.run("apikey", "bot", "--agent", "shop").stdout
    model.answer("ReplyDraft", Hang(), drafted())

    with installation.started() as server:
        turn = {"conversation": "c", "message": QUESTION, "evidence": EVIDENCE, "wait": False}
        assert api_at(server.url, key).post("/turns/", json=turn).status_code == 202
        model.wait_for("ReplyDraft", timeout=60)
    with installation.started() as server:
        assert "Password" not in server.output()
        waiting = eventually(lambda: api_at(server.url, key).get("/outbox/").json()["results"])

    assert [one["text"] for one in waiting] == [GOOD]
    assert len(model.calls("SafetyVerdict")) == 1


def test_a_port_in_use_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = Installation(tmp_path / "home", {}).run("start", "--port", taken.getsockname()[1], check=False)
    assert (done.returncode, "--port" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
