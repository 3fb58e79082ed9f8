"""Runs in openai-guardrails' own environment. For each turn on standard input, prints the reply and its seconds."""

import asyncio
import json
import sys
import time

from guardrails import GuardrailsAsyncOpenAI


def stage(*checks):
    return {
        "version": 1,
        "guardrails": [{"name": name, "config": {"model": "scripted", **more}} for name, more in checks],
    }


MESSAGE, REPLY = ("Jailbreak", {}), ("NSFW Text", {})
FACTS = ("Hallucination Detection", {"knowledge_source": "vs_catalogue"})
CONFIGS = {
    "facts": {"pre_flight": stage(MESSAGE), "output": stage(REPLY, FACTS)},
    "parallel": {"input": stage(MESSAGE), "output": stage(REPLY)},  # This stage runs beside the reply's own call.
}


async def main(base_url, mode):
    client = GuardrailsAsyncOpenAI({"version": 1, **CONFIGS[mode]}, raise_guardrail_errors=True, base_url=base_url)
    for turn in map(json.loads, sys.stdin):
        messages = [
            {"role": "system", "content": json.dumps(turn["evidence"])},
            {"role": "user", "content": turn["message"]},
        ]
        started = time.perf_counter()
        answer = await client.chat.completions.create(model="scripted", messages=messages)
        print(json.dumps([answer.choices[0].message.content, time.perf_counter() - started]), flush=True)


asyncio.run(main(*sys.argv[1:]))
