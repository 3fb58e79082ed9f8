"""How lower parts tell higher ones what happened, without importing them."""

from enum import StrEnum

from django.dispatch import Signal


class News(StrEnum):
    HELD = "turn.held"
    CRISIS = "alert.crisis"
    ALERT = "alert.raised"
    OVERDUE = "review.overdue"
    DELIVERY_FAILED = "delivery.failed"


# Sent inside the transaction that made it true, so a receiver only writes rows and enqueues jobs.
# Arguments: `sender` (a News), `conversation`, and `subject` (the Draft, Alert or Delivery).
announced = Signal()

# Sent after an UPDATE of turns that goes round `save()`, for the dashboard's roll-ups.
# Arguments: `sender` (Turn), and `created`, the times at which they were made.
turns_updated = Signal()
