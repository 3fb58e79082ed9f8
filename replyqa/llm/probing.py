"""The admin's "Test connection"."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from replyqa.llm.calls import embed
from replyqa.llm.endpoint import Endpoint, ModelCall
from replyqa.llm.errors import ModelError
from replyqa.llm.health import Health

SCHEMA = {
    "title": "ConnectionTest",
    "description": "Confirm that structured output works.",
    "type": "object",
    "properties": {"status": {"type": "string", "enum": ["ok"]}},
    "required": ["status"],
    "additionalProperties": False,
}
PROMPT = 'This is a connection test. Answer with the status "ok".'


@dataclass(frozen=True)
class Finding:
    ok: bool
    text: str


def probe(endpoint: Endpoint) -> list[Finding]:
    """Make real calls, and say what works or what to fix. The backup and what was learnt earlier are left out."""
    findings = _probe_model(endpoint)
    if endpoint.embedding_model:
        try:
            size = len(embed(endpoint, [PROMPT])[0])
        except ModelError as error:
            findings.append(_failure(_("Embeddings do not work."), error))
        else:
            findings.append(Finding(True, _("Embeddings work, with %(size)d dimensions.") % {"size": size}))
    return findings


def _probe_model(endpoint: Endpoint) -> list[Finding]:
    from replyqa.llm.ladder import Ladder
    from replyqa.llm.session import Session

    calls: list[ModelCall] = []
    session = Session(endpoint, Health(), calls, None)
    try:
        Ladder(endpoint, SCHEMA, _accept).climb(session, PROMPT)
    except ModelError as error:
        return [_failure(_headline(error), error)]
    worked = _("%(model)s answered in %(milliseconds)d ms, with structured output by %(method)s.") % vars(calls[-1])
    findings = [Finding(True, worked)]
    if skipped := list(dict.fromkeys(call.method for call in calls if call.method != calls[-1].method)):
        advice = _("%(skipped)s did not work. Set the output method to %(method)s to skip the attempt.")
        findings.append(Finding(True, advice % {"skipped": ", ".join(skipped), "method": calls[-1].method}))
    if session.health.refuses_temperature:
        findings.append(Finding(True, _("The model refuses a temperature. Leave it empty to skip the attempt.")))
    return findings


def _accept(answer: dict[str, Any]) -> None:
    if answer.get("status") != "ok":
        raise ValueError('The status was not "ok".')


def _headline(error: ModelError) -> str:
    return {
        "auth": _("The API key was refused."),
        "rate_limit": _("The account is over its rate limit or out of credit."),
        "timeout": _("No answer came in time."),
        "unavailable": _("The provider could not be reached."),
        "bad_request": _("The request was refused."),
        "bad_output": _("The answer could not be used."),
        "filtered": _("The provider's content filter refused the test."),
        "blocked": _("The address is private, and not allowed."),
    }[error.kind]


def _failure(headline: str, error: ModelError) -> Finding:
    # No customer's text was sent, so the provider's own words are safe to show.
    sentences = [headline, error.advice and _(error.advice), error.cause, error.detail and f"“{error.detail}”"]
    return Finding(False, " ".join(filter(None, dict.fromkeys(sentences))))
