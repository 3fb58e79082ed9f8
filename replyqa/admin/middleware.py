from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from replyqa.agents.models import User

View = Callable[[HttpRequest], HttpResponse]


def user_preferences(get_response: View) -> View:
    """Show the admin in the user's time zone."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path.startswith("/admin/") and isinstance(request.user, User):
            with timezone.override(request.user.time_zone or None):
                return get_response(request)
        return get_response(request)

    return middleware
