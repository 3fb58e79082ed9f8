from collections.abc import Callable
from urllib.parse import unquote

from django.http import HttpRequest, HttpResponse
from django.utils import timezone, translation

from replyqa.agents.models import User
from replyqa.agents.validators import time_zones

View = Callable[[HttpRequest], HttpResponse]


def user_preferences(get_response: View) -> View:
    """Show the admin in the language and time zone that the user chose, else in their browser's."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not (request.path.startswith("/admin/") and isinstance(request.user, User)):
            return get_response(request)
        if request.user.language:
            translation.activate(request.user.language)  # LocaleMiddleware sets it anew for each request.
            request.LANGUAGE_CODE = request.user.language
        zone = request.user.time_zone or unquote(request.COOKIES.get("time_zone", ""))  # site.js sets the cookie.
        with timezone.override(zone if zone and zone in time_zones() else None):
            return get_response(request)

    return middleware
