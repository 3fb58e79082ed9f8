"""An agent's settings as one plain document: the shape of TOML files, presets, versions and the agents API."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from replyqa.agents.models import Agent, Provider, Stage
from replyqa.configuration.tools import ToolDocument, tools_replace
from replyqa.core.limits import MESSAGE_CHARACTERS
from replyqa.core.validation import StrictSerializer
from replyqa.knowledge.selectors import knowledge_typed
from replyqa.knowledge.services import knowledge_typed_replace
from safety.models import GUARDRAIL_LIMIT, Guardrail

Document = dict[str, Any]
GUARDRAILS_PER_AGENT = 100


class StageDocument(StrictSerializer, serializers.ModelSerializer[Stage]):
    class Meta:
        model = Stage
        fields = ["name", "goal", "next_steps"]


class AgentDocument(StrictSerializer, serializers.ModelSerializer[Agent]):
    """A setting that is left out keeps its present value. A list that is given replaces the present list."""

    provider = serializers.SlugRelatedField(
        "name", queryset=Provider.objects.filter(is_contacts_own=False), allow_null=True, required=False
    )
    voters = serializers.SlugRelatedField(
        "name", queryset=Provider.objects.filter(is_contacts_own=False), many=True, required=False
    )
    guardrails = serializers.ListField(
        child=serializers.CharField(max_length=GUARDRAIL_LIMIT),
        max_length=GUARDRAILS_PER_AGENT,
        required=False,
        write_only=True,
    )
    knowledge = serializers.ListField(
        child=serializers.CharField(max_length=MESSAGE_CHARACTERS), required=False, write_only=True
    )
    stages = StageDocument(many=True, required=False)
    tools = ToolDocument(many=True, required=False)

    class Meta:
        model = Agent
        exclude = ["id", "parent", "version", "created_at"]
        extra_kwargs = {"name": {"required": False}}

    def validate_stages(self, stages: list[Document]) -> list[Document]:
        if len({stage["name"] for stage in stages}) < len(stages):
            raise serializers.ValidationError("Two stages have the same name.")
        return stages

    def validate_tools(self, tools: list[Document]) -> list[Document]:
        if len({tool["name"] for tool in tools}) < len(tools):
            raise serializers.ValidationError("Two tools have the same name.")
        return tools

    def to_representation(self, instance: Agent) -> Document:
        settings = super().to_representation(instance)
        guardrails = Guardrail.objects.filter(agent_key=instance.pk, is_active=True).values_list("text", flat=True)
        lists = {"guardrails": list(guardrails), "knowledge": knowledge_typed(instance)}
        return {name: settings[name] for name in ("slug", "name") if name in settings} | settings | lists

    def save(self, **kwargs: Any) -> Agent:
        given = self.validated_data
        lists = {name: given.pop(name) for name in ("guardrails", "knowledge", "stages", "tools") if name in given}
        if self.instance is None:
            given.setdefault("name", given.get("slug") or kwargs["slug"])
        agent: Agent = super().save(**kwargs)
        _lists_replace(agent, lists)
        return agent


def agent_document(agent: Agent) -> Document:
    return dict(AgentDocument(agent).data)


def _lists_replace(agent: Agent, lists: Mapping[str, Any]) -> None:
    if "guardrails" in lists:
        Guardrail.objects.filter(agent_key=agent.pk, is_active=True).delete()
        Guardrail.objects.bulk_create(Guardrail(agent_key=agent.pk, text=text) for text in lists["guardrails"])
    if "knowledge" in lists and lists["knowledge"] != knowledge_typed(agent):
        knowledge_typed_replace(agent=agent, texts=lists["knowledge"])
    if "tools" in lists:
        tools_replace(agent=agent, documents=lists["tools"])
    if "stages" in lists:
        agent.stages.all().delete()
        Stage.objects.bulk_create(
            Stage(agent=agent, position=position, **stage) for position, stage in enumerate(lists["stages"])
        )
