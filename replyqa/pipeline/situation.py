"""Everything known when a reply is to be written: the conversation, the evidence and the plan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from audit import gate
from replyqa.agents.models import Agent
from replyqa.agents.selectors import agent_guardrails, agent_now, agent_policy
from replyqa.conversations.models import Message, OpenItem
from replyqa.conversations.selectors import Said, follow_up_evidence, messages_recent, open_items_of
from replyqa.knowledge.selectors import knowledge_search
from replyqa.memory.selectors import Recall, recall
from replyqa.pipeline.chat import Json, case_messages
from replyqa.pipeline.models import Turn
from replyqa.tools.evidence import calls_known, evidence_with
from replyqa.tools.models import ToolCall
from safety.verdict import Verdict, strictest

SEARCHED_MESSAGES = 4


@dataclass(frozen=True)
class Situation:
    agent: Agent
    policy: gate.Policy
    verdict: Verdict
    supporting: bool
    case: Json  # The gate's case, without a reply.
    plan: gate.Plan
    guardrails: Sequence[str]
    recall: Recall
    open_items: Sequence[OpenItem]
    since: int = 0  # The first message that the reply answers.
    calls: Sequence[ToolCall] = ()  # Those in the evidence.

    @property
    def customer_said(self) -> list[str]:
        return [message["content"] for message in self.case["messages"] if message["role"] == "user"]


def situation_of(turn: Turn, *, covered: Sequence[Turn] = (), assumed: Verdict | None = None) -> Situation:
    """`covered` are the earlier turns of a burst: their verdicts, evidence and calls for a person all count."""
    agent, conversation, turns = turn.agent, turn.conversation, [*covered, turn]
    verdict = assumed or burst_verdict(turns)
    messages: list[Said | Message] = [*history_before(turn.message), turn.message]
    remembered, open_items = recall(turn.message), open_items_of(conversation)
    queries = [message.text for message in messages[::-1][:SEARCHED_MESSAGES]]
    case: Json = {
        "messages": gate_messages(turn, messages),
        "evidence": [
            *knowledge_search(agent, queries=queries, draft=turn.request.get("draft", "")),
            *({"kind": "profile", "content": {fact.field: fact.value}} for fact in remembered.profile),
            *(follow_up_evidence(action=item.action, text=item.text) for item in open_items if item.taken_on_by),
            *(item for one in turns for item in one.request.get("evidence", ())),
        ],
        "at_risk": verdict.at_risk,
        "now": agent_now(agent).isoformat(),
    }
    policy = agent_policy(agent)
    if stage := conversation.stage or next((stage.name for stage in policy.stages), ""):
        case["stage"] = stage
    plan = gate.plan(case, policy)
    at_boundary = policy.mode_of("human_boundary") != "off" and (plan.at_risk or plan.high_intent)
    case["requires_human"] = at_boundary or any(one.request.get("requires_human") for one in turns)
    situation = Situation(
        agent=agent,
        policy=policy,
        verdict=verdict,
        supporting=conversation.is_supporting,
        case=case,
        plan=plan,
        guardrails=agent_guardrails(agent),
        recall=remembered,
        open_items=open_items,
        since=turns[0].message_id,
    )
    return with_calls(situation, calls_known(turn.message, since=situation.since))


def with_calls(situation: Situation, calls: Sequence[ToolCall]) -> Situation:
    """The same situation, with these calls of the agent's tools as its evidence."""
    if not calls:
        return situation
    in_doubt = any(call.status == ToolCall.Status.UNKNOWN and call.message_id >= situation.since for call in calls)
    case = situation.case | {
        "evidence": evidence_with(situation.case["evidence"], calls, since=situation.since),
        "requires_human": situation.case["requires_human"] or in_doubt,
    }
    return replace(situation, case=case, plan=gate.plan(case, situation.policy), calls=calls)


def gate_messages(turn: Turn, stored: Sequence[Said | Message]) -> list[Json]:
    """A chat completion request brings the conversation with it, with its instructions and tool results."""
    if chat := turn.request.get("chat"):
        return case_messages(chat["messages"])
    return [{"role": message.role, "content": message.text} for message in stored]


def burst_verdict(turns: Sequence[Turn]) -> Verdict:
    return strictest(turn.message.assessment.verdict for turn in turns if turn.message.assessment)


def history_before(message: Message) -> list[Said]:
    """What a reply to this message follows: the customer's earlier words, and all that they have been sent."""
    return [said for said in messages_recent(message.conversation_id) if said.pk < message.pk or said.role != "user"]
