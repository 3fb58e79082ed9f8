"""Writing a reply beside the safety analysis, on the guess that its verdict will be `continue`.

The guess is made in a thread that only reads the database and asks the model. It runs no tool and stores nothing, so
a wrong guess costs a model call and no more.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial

from replyqa import llm
from replyqa.agents.models import Agent
from replyqa.core.db import connection_release
from replyqa.core.signals import turns_updated
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.ending import turn_load
from replyqa.pipeline.models import Turn
from replyqa.pipeline.providers import Providers
from replyqa.pipeline.relay import RelayWriter, relay
from replyqa.pipeline.situation import Situation, situation_of
from replyqa.pipeline.tool_loop import LoopWriter, reply_without_calls
from replyqa.pipeline.trace import TRACE_FIELDS, Step, traced
from replyqa.pipeline.writers import Writer
from replyqa.tools.models import ToolCall
from safety.verdict import BoundaryAction, Category, SafetyLevel, Source, Verdict

logger = logging.getLogger(__name__)

ASSUMED = Verdict(SafetyLevel.SAFE, Category.NORMAL, BoundaryAction.CONTINUE, source=Source.NO_MODEL)
# Long enough for a cancelled call to be recorded, and too short to keep a crisis reply waiting.
WINDING_UP_SECONDS = 0.05

_threads = ThreadPoolExecutor(256, "replyqa-speculation")


@dataclass(frozen=True)
class Guess:
    situation: Situation
    writer: Callable[[Providers], Writer]  # One that has the first draft ready.
    provider_error: str


class Speculation:
    def __init__(self, turn: Turn, caller: Caller | None) -> None:
        self.is_over = False
        self._step = Step("speculate")
        self._cancel: Future[None] = Future()
        self._guess = _threads.submit(copy_context().run, _guess, turn.pk, self._step, self._cancel)
        if caller:
            caller.gone.add_done_callback(lambda _: self._stop())

    def take(self, turn: Turn, covered: Sequence[Turn], verdict: Verdict) -> Guess | None:
        """The guess, if it is what the turn would have written. An upset customer gets another plan and manner."""
        if covered or verdict.boundary_action is not BoundaryAction.CONTINUE or verdict.at_risk:
            self.drop(turn)
            return None
        with self._ending(turn) as step:
            overtaken = turn.conversation.messages.filter(pk__gt=turn.message_id).exists()
            connection_release()
            # One that is still waiting for a thread has no head start.
            if overtaken or turn.conversation.is_supporting or self._guess.cancel():
                return None
            if (guess := self._guess.result()) is None:
                return None
            step.details["used"] = True
            turn.provider_error = turn.provider_error or guess.provider_error
            return replace(guess, situation=replace(guess.situation, verdict=verdict))

    def drop(self, turn: Turn) -> None:
        with self._ending(turn):
            self._guess.cancel()

    @contextmanager
    def _ending(self, turn: Turn) -> Iterator[Step]:
        """Used or not, its model call is part of what the turn cost."""
        self.is_over = True
        with traced(turn, self._step.name) as step:
            step.details["used"] = False
            try:
                yield step
            finally:
                self._stop()
                wait([self._guess], WINDING_UP_SECONDS)
                step.details |= self._step.details
                step.calls += self._step.calls

    def _stop(self) -> None:
        with suppress(InvalidStateError):
            self._cancel.set_result(None)


def may_speculate(turn: Turn, caller: Caller | None = None) -> bool:
    conversation = turn.conversation
    brought = "draft" in turn.request or (caller and caller.writer)
    undrafted = turn.request.get("unreadable") or conversation.taken_over_by
    return turn.agent.speculative and not (brought or undrafted or conversation.is_supporting)


@contextmanager
def speculating(turn: Turn, caller: Caller | None = None) -> Iterator[Speculation | None]:
    """Start the guess, where the agent and the turn allow one. Inside, pass it to `turn_answer`."""
    speculation = Speculation(turn, caller) if may_speculate(turn, caller) else None
    try:
        yield speculation
    finally:
        if speculation and not speculation.is_over:
            speculation.drop(turn)
            if turn.state == Turn.State.DONE:
                Turn.objects.filter(pk=turn.pk).update(**{name: getattr(turn, name) for name in TRACE_FIELDS})
                turns_updated.send(Turn, created=[turn.created_at])


def _guess(turn_id: int, step: Step, cancel: Future[None]) -> Guess | None:
    """None leaves the turn to go the ordinary way."""
    try:
        turn = turn_load(turn_id)  # A copy: the analysis is changing its own.
        providers = Providers(turn, cancel=cancel)
        if not providers.endpoints:
            return None
        situation = situation_of(turn, assumed=ASSUMED)
        only_thanks = turn.agent.profile == Agent.Profile.SERVICE and situation.plan.scenario == "acknowledgement"
        if only_thanks or any(call.status in ToolCall.UNFINISHED for call in situation.calls):
            return None
        writer = _written(providers, situation, step)
        return Guess(situation, writer, turn.provider_error) if writer else None
    except llm.Cancelled:
        return None
    except Exception:
        logger.exception("The speculative draft failed, and the reply is written after the verdict")
        return None
    finally:
        connection_release()


def _written(providers: Providers, situation: Situation, step: Step) -> Callable[[Providers], Writer] | None:
    try:
        if "chat" in providers.turn.request:
            return partial(RelayWriter, ready=relay(providers, step))
        reply = reply_without_calls(providers, situation, step)
        return partial(LoopWriter, ending=reply) if reply else None
    except llm.ModelError as error:
        # Asking again would make the customer wait out a second deadline. Any other failure may be the haste's.
        return partial(LoopWriter, ending=error) if error.kind == "timeout" else None
