"""Times WeCom's and Chatwoot's callbacks while every model call takes 10 seconds.

ReplyQA runs as `replyqa start`, on SQLite, in its own process. The services and the model are the tests' stand-ins.
Each message is from a new customer, and they keep coming for longer than a turn takes, so callbacks meet analysis,
drafting and delivery under way.
"""

import argparse
import statistics
import time
from collections import defaultdict
from collections.abc import Callable

from benchmarks.scratch import scratch_installation

MODEL_SECONDS, ROUNDS, TARGET_MS = 10, 30, 200


def slowly(answer: object) -> Callable[[object], object]:
    """The scripted server's own `Delay` polls, which would take time from the thread that is measuring."""

    def answer_late(_request: object) -> object:
        time.sleep(MODEL_SECONDS)
        return answer

    return answer_late


def main(rate: float) -> None:
    from django.conf import settings

    from replyqa.delivery.models import Delivery
    from tests.channels.steps import KNOWLEDGE
    from tests.support.chatwoot_server import ChatwootServer
    from tests.support.connecting import make_channel
    from tests.support.factories import QUESTION, drafted, make_agent
    from tests.support.model_server import ModelServer, verdict
    from tests.support.serving import Installation, eventually
    from tests.support.wecom_server import WeComServer

    with ModelServer() as model, WeComServer() as wecom, ChatwootServer() as chatwoot:
        model.answer("SafetyVerdict", slowly(verdict()))
        model.answer("ReplyDraft", slowly(drafted()))
        agent = make_agent(mode="autopilot", profile="facts", knowledge=[KNOWLEDGE])
        environment = {
            "DATABASE_URL": f"sqlite:///{settings.DATABASES['default']['NAME']}",
            "REPLYQA_SECRET_KEY": settings.SECRET_KEY,
            "REPLYQA_LLM_BASE_URL": model.base_url,
            "REPLYQA_LLM_MODEL": "scripted",
            "REPLYQA_WECOM_API_URL": wecom.api_url,
            "REPLYQA_ALLOWED_PRIVATE_HOSTS": "127.0.0.1",
        }
        times: dict[str, list[float]] = defaultdict(list)
        with Installation(settings.REPLYQA_HOME / "server", environment).started() as replyqa:
            make_channel(agent, "wecom_kf", wecom, served=replyqa.url)
            make_channel(agent, "chatwoot", chatwoot, served=replyqa.url)
            for number in range(1, ROUNDS + 1):
                for name, service, who in (
                    ("微信客服", wecom, {"user": f"wm{number}"}),
                    ("Chatwoot", chatwoot, {"number": number}),
                ):
                    started = time.perf_counter()
                    service.customer_writes(QUESTION, **who).raise_for_status()
                    times[name].append((time.perf_counter() - started) * 1000)
                    time.sleep(max(started + 1 / rate - time.perf_counter(), 0))
            delivered = Delivery.objects.filter(status=Delivery.Status.DELIVERED)
            eventually(lambda: delivered.count() == 2 * ROUNDS, timeout=600, pause=1)
        replies = {
            "微信客服": sum(len(chat.received) for chat in wecom.chats.values()),
            "Chatwoot": sum(len(chat.public) for chat in chatwoot.chats.values()),
        }
    print(f"| Channel | Callbacks | Median | 95th percentile | Slowest | Over {TARGET_MS} ms | Replies |")
    print("| --- " * 7 + "|")
    for name, taken in times.items():
        spread = (statistics.median(taken), statistics.quantiles(taken, n=20, method="inclusive")[-1], max(taken))
        late = sum(one > TARGET_MS for one in taken)
        print(
            "|", " | ".join(map(str, [name, len(taken), *(f"{ms:.0f} ms" for ms in spread), late, replies[name]])), "|"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=float, default=1, help="messages a second (default: 1)")
    arguments = parser.parse_args()
    with scratch_installation():
        main(arguments.rate)
