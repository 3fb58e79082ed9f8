"""Who is calling, and whose data they may see."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, cast

from django.db.models import Q, QuerySet
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication, get_authorization_header
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from replyqa.agents.keys import key_authenticate
from replyqa.agents.models import Agent, ApiKey
from safety import deidentify

if TYPE_CHECKING:
    from rest_framework.views import APIView  # It imports this module as it loads.

Role = ApiKey.Role
BOTS = (Role.BOT, Role.APP)
REVIEWERS = (Role.REVIEWER,)
READERS = (Role.REVIEWER, Role.ANALYST)
ANY_ROLE = tuple(Role)


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, ApiKey]:
        scheme, _, secret = get_authorization_header(request).decode("latin-1").partition(" ")
        if scheme.lower() != "bearer":
            raise exceptions.NotAuthenticated("Send an API key in the header: Authorization: Bearer KEY.")
        if not (key := key_authenticate(secret.strip())):
            raise exceptions.AuthenticationFailed("This API key is unknown or revoked.")
        return None, key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasRole(BasePermission):
    """Each view names its `roles`. One that names none is closed."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        roles: Collection[str] = getattr(view, "roles", ())
        self.message = f"This needs a key with the role {' or '.join(roles)}."
        return key_of(request).role in roles


class NamesNothingMasked(BasePermission):
    """An analyst who could ask for a contact by phone number would learn whether the number is there."""

    message = "An analyst's key sees phone numbers and the like masked, and can't look anything up by one."

    def has_permission(self, request: Request, view: "APIView") -> bool:
        if key_of(request).role != Role.ANALYST:
            return True
        asked = {name: request.query_params.getlist(name) for name in ("conversation", "contact")} | view.kwargs
        return bool(deidentify.masked(asked, deidentify.blot) == asked)


def key_of(request: Request) -> ApiKey:
    return cast(ApiKey, request.auth)


def agents_of_key(request: Request) -> QuerySet[Agent]:
    """The key's own agent, and for an app's key the agents that the app made."""
    key = key_of(request)
    own = Q(pk=key.agent_id)
    return Agent.objects.filter(own | Q(parent=key.agent_id) if key.role == Role.APP else own)


def agent_named(request: Request, slug: Any) -> Agent:
    agent = key_of(request).agent
    if not slug or slug == agent.slug:
        return agent
    if named := agents_of_key(request).filter(slug=slug).first():
        return named
    raise exceptions.ValidationError({"agent": "This key has no agent with that slug."}, code="unknown_agent")
