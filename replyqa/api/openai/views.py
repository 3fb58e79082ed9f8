from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from replyqa.agents.selectors import agent_endpoint
from replyqa.api.access import BOTS, key_of
from replyqa.api.openai.answers import completion, event_stream
from replyqa.api.openai.reading import ChatCompletionRequestSerializer, chat_request
from replyqa.api.waiting import caller_gone
from replyqa.core.errors import InvalidInput, ServiceError
from replyqa.llm import Cancelled, ModelError
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.models import Outcome
from replyqa.pipeline.rounds import ChatRequest, round_submit

MODEL = "replyqa"
ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class UpstreamFailed(ServiceError):
    status = 502


class OpenAIView(APIView):
    roles = BOTS

    def handle_exception(self, exc: Exception) -> Response:
        response = super().handle_exception(exc)
        error, status = response.data["error"], response.status_code
        kind = ERROR_TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
        error |= {"type": kind, "param": error["field"]}
        return response


class ChatCompletions(OpenAIView):
    @extend_schema(
        request=ChatCompletionRequestSerializer,
        responses={(200, "application/json"): OpenApiTypes.OBJECT, (200, "text/event-stream"): OpenApiTypes.STR},
        tags=["openai"],
    )
    def post(self, request: Request) -> HttpResponseBase:
        """OpenAI's chat completions, through the safety analysis and the gate."""
        chat, fields = chat_request(request)
        _require_provider(chat)
        try:
            turn, answer = round_submit(chat, caller=Caller(gone=caller_gone(request)))
        except (ModelError, Cancelled) as error:  # Only in shadow mode, where nothing stands in for the provider.
            raise UpstreamFailed("upstream_failed", str(error)) from None
        whole = completion(turn, answer, model=fields.get("model") or MODEL)
        result = whole["replyqa"]
        if result["outcome"] == Outcome.PENDING:
            raise UpstreamFailed(
                "not_ready", "The reply is not ready. Repeat the request, or collect it from the outbox."
            )
        headers = {
            "X-ReplyQA-Outcome": str(result["outcome"]),
            "X-ReplyQA-Turn": result["id"],
            "X-ReplyQA-Conversation": result["conversation"],
        }
        if not fields.get("stream"):
            return Response(whole, headers=headers)
        events = event_stream(whole, include_usage=bool((fields.get("stream_options") or {}).get("include_usage")))
        return HttpResponse(events, content_type="text/event-stream", headers=headers | {"Cache-Control": "no-cache"})


def _require_provider(chat: ChatRequest) -> None:
    agent = chat.incoming.agent
    if not (agent_endpoint(agent) or agent.contacts.filter(external_id=chat.incoming.contact).exclude(provider=None)):
        problem = "This agent has no provider to relay to. Choose one in the admin, or set REPLYQA_LLM_BASE_URL."
        raise InvalidInput(problem, code="no_model")


class Models(OpenAIView):
    @extend_schema(responses=OpenApiTypes.OBJECT, tags=["openai"])
    def get(self, request: Request) -> Response:
        """One model. A request may name any: the key picks the agent."""
        created = int(key_of(request).agent.created_at.timestamp())
        return Response(
            {"object": "list", "data": [{"id": MODEL, "object": "model", "created": created, "owned_by": MODEL}]}
        )
