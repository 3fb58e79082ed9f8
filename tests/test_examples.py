import os
import subprocess
import sys
from pathlib import Path

from audit.events import SYSTEM
from replyqa.delivery.models import Delivery
from replyqa.review.decisions import draft_approve
from replyqa.review.models import Draft
from tests.support.factories import GOOD, QUESTION, make_agent, make_key
from tests.support.model_server import ToolCall
from tests.support.serving import eventually

EXAMPLES = Path(__file__).parents[1] / "examples"


def start(name, url, *arguments):
    environment = os.environ | {"REPLYQA_URL": url, "REPLYQA_KEY": make_key(make_agent(mode="auto"))}
    command = [sys.executable, EXAMPLES / name, *arguments]
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_the_polling_bot_collects_the_reply_that_a_reviewer_fixed(served):
    with start("polling_bot.py", served) as bot:
        print(QUESTION, file=bot.stdin, flush=True)
        assert bot.stdout.readline() == "(held)\n"
        draft_approve(draft_id=Draft.objects.get().pk, revision=1, text=GOOD, actor=SYSTEM)
        eventually(Delivery.objects.filter(status="delivered").exists)
        assert bot.communicate(timeout=60)[0] == f"bot: {GOOD}\n"


def test_the_openai_agent_answers_from_its_tool(served, model):
    model.answer("chat", ToolCall("catalogue", {"item": "Oak desk"}), GOOD)
    with start("openai_agent.py", served, QUESTION) as agent:
        assert agent.communicate(timeout=120)[0] == f"(sent) {GOOD}\n"
