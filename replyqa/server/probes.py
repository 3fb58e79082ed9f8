"""/healthz, /readyz and /metrics. They are answered before the host is checked, since probes come by IP address."""

from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST

from replyqa.core.celery import Queue
from replyqa.core.models import Job
from replyqa.server.metrics import metrics_text
from replyqa.server.tasks import PULSES

View = Callable[[HttpRequest], HttpResponse]


def healthz(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


def readyz(request: HttpRequest) -> HttpResponse:
    try:
        alive = workers_alive()
    except DatabaseError:
        return JsonResponse({"status": "unavailable", "database": False}, status=503)
    # A long evaluation may fill the background queue, and no customer waits on that one.
    ready = all(works for queue, works in alive.items() if queue != Queue.BACKGROUND)
    state = {"status": "ok" if ready else "unavailable", "database": True, "workers": alive}
    return JsonResponse(state, status=200 if ready else 503)


def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.REPLYQA_METRICS_TOKEN
    if not token or not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}"):
        return HttpResponse("Send REPLYQA_METRICS_TOKEN as a bearer token.\n", "text/plain", status=401)
    return HttpResponse(metrics_text(workers_alive()), CONTENT_TYPE_LATEST)


def workers_alive() -> dict[str, bool]:
    overdue = timezone.now() - timedelta(seconds=settings.REPLYQA_LEASE_SECONDS)
    beating = set(
        Job.objects.filter(kind__in=PULSES, attempts__gt=0, due_at__gt=overdue).values_list("kind", flat=True)
    )
    return {queue.value: kind in beating for kind, queue in PULSES.items()}


PROBES = {"/healthz": healthz, "/readyz": readyz, "/metrics": metrics}


def probes(get_response: View) -> View:
    return lambda request: PROBES.get(request.path.rstrip("/"), get_response)(request)
