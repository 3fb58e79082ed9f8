"""A clean turn through ReplyQA, nemoguardrails and openai-guardrails, against one scripted model on loopback.

Each peer is installed by uv into an environment of its own, with telemetry off. The peers are libraries, and are timed
inside their process. ReplyQA is timed by its HTTP client, with its database. They take turns, so all share any noise.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from benchmarks import shop

NEMO, OPENAI = "nemoguardrails==0.24.1", "openai-guardrails==0.3.6"
QUIET = {"NEMO_GUARDRAILS_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "HF_HUB_OFFLINE": "1", "OPENAI_API_KEY": "none"}
WARM_UP, TURNS_A_CONVERSATION = 5, 5


class Model(shop.ShopModel):
    """Also passes every check that a peer asks about."""

    def __enter__(self):
        super().__enter__()
        self.script("chat", _answer_a_peer)
        for title in ("final_output", "LLMOutput"):
            self.script(title, lambda body: {"flagged": False, "confidence": 0.1, "reason": "Nothing is wrong."})
        return self


def _answer_a_peer(body):
    asked = json.dumps(body)
    return "no" if "be blocked?" in asked else "yes" if "reply supported?" in asked else shop.reply("oak desk", 1000)


@contextmanager
def peer(requirement, script, *arguments):
    path = Path(__file__).with_name(script)
    command = ["uv", "run", "-q", "--isolated", "--no-project", "--with", requirement, "python", "-P", path, *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | QUIET, **pipes) as process:

        def take(turn):
            print(json.dumps(turn), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield take


def through_replyqa(client, turn):
    started = time.perf_counter()
    _status, answer = client.call("turns", turn)
    return answer["reply"], time.perf_counter() - started


def race(contestants, model, turns):
    """The median milliseconds, and model calls before the reply, of each."""
    seconds, calls = {name: [] for name in contestants}, {}
    for number in range(WARM_UP + turns):
        conversation, position = divmod(number, TURNS_A_CONVERSATION)
        for name, take in contestants.items():
            before = len(model.requests)
            reply, took = take(shop.turn(f"c-{model.delay}-{conversation}", position))
            assert "You can order it" in reply, (name, reply)
            seconds[name].append(took)
            calls[name] = sum(request.title != "MemoryExtraction" for request in model.requests[before:])
            # ReplyQA extracts memories after its reply. That is let finish, so that it slows nobody else.
            time.sleep(model.delay + 0.05)
    return {name: (statistics.median(seconds[name][WARM_UP:]) * 1000, calls[name]) for name in contestants}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=30, help="at 300 ms a call, and five times as many at none")
    turns = parser.parse_args().turns
    with Model() as model, shop.deployed(model.settings) as deployment, ExitStack() as stack:
        [plain] = deployment.add_agent("plain", 'mode = "auto"')
        [eager] = deployment.add_agent("eager", 'mode = "auto"\nspeculative = true')
        deployment.start()
        deployment.wait_until_ready()
        openai_guardrails = partial(peer, OPENAI, "with_openai_guardrails.py", model.base_url)
        contestants = {
            "ReplyQA": partial(through_replyqa, shop.Client(deployment.url, plain)),
            "ReplyQA, speculative": partial(through_replyqa, shop.Client(deployment.url, eager)),
            "nemoguardrails": stack.enter_context(peer(NEMO, "with_nemoguardrails.py", model.base_url)),
            "openai-guardrails": stack.enter_context(openai_guardrails("facts")),
            "openai-guardrails, parallel": stack.enter_context(openai_guardrails("parallel")),
        }
        instant = race(contestants, model, turns * 5)
        model.delay = 0.3
        slow = race(contestants, model, turns)

    print(f"{'':30}{'calls':>6}{'at 300 ms':>12}{'at 0 ms':>10}")
    for name, (milliseconds, calls) in slow.items():
        print(f"{name:30}{calls:6}{milliseconds:12.0f}{instant[name][0]:10.1f}")
    faster = min(slow["nemoguardrails"][0], slow["openai-guardrails"][0])
    print(f"\nTo the faster peer with its fact check: {slow['ReplyQA'][0] / faster:.2f}")
    print(f"Speculative to parallel: {slow['ReplyQA, speculative'][0] / slow['openai-guardrails, parallel'][0]:.2f}")
    print(f"Own time to nemoguardrails': {instant['ReplyQA'][0] / instant['nemoguardrails'][0]:.2f}")


main()
