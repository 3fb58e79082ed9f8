"""An agent that an app made has a persona of its own. Every other setting is its parent's, now and after any change.

The values are copied onto its row, so nothing that reads an agent has to know that it has a parent.
"""

from collections.abc import Collection

from django.db.models import QuerySet

from replyqa.agents.models import Agent

OWN_SETTINGS = ("name", "instructions", "business_goal", "language", "time_zone")
OWN_LISTS = ("guardrails", "knowledge", "stages")
# Listed by exclusion, so that a setting added later is the operator's until somebody decides otherwise.
INHERITED = tuple(
    field.name for field in Agent._meta.fields if field.editable and field.name not in ("id", "slug", *OWN_SETTINGS)
)


def settings_inherit(*, parent: Agent, heirs: QuerySet[Agent], names: Collection[str] = (*INHERITED, "voters")) -> int:
    """Copy these of the parent's settings. Returns how many agents were given any."""
    columns = {name: getattr(parent, name) for name in INHERITED if name in names}
    given = heirs.update(**columns) if columns else 0
    if "voters" in names:
        votes, voters, heir_ids = Agent.voters.through, list(parent.voters.all()), heirs.values_list("pk", flat=True)
        votes.objects.filter(agent__in=heirs).delete()
        votes.objects.bulk_create(votes(agent_id=heir, provider=voter) for heir in heir_ids for voter in voters)
        given = len(heir_ids)
    return given
