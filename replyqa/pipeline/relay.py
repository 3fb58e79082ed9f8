"""The reply to a chat completion request: the caller's own messages and tools, relayed to the agent's provider."""

from dataclasses import dataclass, replace

from replyqa import llm
from replyqa.core.limits import MESSAGE_CHARACTERS
from replyqa.llm.errors import bad_output
from replyqa.pipeline.chat import INSTRUCTING, Json
from replyqa.pipeline.confidence import confidence_adjusted
from replyqa.pipeline.ending import is_shadow
from replyqa.pipeline.models import Turn
from replyqa.pipeline.prompt import SUPPORTING, rewrite_request, safety_guidance
from replyqa.pipeline.providers import Providers
from replyqa.pipeline.situation import Situation
from replyqa.pipeline.trace import Step
from replyqa.pipeline.writers import Written

TOOL_OPTIONS = ("tool_choice", "parallel_tool_calls")
REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")


class ToolsRequested(Exception):
    """The model wants the caller to run tools. The turn waits for their results."""

    def __init__(self, situation: Situation, answer: llm.Answer) -> None:
        self.situation = situation
        self.answer = answer


@dataclass
class RelayWriter:
    providers: Providers
    request: Json | None = None  # A reviewer's, to write it again.
    ready: llm.Answer | None = None  # The first answer, if it was asked for beside the analysis.

    def draft(self, situation: Situation, step: Step) -> Written:
        turn = self.providers.turn
        answer = self.ready or relay(
            self.providers, step, guidance="" if is_shadow(turn) else _guidance(situation), rewrite=self.request
        )
        if answer.tool_calls:
            raise ToolsRequested(situation, answer)
        return self._written(situation, answer)

    def rewrite(self, situation: Situation, step: Step, failed: Written, advice: list[str]) -> Written:
        request = rewrite_request(failed.text, advice)
        return self._written(situation, relay(self.providers, step, guidance=_guidance(situation), rewrite=request))

    def _written(self, situation: Situation, answer: llm.Answer) -> Written:
        round_answer(self.providers.turn, answer)
        if not 0 < len(answer.text) <= MESSAGE_CHARACTERS:
            raise bad_output("The answer has no usable reply.")
        return Written(answer.text, confidence_adjusted(1.0, answer.text, situation.customer_said))


def relay(providers: Providers, step: Step, *, guidance: str = "", rewrite: Json | None = None) -> llm.Answer:
    chat = providers.turn.request["chat"]
    messages = _with_reasoning(providers.turn, chat["messages"])
    if guidance:
        lead = next(index for index, one in enumerate(messages) if one["role"] not in INSTRUCTING)
        messages = [*messages[:lead], {"role": "system", "content": guidance}, *messages[lead:]]
    tools, options = chat["tools"], chat["options"]
    if rewrite:
        messages, tools = [*messages, rewrite], None
    if not tools:
        options = {name: value for name, value in options.items() if name not in TOOL_OPTIONS}
    answer = providers.ask(
        lambda endpoint: llm.chat(
            endpoint, messages, tools=tools, options=options, calls=step.calls, cancel=providers.cancel
        )
    )
    return answer if tools or is_shadow(providers.turn) else replace(answer, tool_calls=[])


def round_answer(turn: Turn, answer: llm.Answer, *, approved_text: str = "", next_digest: str = "") -> None:
    """Keep the provider's answer to the turn's latest request. Only `approved_text` is shown outside shadow mode."""
    stored = {"message": answer.raw_message, "finish_reason": answer.finish_reason, "usage": answer.usage}
    turn.rounds.filter(pk=turn.request["chat"]["round"]).update(
        answer=stored | {"tool_calls": answer.tool_calls, "approved_text": approved_text}, next_digest=next_digest
    )


def _guidance(situation: Situation) -> str:
    return "\n\n".join(filter(None, [SUPPORTING if situation.supporting else "", safety_guidance(situation.verdict)]))


def _with_reasoning(turn: Turn, messages: list[Json]) -> list[Json]:
    """Some providers need their reasoning back in a tool loop. It is ungated text, so the caller never had it."""
    if messages[-1]["role"] != "tool":
        return messages
    reasoning = {
        answer["tool_calls"][0]["id"]: {
            key: value for key, value in answer["message"].items() if key in REASONING_FIELDS
        }
        for answer in turn.rounds.values_list("answer", flat=True)
        if answer and answer["tool_calls"]
    }
    return [reasoning.get(one["tool_calls"][0]["id"], {}) | one if one.get("tool_calls") else one for one in messages]
