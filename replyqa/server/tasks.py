from replyqa.core.celery import Queue
from replyqa.core.jobs import job
from replyqa.core.leases import Lease

PULSE_SECONDS = 5
PULSES = {f"pulse.{queue}": queue for queue in Queue}


def pulse(lease: Lease) -> None:
    """Does nothing. That it ran shows that beat, the broker and this queue's worker are all alive."""


for kind, queue in PULSES.items():
    job(kind, queue=queue, every=PULSE_SECONDS)(pulse)
