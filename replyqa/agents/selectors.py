"""An agent's settings, as the plain values that the gate, the safety package and the model client take."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from audit import gate
from replyqa.agents.models import Agent, Provider, Stage, User
from replyqa.core.prepared import prepared
from replyqa.core.sealing import UnreadableSecret, unseal
from replyqa.llm import Endpoint, embed
from safety.models import Guardrail
from safety.replies import fixed_reply

# The safety analysis waits for this search, and character n-grams stand in when it runs out.
PRECEDENT_SEARCH_SECONDS = 3.0


def agents_of(user: User) -> QuerySet[Agent]:
    """The agents whose data this user may see: those assigned, and those that their app keys made."""
    if user.is_superuser:
        return Agent.objects.all()
    assigned = user.agents.values("pk")
    return Agent.objects.filter(Q(pk__in=assigned) | Q(parent__in=assigned))


def agent_policy(agent: Agent, *, with_stages: bool = True) -> gate.Policy:
    stages = agent_stages(agent) if with_stages else []
    return gate.Policy(
        profile=agent.profile,
        threshold=agent.threshold,
        modes=agent.check_modes,
        weights=agent.check_weights,
        max_chinese_characters=agent.max_chinese_characters,
        max_english_words=agent.max_english_words,
        words=agent.word_lists,
        business_goal=agent.business_goal,
        stages=tuple(gate.Stage(stage.name, tuple(stage.next_steps)) for stage in stages),
    )


def agent_stages(agent: Agent) -> list[Stage]:
    is_prefetched = "stages" in getattr(agent, "_prefetched_objects_cache", ())
    return list(agent.stages.all()) if is_prefetched else _stages_of(agent.pk)


@prepared
def _stages_of(agent_id: int) -> QuerySet[Stage]:
    return Stage.objects.filter(agent=agent_id)


def agent_guardrails(agent: Agent) -> list[str]:
    """The active rules for this agent and for every agent, oldest first.

    With a parent, its rules count too, and the agent's own come last: they can't crowd any out of a prompt.
    """
    rules = _guardrails(agent.pk, agent.parent_id or agent.pk)
    return [text for key, text in sorted(rules, key=lambda rule: bool(agent.parent_id) and rule[0] == agent.pk)]


@prepared
def _guardrails(agent_id: int, parent_id: int) -> QuerySet[Guardrail, Any]:
    theirs = Q(agent_key=agent_id) | Q(agent_key=parent_id) | Q(agent_key=None)
    return Guardrail.objects.filter(theirs, is_active=True).values_list("agent_key", "text")


def agent_now(agent: Agent) -> datetime:
    return timezone.localtime(timezone=ZoneInfo(agent.time_zone)).replace(microsecond=0)


def agent_fixed_reply(agent: Agent, key: str, language: str) -> str:
    return fixed_reply(
        key, language=language, region=agent.region, overrides=agent.fixed_replies, crisis_line=agent.crisis_line
    )


def agent_endpoint(agent: Agent) -> Endpoint | None:
    """The agent's provider, else the default one, else None."""
    return provider_endpoint(agent.provider) if agent.provider else default_endpoint()


def agent_embedding(agent: Agent) -> dict[str, Any]:
    """The `embed` and `embedding_model` arguments of a search for precedents. Never a contact's own provider."""
    endpoint = agent_endpoint(agent)
    if endpoint is None or not endpoint.embedding_model:
        return {}

    def vectors(texts: Sequence[str]) -> list[list[float]]:
        return embed(replace(endpoint, timeout=min(endpoint.timeout, PRECEDENT_SEARCH_SECONDS)), texts)

    return {"embed": vectors, "embedding_model": endpoint.embedding_model}


def default_endpoint() -> Endpoint | None:
    if not (settings.REPLYQA_LLM_BASE_URL and settings.REPLYQA_LLM_MODEL):
        return None
    return Endpoint(
        name="default",
        base_url=settings.REPLYQA_LLM_BASE_URL,
        api_key=settings.REPLYQA_LLM_API_KEY,
        model=settings.REPLYQA_LLM_MODEL,
        wire_api=settings.REPLYQA_LLM_WIRE_API,
        output_method=settings.REPLYQA_LLM_OUTPUT_METHOD,
        timeout=settings.REPLYQA_LLM_TIMEOUT,
        mask_identifiers=settings.REPLYQA_LLM_MASK_IDENTIFIERS,
    )


def provider_endpoint(provider: Provider, *, with_backup: bool = True) -> Endpoint:
    try:
        api_key = unseal(provider.sealed_api_key)
    except UnreadableSecret:
        api_key = ""  # The provider then refuses the call, and the turn goes on as for any bad key.
    backup = provider.backup if with_backup else None
    return Endpoint(
        name=provider.name,
        base_url=provider.base_url,
        api_key=api_key,
        model=provider.model,
        wire_api=provider.wire_api,
        output_method=provider.output_method,
        reasoning_effort=provider.reasoning_effort,
        temperature=provider.temperature,
        extra_body=provider.extra_body,
        timeout=provider.timeout,
        embedding_model=provider.embedding_model,
        mask_identifiers=provider.mask_identifiers,
        trusted=not provider.is_contacts_own,
        backup=provider_endpoint(backup, with_backup=False) if backup else None,
    )
