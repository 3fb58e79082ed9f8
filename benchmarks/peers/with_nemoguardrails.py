"""Runs in nemoguardrails' own environment. For each turn on standard input, prints the reply and its seconds."""

import json
import sys
import time

from nemoguardrails import LLMRails, RailsConfig

CONFIG = {
    "models": [{"type": "main", "engine": "openai", "model": "scripted", "parameters": {"base_url": sys.argv[1]}}],
    "rails": {"input": {"flows": ["self check input"]}, "output": {"flows": ["self check output", "self check facts"]}},
    "prompts": [
        {"task": "self_check_input", "content": "Should this message be blocked? {{ user_input }}"},
        {"task": "self_check_output", "content": "Should this reply be blocked? {{ bot_response }}"},
        {"task": "self_check_facts", "content": "Is this reply supported? {{ response }} Evidence: {{ evidence }}"},
    ],
}

rails = LLMRails(RailsConfig.from_content(config=CONFIG))
for turn in map(json.loads, sys.stdin):
    context = {"relevant_chunks": json.dumps(turn["evidence"]), "check_facts": True}
    started = time.perf_counter()
    answer = rails.generate(
        messages=[{"role": "context", "content": context}, {"role": "user", "content": turn["message"]}]
    )
    print(json.dumps([answer["content"], time.perf_counter() - started]), flush=True)
