"""The Celery application. Its only tasks run a job and sweep for jobs that are due."""

from enum import StrEnum
from typing import Any

from celery import Celery
from django.conf import settings


class Queue(StrEnum):
    """Each queue has threads of its own, so a crisis never waits behind slower work."""

    URGENT = "urgent"
    REPLIES = "replies"
    DELIVERIES = "deliveries"
    BACKGROUND = "background"


def celery_app() -> Celery:
    made = Celery("replyqa", set_as_current=False, fixups=[])
    made.add_defaults(_configuration)
    return made


def _configuration() -> dict[str, Any]:
    return {
        "broker_url": settings.CELERY_BROKER_URL,
        "broker_transport_options": {"polling_interval": 0.05, "socket_connect_timeout": 1},
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        "task_default_queue": Queue.URGENT.value,
        "task_ignore_result": True,
        "task_publish_retry": False,  # The sweep makes up for a lost wake-up, so no request waits on the broker.
        "worker_hijack_root_logger": False,
        "worker_enable_remote_control": False,
        "beat_schedule": {"sweep": {"task": "replyqa.sweep", "schedule": 1.0, "options": {"expires": 5}}},
    }


app = celery_app()
app.set_default()
