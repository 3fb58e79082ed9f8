"""Answers to requests that reach no view, or break one. Programs get them in the API's error shape."""

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from django.views.decorators.csrf import csrf_exempt

from replyqa.api.errors import error_body

API_PREFIXES = ("/api/", "/v1/")


@csrf_exempt
def no_route(request: HttpRequest) -> HttpResponse:
    """Django would redirect to add a missing slash, and most clients follow that with a GET, losing the body."""
    hint = " Routes under /api/ end with a slash." if request.path.startswith("/api/") else ""
    return JsonResponse(error_body("not_found", f"There is no such route.{hint} See /api/docs/."), status=404)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        advice = "This host name is not allowed. Set REPLYQA_PUBLIC_URL, or add it to REPLYQA_ALLOWED_HOSTS."
        return JsonResponse(error_body("host_not_allowed", advice), status=400)
    if request.path.startswith(API_PREFIXES):
        return JsonResponse(error_body("invalid", "The request is malformed."), status=400)
    return defaults.bad_request(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if request.path.startswith(API_PREFIXES):
        advice = "Something failed on the server. Repeat the request with the same message_id."
        return JsonResponse(error_body("server_error", advice), status=500)
    return defaults.server_error(request)
