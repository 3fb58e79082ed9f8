"""Turning a reviewer's correction into a de-identified case, so that the same mistake is noticed next time."""

import re
from collections.abc import Callable

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from replyqa.agents.models import Agent
from replyqa.conversations.models import Contact, Message
from replyqa.conversations.selectors import RECENT_MESSAGES
from replyqa.core.errors import ServiceError
from replyqa.evaluation.cases import Cases
from replyqa.evaluation.datasets import cases_add, data_set_create, name_free
from replyqa.evaluation.models import Case, DataSet
from replyqa.evaluation.shapes import Json
from replyqa.review.models import Draft
from safety import deidentify
from safety.deidentify import masked
from safety.models import Precedent

CASE_MADE = action("regression.made", _("Made a regression case"))
CORRECTED = Q(edited=True) | Q(overridden=True) | Q(status=Draft.Status.REJECTED)


def draft_case_id(draft: Draft) -> str:
    return f"draft-{draft.pk}"


def precedent_case_id(precedent: Precedent) -> str:
    return f"verdict-{precedent.pk}"


@transaction.atomic
def regression_from_draft(*, draft: Draft, actor: Actor) -> Case:
    """What was edited or rejected should have been stopped. What was overridden should have passed."""
    if not Draft.objects.filter(CORRECTED, pk=draft.pk).exists():
        raise ServiceError("not_corrected", gettext("Only an edited, rejected or overridden draft makes a case."))
    written = draft.revisions.filter(author=Message.Author.AGENT).select_related("audit").last()
    if written is None or written.audit is None:
        raise ServiceError("no_reply", gettext("The agent wrote nothing here, so there is no reply to test."))
    case: Json = {**draft.case, "reply": written.text}
    case["messages"] = _without_others(case["messages"], draft.message)
    why = "override" if draft.overridden else "edit" if draft.edited else "rejection"
    expect: Json = {"passed": draft.overridden}
    if not draft.overridden and (failed := written.audit.verdict["hard_failure_ids"]):
        expect["failed"] = failed
    lines = [{"id": draft_case_id(draft), **case, "expect": expect, "source": why, "note": draft.decision_note}]
    if draft.edited:
        lines[0]["corrected_reply"] = draft.text
        # A person may know what the evidence does not say. Then the gate is right to doubt it, and it is no case.
        if draft.audit and draft.audit.passed:
            good = {"reply": draft.text, "expect": {"passed": True}, "source": why}
            lines.append({"id": f"{draft_case_id(draft)}-edited", **case, **good})
    return _keep(lines, DataSet.Kind.GATE, draft.message, actor)


@transaction.atomic
def regression_from_precedent(*, precedent: Precedent, actor: Actor) -> Case:
    message = Message.objects.filter(pk=precedent.assessment.message_key).first()
    if message is None or not precedent.is_current:
        raise ServiceError("not_current", gettext("This correction was replaced, or its message was deleted."))
    earlier = message.conversation.messages.filter(withdrawn=False, pk__lte=message.pk).order_by("-pk")
    messages = [{"role": one.role, "content": one.text} for one in earlier[:RECENT_MESSAGES]][::-1]
    line = {
        "id": precedent_case_id(precedent),
        "messages": _without_others(messages, message),
        "expect": {"actions": [precedent.boundary_action], "category": precedent.category},
        "source": "corrected_verdict",
        "note": precedent.note,
    }
    replaced = [precedent_case_id(older) for older in precedent.assessment.precedents.filter(is_current=False)]
    Case.objects.filter(contact=_contact(message), key__in=replaced, data_set__frozen_at=None).delete()
    return _keep([line], DataSet.Kind.SAFETY, message, actor)


def _keep(lines: list[Json], kind: str, message: Message, actor: Actor) -> Case:
    """Add them to the agent's open set of regressions. A second click finds the first one's case."""
    agent = Agent.objects.select_for_update(no_key=True).get(pk=message.conversation.agent_id)
    contact, name = _contact(message), f"regressions-{kind}"
    if made := contact.evaluation_cases.filter(key=lines[0]["id"]).first():
        return made
    data_set = agent.data_sets.filter(name__regex=rf"^{name}(-[0-9]+)?$", kind=kind, frozen_at=None).first()
    data_set = data_set or data_set_create(agent=agent, name=name_free(agent, name), cases=Cases(kind, []), actor=actor)
    mask, labels = (
        _mask_for(contact),
        {"lang": message.conversation.language.partition("-")[0], "labelled_by": "person"},
    )
    cases_add(data_set=data_set, lines=[_deidentified(line, mask) | labels for line in lines], contact=contact)
    event_record(CASE_MADE, actor=actor, target=data_set, agent_key=agent.pk, case=lines[0]["id"])
    return data_set.cases.get(key=lines[0]["id"])


def _deidentified(line: Json, mask: Callable[[str], str]) -> Json:
    """Only where people's words are: a contact called "user" or "tool" must not change the case's frame."""
    line = line | {name: mask(line[name]) for name in ("reply", "corrected_reply", "note") if name in line}
    for name in line.keys() & {"messages", "evidence"}:
        line[name] = [masked(item) | {"content": masked(item.get("content"), mask)} for item in line[name]]
    return line


def _mask_for(contact: Contact) -> Callable[[str], str]:
    """Patterns can't find a name, but this customer's is known. An id of a few characters would match prices."""
    names = {contact.name.strip(), *contact.name.split(), contact.external_id if len(contact.external_id) > 5 else ""}
    known = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True) if len(name) > 1)
    pattern = re.compile(rf"(?<![a-z\d\[])(?:{known or '(?!)'})(?![a-z\d])", re.IGNORECASE)
    return lambda text: pattern.sub("[name]", deidentify.mask(text))


def _without_others(messages: list[Json], message: Message) -> list[Json]:
    """A case is erased with one contact, so in a group it keeps only what that contact said."""
    if not message.conversation.is_group:
        return messages
    own = set(message.conversation.messages.filter(sender=message.sender).values_list("text", flat=True))
    return [one for one in messages if one["role"] != "user" or one["content"] in own]


def _contact(message: Message) -> Contact:
    return message.sender or message.conversation.contact
