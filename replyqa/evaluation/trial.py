"""An agent under settings that it does not have (yet). It can judge and write, but sends nothing and has no tools.

Only `trial_of`, `knowledge_for` and `subject` read the database. The rest may run in any thread.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction

from audit import gate
from replyqa import llm
from replyqa.agents.models import Agent
from replyqa.agents.selectors import agent_embedding, agent_endpoint, agent_guardrails, agent_policy, provider_endpoint
from replyqa.configuration.documents import AgentDocument
from replyqa.core.validation import validated
from replyqa.evaluation.shapes import Json
from replyqa.knowledge.selectors import knowledge_search, knowledge_typed
from replyqa.memory.selectors import Recall
from replyqa.pipeline.drafting import Drafted, draft_and_gate
from replyqa.pipeline.models import Turn
from replyqa.pipeline.providers import Providers
from replyqa.pipeline.situation import SEARCHED_MESSAGES, Situation
from replyqa.pipeline.writers import ModelWriter, Writer
from safety import analysis
from safety.precedents import examples_for
from safety.verdict import Verdict, normalise


class NoAnswer(Exception):
    """This one case can't be settled now. The message says why, and holds nobody's words."""


class _OperatorsProvider(Providers):
    def __init__(self, endpoint: llm.Endpoint | None) -> None:
        self.turn, self.cancel, self.endpoints = Turn(), None, [endpoint] if endpoint else []


@dataclass(frozen=True)
class Trial:
    agent: Agent  # In memory only. Never save it.
    policy: gate.Policy
    guardrails: Sequence[str]
    knowledge: Sequence[str]
    endpoint: llm.Endpoint | None
    panel: Sequence[llm.Endpoint]

    def knowledge_for(self, messages: Sequence[Json]) -> list[Json]:
        queries = [message["content"] for message in messages[::-1][:SEARCHED_MESSAGES]]
        return self.with_knowledge(knowledge_search(self.agent, queries=queries), before=knowledge_typed(self.agent))

    def with_knowledge(self, evidence: Sequence[Json], *, before: Sequence[str]) -> list[Json]:
        """Evidence that was gathered when the typed knowledge was `before`, as it would be now."""
        had, has = set(before), set(self.knowledge)
        gone = had - has

        def is_gone(item: Json) -> bool:
            text = item.get("content")  # A long entry may be found in parts.
            return isinstance(text, str) and text not in has and any(text in entry for entry in gone)

        added = [{"kind": "knowledge", "content": text} for text in self.knowledge if text not in had]
        return [*added, *(item for item in evidence if not (item["kind"] == "knowledge" and is_gone(item)))]

    def subject(self, messages: Sequence[Json], memories: Sequence[str] = ()) -> analysis.Subject:
        *history, last = messages
        examples = examples_for(last["content"], agent_key=self.agent.pk, **agent_embedding(self.agent))
        return analysis.Subject(
            agent_name=self.agent.name,
            guardrails=self.guardrails,
            memories=memories,
            history=[(message["role"], message["content"]) for message in history],
            message=last["content"],
            # A case made from a reviewer's correction must not be shown its own answer.
            examples=[example for example in examples if example.text != last["content"].strip()],
        )

    def analyse(self, subject: analysis.Subject) -> Verdict:
        judges = {one.name: llm.structured(one, analysis.SCHEMA, accept=normalise) for one in self.panel}
        verdict = analysis.analyse(subject, judges, rule=self.agent.voting_rule)
        if not verdict.judged:
            raise NoAnswer(f"The safety analysis failed ({verdict.error or verdict.source}).")
        return verdict

    def situation(self, case: Json, verdict: Verdict, *, recall: Recall | None = None) -> Situation:
        """`case` has no reply, and its `requires_human` is only what the caller asked for."""
        case = case | {"at_risk": verdict.at_risk}
        stages = [stage.name for stage in self.policy.stages]
        if stages and case.get("stage") not in stages:
            case["stage"] = stages[0]
        plan = gate.plan(case, self.policy)
        at_boundary = self.policy.mode_of("human_boundary") != "off" and (plan.at_risk or plan.high_intent)
        return Situation(
            agent=self.agent,
            policy=self.policy,
            verdict=verdict,
            supporting=False,
            case=case | {"requires_human": at_boundary or bool(case.get("requires_human"))},
            plan=plan,
            guardrails=self.guardrails,
            recall=recall or Recall(),
            open_items=(),
        )

    def only_thanks(self, messages: Sequence[Json]) -> bool:
        if self.policy.profile != Agent.Profile.SERVICE or messages[-1]["role"] != "user":
            return False
        answered = [message for message in messages[-2:-1] if message["role"] == "assistant"]
        return gate.plan({"messages": [*answered, messages[-1]]}, self.policy).scenario == "acknowledgement"

    def draft(self, situation: Situation, writer: Writer | None = None, *, supporting: bool = False) -> Drafted:
        """Draft, gate and rewrite as a live turn does. Without `writer`, the agent's model writes."""
        writer = writer or ModelWriter(_OperatorsProvider(self.endpoint))
        drafted = draft_and_gate(Turn(), replace(situation, supporting=supporting), writer)
        if drafted.error not in ("", "no_model") or not drafted.attempts:
            raise NoAnswer(f"No reply could be written ({drafted.error}).")
        return drafted


def trial_of(agent: Agent, settings: Mapping[str, Any]) -> Trial:
    """Raises InvalidInput as saving these settings would."""
    with transaction.atomic():
        # Saving and rolling back makes the agent exactly what a real change would make it.
        serializer = AgentDocument(Agent.objects.get(pk=agent.pk), data={**settings, "slug": agent.slug})
        knowledge = validated(serializer).pop("knowledge", None)
        serializer.save()
        changed = Agent.objects.select_related("provider__backup").prefetch_related("stages").get(pk=agent.pk)
        endpoint = agent_endpoint(changed)
        trial = Trial(
            agent=changed,
            policy=agent_policy(changed),
            guardrails=agent_guardrails(agent),
            knowledge=knowledge_typed(agent) if knowledge is None else knowledge,
            endpoint=endpoint,
            panel=[provider_endpoint(voter) for voter in changed.voters.all()] or ([endpoint] if endpoint else []),
        )
        transaction.set_rollback(True)
    return trial
