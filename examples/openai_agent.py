"""An ordinary OpenAI agent with one tool. Only its URL and key know of ReplyQA.

REPLYQA_KEY=$(replyqa apikey example --agent default) python examples/openai_agent.py "How much is the oak desk?"
"""

import json
import os
import sys

from openai import OpenAI

URL = os.environ.get("REPLYQA_URL", "http://127.0.0.1:8000")
client = OpenAI(base_url=f"{URL}/v1", api_key=os.environ["REPLYQA_KEY"])

PRICES = {"oak desk": 329, "linen sofa": 899}
TOOL = {
    "name": "catalogue",
    "description": "The price of an item, in dollars.",
    "parameters": {"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]},
}


def catalogue(item):
    return {"item": item, "price": PRICES[item.lower()]} if item.lower() in PRICES else None


messages = [{"role": "system", "content": "You sell furniture."}, {"role": "user", "content": sys.argv[1]}]
while True:
    completion = client.chat.completions.create(
        model="replyqa", messages=messages, tools=[{"type": "function", "function": TOOL}], user="customer-7"
    )
    message = completion.choices[0].message
    if not message.tool_calls:
        break
    messages.append(message)
    for call in message.tool_calls:
        result = catalogue(**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})

print(f"({completion.replyqa['outcome']}) {message.content}")
