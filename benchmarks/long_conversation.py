"""Times a turn, and measures its prompt, in conversations of 10 to 10,000 turns.

The model is the scripted server, which answers at once, so the time is ReplyQA's own. Each conversation's past is
copied from one real turn, and its contact has one memory for every second turn, up to the most that are kept.
"""

import random
import statistics
import time
from collections import defaultdict
from typing import TYPE_CHECKING

from benchmarks.scratch import scratch_installation

if TYPE_CHECKING:
    from replyqa.pipeline.models import Turn

LENGTHS, SAMPLES = (10, 100, 1000, 10_000), 20
STORY = "We walked along the river to the old mill, and talked about what to plant in the garden this spring. " * 4
PLANTS = (
    "roses tulips lilies ferns beans peas leeks onions carrots radishes melons pears plums cherries figs grapes "
    "poppies daisies violets orchids irises asters lupins peonies dahlias pansies turnips squashes peppers berries"
)


def main() -> None:
    from django.conf import settings
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from replyqa.core.jobs import jobs_run_due
    from tests.support.factories import drafted, make_agent, submit
    from tests.support.model_server import ModelServer

    chance = random.Random(0)
    figures: dict[int, list[tuple[float, ...]]] = defaultdict(list)
    with ModelServer() as server:
        settings.REPLYQA_LLM_BASE_URL, settings.REPLYQA_LLM_MODEL = server.base_url, "scripted"
        server.answer("ReplyDraft", lambda _body: drafted(reply(chance)))
        agent = make_agent(mode="autopilot", profile="companion")
        for length in LENGTHS:
            first = submit(agent, STORY, conversation=str(length), evidence=[])
            jobs_run_due()
            lengthen(first, length)
        for sample in range(SAMPLES):
            for length in LENGTHS:  # In turns, so that a busy moment slows them all alike.
                with CaptureQueriesContext(connection) as queries:
                    wall, cpu = time.perf_counter(), time.process_time()
                    turn = submit(agent, f"{STORY} Day {sample}.", conversation=str(length), evidence=[])
                    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
                if turn.outcome != "sent":
                    raise SystemExit(f"A turn was {turn.outcome}, so it is not the path to be timed.")
                prompt = server.calls("ReplyDraft")[-1]["messages"][:-1]
                size, started = sum(len(message["content"]) for message in prompt), time.process_time()
                jobs_run_due()
                figures[length].append((wall, cpu, time.process_time() - started, len(queries), size))

    print(f"Medians of {SAMPLES} turns, and the longest prompt. Its budget is {agent.context_budget:,} characters.")
    print("earlier turns   clock ms   CPU ms   remembering, CPU ms   queries   prompt")
    for length, samples in figures.items():
        wall, cpu, remembering, queries = (statistics.median(column) for column in list(zip(*samples, strict=True))[:4])
        times = f"{wall * 1000:10.1f} {cpu * 1000:8.1f} {remembering * 1000:21.1f}"
        print(f"{length:13,} {times} {queries:9.0f} {max(sample[-1] for sample in samples):8,}")


def reply(chance: random.Random) -> str:
    """Each is different, or the gate would hold it as a repeat."""
    return "I like the {} and {}, with {} by the {}, {} and {}.".format(*chance.sample(PLANTS.split(), 6))


def lengthen(first: "Turn", length: int) -> None:
    from replyqa.memory.merging import MOST_KEPT
    from replyqa.memory.models import Memory, Summary
    from tests.support.history import turn_repeat

    turns = turn_repeat(first, length - 1)
    Summary.objects.filter(pk=first.conversation_id).update(text=STORY, read_up_to=turns[-1].delivery.message_id)
    Memory.objects.bulk_create(
        Memory(contact=turn.message.sender, message=turn.message, text=f"Planted {turn.pk} tulips.", quote=STORY[:50])
        for turn in turns[::2][: MOST_KEPT[Memory.Kind.FACT]]
    )


if __name__ == "__main__":
    with scratch_installation():
        main()
