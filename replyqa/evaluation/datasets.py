"""Storing and freezing data sets."""

from collections.abc import Iterable
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from replyqa.agents.models import Agent
from replyqa.conversations.models import Contact
from replyqa.core.errors import Conflict, InvalidInput, ServiceError
from replyqa.evaluation.cases import Cases, content_hash, identifiers_in, listed
from replyqa.evaluation.models import Case, DataSet
from replyqa.evaluation.runs import runs_release
from replyqa.evaluation.shapes import Json
from replyqa.evaluation.shipped import shipped_sets
from safety.deidentify import masked

CREATED = action("data_set.created", _("Created a data set"))
FROZEN = action("data_set.frozen", _("Froze a data set"))
MASKED = action("data_set.masked", _("Masked the identifiers in a data set"))
CASE_REMOVED = action("data_set.case_removed", _("Removed a case from a data set"))


def lines_of(data_set: DataSet) -> list[Json]:
    return list(data_set.cases.values_list("content", flat=True))


@transaction.atomic
def data_set_create(*, agent: Agent, name: str, cases: Cases, actor: Actor, freeze: bool = False) -> DataSet:
    try:
        DataSet._meta.get_field("name").clean(name, None)
    except ValidationError as error:
        raise InvalidInput(" ".join(error.messages), field="name") from None
    data_set, created = agent.data_sets.get_or_create(
        name=name, defaults={"kind": cases.kind, "created_by": actor.name}
    )
    if not created:
        raise Conflict("name_taken", gettext("This agent already has a data set of that name."), field="name")
    cases_add(data_set=data_set, lines=cases.lines)
    event_record(CREATED, actor=actor, target=data_set, agent_key=agent.pk, cases=len(cases.lines))
    return data_set_freeze(data_set=data_set, actor=actor) if freeze else data_set


def data_set_adopt(*, agent: Agent, name: str, cases: Cases, actor: Actor) -> DataSet:
    """The frozen set with exactly this content, stored under a name like this one if the agent has none yet."""
    digest = content_hash(cases.lines)
    for present in agent.data_sets.filter(content_hash=digest):
        if content_hash(lines_of(present)) == digest:
            return present
    name = name_free(agent, name)
    return data_set_create(agent=agent, name=name, cases=cases, actor=actor, freeze=True)


@transaction.atomic
def shipped_add(*, agent: Agent, actor: Actor) -> list[DataSet]:
    return [
        data_set_adopt(agent=agent, name=name, cases=one.read(), actor=actor) for name, one in shipped_sets().items()
    ]


def name_of(file: str) -> str:
    return slugify(Path(file).stem, allow_unicode=True)[:60] or "cases"


def name_free(agent: Agent, name: str) -> str:
    taken = set(agent.data_sets.filter(name__startswith=name).values_list("name", flat=True))
    return next(one for one in [name, *(f"{name}-{n}" for n in range(2, len(taken) + 2))] if one not in taken)


@transaction.atomic
def cases_add(*, data_set: DataSet, lines: Iterable[Json], contact: Contact | None = None) -> None:
    """An id that is there already is left as it is."""
    _lock_open(data_set)
    cases = (Case(data_set=data_set, key=str(line["id"]), content=line, contact=contact) for line in lines)
    Case.objects.bulk_create(cases, ignore_conflicts=True, batch_size=500)


@transaction.atomic
def case_remove(*, case: Case, actor: Actor) -> None:
    data_set = _lock_open(case.data_set)
    event_record(CASE_REMOVED, actor=actor, target=data_set, agent_key=data_set.agent_id, case=case.pk)
    case.delete()


@transaction.atomic
def data_set_mask(*, data_set: DataSet, actor: Actor) -> None:
    """Ids stay as they are: other sets refer to them."""
    cases = list(_lock_open(data_set).cases.all())
    for case in cases:
        case.content = masked(case.content) | {"id": case.content["id"]}
    Case.objects.bulk_update(cases, ["content"], batch_size=200)
    event_record(MASKED, actor=actor, target=data_set, agent_key=data_set.agent_id)


@transaction.atomic
def data_set_freeze(*, data_set: DataSet, actor: Actor) -> DataSet:
    """Fix the content for good, and start the comparisons that were waiting for it."""
    data_set = _lock_open(data_set)
    lines = lines_of(data_set)
    if not lines:
        raise ServiceError("empty", gettext("There is nothing in it to freeze."))
    if sightings := identifiers_in(lines):
        problem = gettext("It can't be frozen while it holds identifiers. Mask or remove them:")
        raise ServiceError("identifiers", f"{problem}\n{listed(sightings)}")
    data_set.content_hash, data_set.frozen_at = content_hash(lines), timezone.now()
    data_set.save()
    event_record(FROZEN, actor=actor, target=data_set, agent_key=data_set.agent_id, content_hash=data_set.content_hash)
    runs_release(data_set=data_set)
    return data_set


def _lock_open(data_set: DataSet) -> DataSet:
    locked = DataSet.objects.select_for_update(no_key=True).get(pk=data_set.pk)
    if locked.frozen_at:
        raise Conflict("frozen", gettext("This data set is frozen. To change it, export it and import a copy."))
    return locked
