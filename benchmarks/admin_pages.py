"""Times the queue, the review screen, the dashboard and the lists, with 1,000,000 messages on SQLite.

The database takes several gigabytes of the temporary folder while this runs. Each page is asked for in this process,
through all the middleware, by a reviewer and an analyst of two of the three agents, and by a superuser.
The slowest of them is shown.
The reviewer is in Kathmandu, whose days begin at a quarter past an hour of UTC and so take the most roll-ups.
"""

import argparse
import statistics
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

from benchmarks.scratch import scratch_installation

DAYS, WAITING = 90, 1000
SCREEN_MS, LIST_MS = 200, 1000
FILLED = "filled-by-admin-pages"


def fill(messages: int) -> None:
    from benchmarks.traffic import traffic_make
    from replyqa.agents.models import User
    from tests.support.factories import make_agent, make_user

    agents = [make_agent(slug, mode="autopilot") for slug in ("shop", "outlet", "studio")]
    make_user("reviewer", *agents[:2])
    make_user("analyst", *agents[:2])
    User.objects.update(time_zone="Asia/Kathmandu")
    User.objects.create_superuser("root")
    traffic_make(agents, messages=messages, days=DAYS, waiting=WAITING)


def roll_up() -> None:
    """As a running installation does every minute."""
    from replyqa.analytics.tasks import ROLL_UP_JOB
    from replyqa.core.jobs import job_enqueue, jobs_run_due

    job_enqueue(ROLL_UP_JOB, 0, wake=False)
    jobs_run_due(ROLL_UP_JOB)


def pages() -> list[tuple[str, int, str]]:
    """Each page's name, its target, and its address."""
    from django.urls import reverse
    from django.utils import timezone

    from replyqa.conversations.models import Alert
    from replyqa.review.models import Draft

    draft = Draft.objects.filter(status="pending", agent__slug="shop").latest("pk")
    month, most_columns, whole = ({"since": timezone.localdate() - timedelta(days)} for days in (29, 61, DAYS))
    check = {"failed_check": draft.audit.failed_checks.earliest("pk").check_id if draft.audit else ""}
    lists: list[tuple[str, str, dict[str, Any]]] = [
        ("Dashboard, 30 days", "dashboard", {}),
        ("Dashboard, today", "dashboard", {"since": timezone.localdate()}),
        ("Dashboard, 62 days, each a column", "dashboard", most_columns),
        ("Dashboard, everything", "dashboard", whole),
        ("Dashboard, one agent", "dashboard", {"agent": draft.agent_id}),
        ("High risk", "high_risk_conversations", {}),
        ("High risk, by level and date", "high_risk_conversations", {"level": "crisis", **month}),
        ("High risk, by failed check", "high_risk_conversations", check),
        ("High risk, search", "high_risk_conversations", {"q": "今晚"}),
        ("High risk, fruitless search", "high_risk_conversations", {"q": "zebra"}),
        ("Conversations", "conversations", {}),
        ("Conversations, fruitless search", "conversations", {"q": "zebra"}),
        ("Turns", "turns", {}),
        ("Turns, by level and date", "turns", {"level": "crisis", **month}),
        ("Turns, by failed check", "turns", check),
        ("Turns, slowest of 30 days", "turns", {"order": "slowest", **month}),
        ("Turns, fruitless search", "turns", {"q": "zebra"}),
        ("Assessments", "assessments", {}),
        ("Assessments, disagreements", "assessments", {"disagreed": "true"}),
        ("Assessments, fruitless search", "assessments", {"q": "zebra"}),
        ("Quality audits", "quality_audits", {}),
        ("Quality audits, by check and date", "quality_audits", {"purpose": "draft", **check, **month}),
        ("All drafts", "desk_drafts", {}),
        ("All drafts, overridden by check", "desk_drafts", {"overridden": "true", **check, **month}),
        ("All alerts", "desk_alerts", {}),
    ]
    return [
        ("Queue", SCREEN_MS, reverse("desk_queue")),
        ("Review screen", SCREEN_MS, reverse("desk_draft", args=[draft.pk])),
        ("Alert", SCREEN_MS, reverse("desk_alert", args=[Alert.objects.latest("pk").pk])),
        ("Conversation", SCREEN_MS, reverse("desk_conversation", args=[draft.conversation_id])),
        *((name, LIST_MS, reverse(route, query=query)) for name, route, query in lists),
        ("Trace", LIST_MS, reverse("turn_trace", args=[draft.turn.pk])),
        ("Verdict and similar cases", LIST_MS, reverse("assessment", args=[draft.message.assessment_id])),
    ]


def timed(client: Any, address: str, samples: int) -> tuple[float, float]:
    """The median milliseconds by the clock and of the CPU, after one request that is not counted."""
    times = []
    for _ in range(samples + 1):
        wall, cpu = time.perf_counter(), time.process_time()
        response = client.get(address, headers={"Host": "localhost"})
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
        if response.status_code != 200:
            raise SystemExit(f"{address} answered {response.status_code}.")
    wall, cpu = (statistics.median(column) * 1000 for column in zip(*times[1:], strict=True))
    return wall, cpu


def report(samples: int, only: str) -> None:
    from django.test import Client

    from replyqa.agents.models import User
    from replyqa.conversations.models import Conversation, Message
    from replyqa.pipeline.models import Turn
    from replyqa.review.models import Draft

    clients = {user: Client() for user in User.objects.all()}
    for user, client in clients.items():
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    sizes = {
        "messages": Message.objects.all(),
        "turns": Turn.objects.all(),
        "conversations": Conversation.objects.all(),
        "high-risk": Conversation.objects.filter(high_risk=True),
        "drafts": Draft.objects.all(),
        "waiting": Draft.objects.filter(status="pending"),
    }
    print(", ".join(f"{rows.count():,} {name}" for name, rows in sizes.items()), f"over {DAYS} days.")
    print(f"{f'Medians of {samples}':36} clock ms   CPU ms   target")
    for name, target, address in (page for page in pages() if only.lower() in page[0].lower()):
        wall, cpu = max(timed(client, address, samples) for client in clients.values())
        print(f"{name:36} {wall:8.0f} {cpu:8.0f} {target:8}{'   over' if wall > target else ''}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument("--only", default="", metavar="TEXT", help="time the pages with this in their name")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="fill a new folder, or use one filled earlier")
    options = parser.parse_args()
    filled = options.keep and (options.keep / FILLED).exists()
    if options.keep and not filled and options.keep.exists() and any(options.keep.iterdir()):
        parser.error(f"{options.keep} is neither empty nor wholly filled by this benchmark.")
    with scratch_installation(options.keep):
        if not filled:
            started = time.perf_counter()
            fill(options.messages)
            print(f"Filled in {time.perf_counter() - started:.0f} s.", flush=True)
            if options.keep:
                (options.keep / FILLED).touch()
        started = time.perf_counter()
        roll_up()
        print(f"Rolled up in {time.perf_counter() - started:.0f} s.", flush=True)
        report(options.samples, options.only)
