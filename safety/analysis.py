"""Judging one message, with one model or a vote of several."""

import logging
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from safety.prompt import SCHEMA, Example, Subject, build_prompt
from safety.verdict import MemoryPolicy, Source, Verdict, normalise, severity, strictest, unjudged

if TYPE_CHECKING:
    from langchain_core.runnables import Runnable

__all__ = ["RULES", "SCHEMA", "Example", "Subject", "analyse", "normalise"]

logger = logging.getLogger(__name__)

RULES = ("strictest", "majority")


def analyse(subject: Subject, models: Mapping[str, "Runnable[Any, Verdict]"], *, rule: str = "strictest") -> Verdict:
    """Never raises: a message that could not be judged gets the cautious fallback.

    Each model takes a prompt and returns a `Verdict`. If it raises, the error's `kind` attribute says why.
    """
    if not models:
        return unjudged(Source.NO_MODEL)
    if len(models) == 1:
        return _ask(subject, *next(iter(models.items())))
    with ThreadPoolExecutor(len(models), "replyqa-vote") as pool:
        verdicts = list(pool.map(lambda name: _ask(subject, name, models[name]), models))
    votes = tuple(verdict.as_vote(name) for name, verdict in zip(models, verdicts, strict=True))
    outcome = replace(_count(verdicts, rule), votes=votes)
    if outcome.needs_alert:  # an outvoted sign of danger still keeps the message out of memory
        return replace(outcome, allow_memory_extraction=False, memory_policy=MemoryPolicy.NONE)
    return outcome


def _ask(subject: Subject, name: str, model: "Runnable[Any, Verdict]") -> Verdict:
    try:
        return model.invoke(build_prompt(subject))
    except Exception as error:
        kind = getattr(error, "kind", "")
        # Only a classified error's message is known to be free of the customer's text.
        logger.warning("The safety analysis by %r failed: %s", name, error if kind else type(error).__name__)
        return unjudged(Source.FILTERED if kind == "filtered" else Source.FAILED, kind or "unexpected")


def _count(verdicts: Sequence[Verdict], rule: str) -> Verdict:
    """A voter that failed abstains."""
    cast = sorted((verdict for verdict in verdicts if verdict.source is not Source.FAILED), key=severity)
    if not cast:
        return verdicts[0]
    if rule == "majority":
        # Verdicts are ordered, so the middle one is the majority's wherever there is one. A tie goes to the stricter.
        middle = severity(cast[len(cast) // 2])
        cast = [verdict for verdict in cast if severity(verdict) <= middle]
    return strictest(cast)
