"""Times the search of 10,000 knowledge entries, and counts how often the row that was asked about comes first.

The catalogue is generated from a few words, so its rows are much alike: each word is in hundreds of them. The questions
name their item in the catalogue's own words. They say nothing about finding an entry by a paraphrase.
"""

import random
import statistics
import time
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from benchmarks.scratch import scratch_installation

if TYPE_CHECKING:
    from replyqa.agents.models import Agent

QUESTIONS, DIMENSIONS = 200, 1536
ENGLISH = (
    "Alder Brook Cove Dale Fern Glen Haven Isle Juniper Kestrel",
    "black white green blue grey",
    "oak pine walnut steel bamboo glass maple teak rattan marble",
    "desk chair shelf lamp wardrobe bed sofa stool mirror bench",
)
CHINESE = (
    "青山 白鹭 听雨 松风 云栖 远帆 晨曦 星河 竹影 归舟",
    "黑色 白色 绿色 蓝色 灰色",
    "橡木 松木 胡桃木 钢制 竹制 玻璃 枫木 柚木 藤编 大理石",
    "书桌 餐椅 书架 台灯 衣柜 双人床 沙发 圆凳 镜子 长凳",
)
# The words of an item, what joins them, a file's header, and a conversation from its newest message back.
LANGUAGES = {
    "English": (ENGLISH, " ", "Item,Price,Stock", ["How much is the {}?", "What would you like?", "Do you deliver?"]),
    "Chinese": (CHINESE, "", "商品,价格,库存", ["请问{}多少钱？", "您想看看什么？", "你们送货吗？"]),
}


def main() -> None:
    from audit.events import SYSTEM
    from replyqa.agents.models import Provider
    from replyqa.configuration.services import agent_save
    from replyqa.core.jobs import jobs_run_due
    from replyqa.knowledge.services import source_import
    from tests.support.model_server import ModelServer, Raw

    agent = agent_save(document={"slug": "shop"}, actor=SYSTEM)
    asked, chance = {}, random.Random(0)
    started = time.process_time()
    for language, (words, joiner, header, (question, *earlier)) in LANGUAGES.items():
        items = [joiner.join(parts) for parts in product(*map(str.split, words))]
        rows = [f"{item},{chance.randrange(50, 5000)},{chance.randrange(99)}" for item in items]
        content = "\n".join([header, *rows]).encode()
        source_import(agent=agent, filename=f"{language}.csv", content=content, actor=SYSTEM)
        asked[language] = {item: [question.format(item), *earlier] for item in chance.sample(items, QUESTIONS)}
    print(f"Imported {agent.knowledge.count():,} entries in {time.process_time() - started:.1f} s of CPU")
    report = partial(searches_report, agent, asked)
    report("words")

    with ModelServer() as server:
        server.answer("embeddings", lambda body: Raw({"data": random_vectors(len(body["input"]), chance)}))
        agent.provider = Provider.objects.create(name="p", base_url=server.base_url, model="m", embedding_model="e")
        agent.save()
        source_import(agent=agent, filename="rule.txt", content=b"We open at nine.", actor=SYSTEM)
        jobs_run_due()
        report(f"words and {DIMENSIONS} dimensions")


def random_vectors(count: int, chance: random.Random) -> list[dict[str, object]]:
    return [{"index": index, "embedding": chance.choices(range(-9, 10), k=DIMENSIONS)} for index in range(count)]


def searches_report(agent: "Agent", asked: dict[str, dict[str, list[str]]], method: str) -> None:
    print(f"\nBy {method}. The first search, which loads the index: {searched(agent, ['desk'])[1]:.0f} ms")
    for language, conversations in asked.items():
        firsts, wall, cpu = zip(*(searched(agent, queries) for queries in conversations.values()), strict=True)
        right = sum(item == first for item, first in zip(conversations, firsts, strict=True))
        print(f"  {language}: {spread(wall)}; CPU {spread(cpu)}; right row first {right} of {len(firsts)}")


def searched(agent: "Agent", queries: Sequence[str]) -> tuple[str, float, float]:
    """The item that came first, and the milliseconds taken by the clock and on the CPU."""
    from replyqa.knowledge.selectors import knowledge_search

    wall, cpu = time.perf_counter(), time.process_time()
    found = knowledge_search(agent, queries=queries)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return next(iter(found[0]["content"].values())) if found else "", wall * 1000, cpu * 1000


def spread(times: Sequence[float]) -> str:
    return f"median {statistics.median(times):.1f} ms, p95 {statistics.quantiles(times, n=20)[-1]:.1f} ms"


if __name__ == "__main__":
    with scratch_installation():
        main()
