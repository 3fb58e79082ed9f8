"""What went wrong with a model call, however the provider chose to say it."""

import re
from typing import Any, Literal

from django.utils.translation import gettext_noop as _

from replyqa.net import NetError

Kind = Literal["auth", "rate_limit", "timeout", "unavailable", "bad_request", "bad_output", "filtered", "blocked"]

# Azure and Moonshot, OpenAI, Qwen, Zhipu. DeepSeek says it only in its message.
FILTER_CODES = frozenset(
    {"content_filter", "content_policy_violation", "data_inspection_failed", "datainspectionfailed", "1301"}
)
FILTER_MESSAGE = "content exists risk"
IDENTIFIER = re.compile(r"[A-Za-z_.\[\]]{1,40}\d{0,2}|\d{3,5}")


class ModelError(Exception):
    """A call gave nothing usable. The message says what to fix, and holds neither the key nor a customer's text.

    `advice` ends the message. A connection test translates it, and shows it apart from `cause`, which is the rest.
    `detail` is the provider's own explanation. It may quote the request, so it is for connection tests, not logs.
    `another_method_may_work` is true when the fault may lie in how structured output was asked for.
    """

    def __init__(
        self,
        kind: Kind,
        message: str = "",
        *,
        advice: str = "",
        detail: str = "",
        another_method_may_work: bool = False,
    ) -> None:
        super().__init__(f"{message} {advice}".strip() or kind)
        self.kind = kind
        self.cause = message
        self.advice = advice
        self.detail = detail
        self.another_method_may_work = another_method_may_work


class TemperatureRefused(ModelError):
    """Many reasoning models accept only their own default."""


def bad_output(message: str, detail: str = "") -> ModelError:
    return ModelError("bad_output", message, detail=detail, another_method_may_work=True)


def filtered() -> ModelError:
    return ModelError("filtered", "The provider's content filter refused the call.")


def from_net_error(error: NetError) -> ModelError:
    kinds: dict[str, Kind] = {
        "blocked": "blocked",
        "timeout": "timeout",
        "invalid": "bad_request",
        "too_large": "bad_output",
    }
    advice = _("Raise the timeout, or choose a faster model.") if error.kind == "timeout" else _("Check the base URL.")
    return ModelError(kinds.get(error.kind, "unavailable"), str(error), advice=advice)


def from_response(status: int, body: Any, api_key: str) -> ModelError:
    """Classify an error status, or an error that came with a 200."""
    error = _error_object(body)
    explanation = str(error.get("message") or "")
    labels = [str(error[field]) for field in ("code", "type", "param") if error.get(field)]
    if _is_content_block(error, labels, explanation):
        return filtered()

    shown = [label for label in labels if IDENTIFIER.fullmatch(label) and not (api_key and api_key in label)]
    answered = f"The provider answered {status}" + (" with an error" if status < 300 else "")
    answered += f" ({', '.join(shown)})." if shown else "."
    detail = (explanation.replace(api_key, "…") if api_key else explanation)[:300]
    if status < 300:  # relays put the real status in the body
        status = next((int(label) for label in shown if re.fullmatch(r"[45]\d\d", label)), 502)
    if status in {400, 422} and "temperature" in f"{error.get('param')} {explanation[:120]}".lower():
        return TemperatureRefused("bad_request", answered, advice=_("Leave the temperature empty."), detail=detail)
    kind, advice = _advice(status)
    return ModelError(kind, answered, advice=advice, detail=detail, another_method_may_work=status in {400, 422})


def _error_object(body: Any) -> dict[str, Any]:
    if isinstance(body, list) and body:  # Gemini wraps its error in a list
        body = body[0]
    if not isinstance(body, dict):
        return {}
    error = body.get("error") or body
    return error if isinstance(error, dict) else {"message": error}


def _is_content_block(error: dict[str, Any], labels: list[str], explanation: str) -> bool:
    metadata = error.get("metadata")
    return (
        not FILTER_CODES.isdisjoint(label.lower() for label in labels)
        or explanation.lower().startswith(FILTER_MESSAGE)
        or (isinstance(metadata, dict) and "flagged_input" in metadata)  # OpenRouter's moderation, which is a 403
    )


def _advice(status: int) -> tuple[Kind, str]:
    if status < 400:
        return "bad_request", _("Redirects are not followed: set the base URL to the final address.")
    if status in {401, 403}:
        return "auth", _("Check the API key, and that it may use this model.")
    if status in {402, 429}:
        return "rate_limit", _("The account is over its rate limit or out of credit.")
    if status in {404, 405}:
        return "bad_request", _("Check the model's name, the wire API and the base URL, which usually ends in /v1.")
    if status in {408, 504}:
        return "timeout", _("It timed out on its side.")
    if status >= 500:
        return "unavailable", _("It is down or overloaded.")
    return "bad_request", _("Check the model's name, its context size, the reasoning effort and the extra body.")
