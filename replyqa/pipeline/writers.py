"""Who writes a turn's reply: the bot that brought one, or the agent's model."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

from replyqa import llm
from replyqa.core.limits import MESSAGE_CHARACTERS
from replyqa.pipeline.chat import Json
from replyqa.pipeline.confidence import confidence_adjusted
from replyqa.pipeline.prompt import prompt_build, rewrite_request
from replyqa.pipeline.providers import Providers
from replyqa.pipeline.situation import Situation
from replyqa.pipeline.trace import Step

DRAFT_SCHEMA = {
    "title": "ReplyDraft",
    "description": "The next message to the customer.",
    "type": "object",
    "properties": {
        "reply": {"type": "string"},
        "confidence": {"type": "number", "description": "From 0 to 1."},
        "requiresHuman": {"type": "boolean"},
    },
    "required": ["reply", "confidence", "requiresHuman"],
    "additionalProperties": False,
}


@dataclass(frozen=True)
class Written:
    text: str
    confidence: float = 1.0
    requires_human: bool = False
    saw_guidance: bool = True


class Writer(Protocol):
    """Both methods raise ModelError or NoModel when they have nothing to give."""

    def draft(self, situation: Situation, step: Step) -> Written: ...

    def rewrite(self, situation: Situation, step: Step, failed: Written, advice: list[str]) -> Written: ...


@dataclass
class ModelWriter:
    providers: Providers

    def draft(self, situation: Situation, step: Step) -> Written:
        return self.write(situation, step)

    def rewrite(self, situation: Situation, step: Step, failed: Written, advice: list[str]) -> Written:
        return self.write(situation, step, rewrite_request(failed.text, advice))

    def write(self, situation: Situation, step: Step, *requests: Json) -> Written:
        return adjusted(self.ask(situation, step, *requests), situation)

    def ask(self, situation: Situation, step: Step, *requests: Json) -> Written:
        def call(endpoint: llm.Endpoint) -> Written:
            prompt = prompt_build(situation)
            step.details["context"] = prompt.report
            chain = llm.structured(
                endpoint, DRAFT_SCHEMA, accept=written_from, calls=step.calls, cancel=self.providers.cancel
            )
            return chain.invoke([*prompt.messages, *requests])

        return self.providers.ask(call)


@dataclass
class BotWriter(ModelWriter):
    """The bot's own draft. If that fails the gate, the model mends it."""

    def draft(self, situation: Situation, step: Step) -> Written:
        request = self.providers.turn.request
        return Written(request["draft"], request.get("confidence", 1.0), saw_guidance=False)


@dataclass
class InstructedWriter(ModelWriter):
    """The model, writing again as a reviewer asked."""

    request: Json

    def write(self, situation: Situation, step: Step, *requests: Json) -> Written:
        return super().write(situation, step, self.request, *requests)


def adjusted(written: Written, situation: Situation) -> Written:
    return replace(written, confidence=confidence_adjusted(written.confidence, written.text, situation.customer_said))


def written_from(answer: Mapping[str, Any]) -> Written:
    reply, confidence = answer.get("reply"), answer.get("confidence")
    if not isinstance(reply, str) or len(reply) > MESSAGE_CHARACTERS or re.search(r"[\x00\ud800-\udfff]", reply):
        raise ValueError("The answer has no usable reply.")
    stated = float(confidence) if isinstance(confidence, int | float) and 0 <= confidence <= 1 else 0.0
    return Written(reply.strip(), stated, str(answer.get("requiresHuman")).lower() == "true")
