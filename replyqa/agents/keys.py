"""Making, finding and revoking API keys."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from replyqa.agents.models import Agent, ApiKey
from replyqa.core.prepared import first, prepared

KEY_CREATED = action("key.created", _("Created an API key"))
KEY_REVOKED = action("key.revoked", _("Revoked an API key"))
LAST_USE_PRECISION = timedelta(minutes=1)


@transaction.atomic
def key_create(
    *, name: str, agent: Agent, role: str, actor: Actor, requests_per_minute: int | None = None
) -> tuple[ApiKey, str]:
    """Return the row and the secret, which can't be had again."""
    secret = f"rqa_{secrets.token_urlsafe(32)}"
    key = ApiKey(
        name=name,
        agent=agent,
        role=role,
        requests_per_minute=requests_per_minute,
        prefix=secret[:10],
        digest=_digest(secret),
    )
    key.full_clean()
    key.save()
    event_record(KEY_CREATED, actor=actor, target=key, agent_key=agent.pk, role=role)
    return key, secret


@transaction.atomic
def key_revoke(*, key: ApiKey, actor: Actor) -> None:
    if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        event_record(KEY_REVOKED, actor=actor, target=key, agent_key=key.agent_id)


def key_authenticate(secret: str) -> ApiKey | None:
    key = first(_keys_with(_digest(secret)))
    if key:
        _stamp(key, "last_used_at")
    return key


@prepared
def _keys_with(digest: str) -> QuerySet[ApiKey]:
    return ApiKey.objects.select_related("agent").filter(digest=digest, revoked_at=None)


def key_note_collection(key: ApiKey) -> None:
    """The key's holder has read the outbox. The admin warns of agents for which nobody does."""
    _stamp(key, "collected_at")


def _stamp(key: ApiKey, field: str) -> None:
    now, last = timezone.now(), getattr(key, field)
    if last is None or now - last > LAST_USE_PRECISION:
        with transaction.atomic():
            ApiKey.objects.filter(pk=key.pk).update(**{field: now})


def _digest(secret: str) -> str:
    # The secret is 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
