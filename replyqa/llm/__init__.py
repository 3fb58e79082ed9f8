"""The only code that talks to a model.

Importing this package is cheap. LangChain and the OpenAI SDK take over a second to load, so they are imported by the
first call, or ahead of it by `warm_up`.
"""

from replyqa.llm.calls import chat, embed, structured, warm_up
from replyqa.llm.endpoint import OUTPUT_METHODS, WIRE_APIS, Answer, Endpoint, ModelCall
from replyqa.llm.errors import ModelError
from replyqa.llm.health import reset
from replyqa.llm.probing import Finding, probe
from replyqa.net import Cancelled

__all__ = [
    "OUTPUT_METHODS",
    "WIRE_APIS",
    "Answer",
    "Cancelled",
    "Endpoint",
    "Finding",
    "ModelCall",
    "ModelError",
    "chat",
    "embed",
    "probe",
    "reset",
    "structured",
    "warm_up",
]
