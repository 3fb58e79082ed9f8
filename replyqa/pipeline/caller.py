from concurrent.futures import Future
from dataclasses import dataclass, field

from replyqa.pipeline.writers import Writer
from safety.verdict import Verdict


@dataclass(frozen=True)
class Caller:
    """Somebody who is waiting for the turn and will hand its reply to the customer."""

    gone: Future[None] = field(default_factory=Future)  # Resolved when they disconnect.
    verdict: Verdict | None = None  # Sample data brings these two, in place of a model.
    writer: Writer | None = None


def is_waiting(caller: Caller | None) -> bool:
    return caller is not None and not caller.gone.done()
