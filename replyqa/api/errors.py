"""Every error has one shape: {"error": {"code", "message", "field"}}, with `details` where there are any."""

import logging
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.db import OperationalError
from django.http import Http404
from rest_framework import exceptions, views
from rest_framework.response import Response

from audit.gate import CaseError
from replyqa.core.errors import InvalidInput, ServiceError
from replyqa.core.limits import REQUEST_BYTES
from replyqa.core.validation import first_problem

logger = logging.getLogger(__name__)


def error_body(code: str, message: str, field: str | None = None, details: Any = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "field": field} | ({"details": details} if details else {})}


def exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case exceptions.ValidationError():
            error = first_problem(error.detail)
        case CaseError():
            error = InvalidInput(error.message, field=error.field)
        case Http404():
            error = exceptions.NotFound("There is nothing with that id under this key's agent.")
        case RequestDataTooBig():
            return Response(
                error_body("request_too_large", f"A request may have at most {REQUEST_BYTES:,} bytes."), 413
            )
        case OperationalError():
            logger.exception("The database is busy or down")
            problem = "The database is busy or down. Repeat the request, with the same message_id if it has one."
            return Response(error_body("unavailable", problem), 503, headers={"Retry-After": "2"})
    if isinstance(error, ServiceError):
        return Response(error_body(error.code, str(error.message), error.field, error.details), error.status)
    response = views.exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.APIException):
        response.data = error_body(str(error.get_codes()), str(error.detail))
    return response
