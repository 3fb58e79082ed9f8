"""Who may open what. A role says what a user may do, and their assigned agents say to whose data."""

from collections.abc import Callable, Collection
from enum import StrEnum
from functools import wraps
from typing import Any, TypeVar, cast

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponseBase

from replyqa.agents.models import Agent, User
from replyqa.agents.selectors import agents_of

M = TypeVar("M", bound=Model)
View = Callable[..., HttpResponseBase]


class Role(StrEnum):
    """Each is a group of that name, made on migration."""

    REVIEWER = "reviewer"
    ANALYST = "analyst"
    ADMINISTRATOR = "administrator"


EVERYONE = frozenset(Role)
DECIDERS = frozenset({Role.REVIEWER, Role.ADMINISTRATOR})
OBSERVERS = frozenset({Role.ANALYST, Role.ADMINISTRATOR})
ADMINISTRATORS = frozenset({Role.ADMINISTRATOR})
NOBODY: frozenset[Role] = frozenset()


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def has_role(request: HttpRequest, roles: Collection[Role]) -> bool:
    if "roles" not in vars(request):
        user = user_of(request)  # An anonymous user has no groups, and so no role.
        vars(request)["roles"] = (
            EVERYONE if user.is_superuser else frozenset(user.groups.values_list("name", flat=True))
        )
    return any(role in vars(request)["roles"] for role in roles)


def agent_ids(request: HttpRequest) -> list[int]:
    if "agent_ids" not in vars(request):
        vars(request)["agent_ids"] = list(agents_of(user_of(request)).values_list("pk", flat=True))
    return cast(list[int], vars(request)["agent_ids"])


def has_every_agent(request: HttpRequest) -> bool:
    return user_of(request).is_superuser or not Agent.objects.exclude(pk__in=agents_of(user_of(request))).exists()


def scoped(request: HttpRequest, rows: QuerySet[M], agent_path: str = "agent") -> QuerySet[M]:
    """The rows that this user may see. Every page fetches through here."""
    return rows if user_of(request).is_superuser else rows.filter(**{f"{agent_path}__in": agent_ids(request)})


def page(roles: Collection[Role]) -> Callable[[View], View]:
    """Make a view an admin page: signed in, never cached, safe from CSRF, and for these roles only."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not has_role(request, roles):
                raise PermissionDenied
            return view(request, *args, **kwargs)

        vars(checked)["roles"] = roles
        return admin.site.admin_view(checked)

    return decorate
