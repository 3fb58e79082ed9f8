"""The audit trail: a registry of actions, and the one function that records them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from django.db.models import Model

from audit.models import Event

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Actor:
    kind: Literal["user", "key", "system"]
    key: int | None
    name: str


SYSTEM = Actor("system", None, "system")
COMMAND_LINE = Actor("system", None, "command line")


@dataclass(frozen=True)
class Action:
    code: str
    label: "StrOrPromise"


ACTIONS: dict[str, Action] = {}


def action(code: str, label: "StrOrPromise") -> Action:
    """Declare an action, beside the service that takes it."""
    return ACTIONS.setdefault(code, Action(code, label))


def event_record(
    action: Action, *, actor: Actor, target: Model, agent_key: int | None, **details: int | str | list[str] | None
) -> Event:
    """Call in the transaction that makes the change. `details` are ids and codes, never anybody's words."""
    return Event.objects.create(
        action=action.code,
        actor_kind=actor.kind,
        actor_key=actor.key,
        actor_name=actor.name,
        agent_key=agent_key,
        target_type=target._meta.label_lower,
        target_key=target.pk,
        details=details,
    )
