"""One agent with a row in every table, and the same telltale text wherever text can go."""

from uuid import uuid4

from django.apps import apps
from django.db import models
from django.utils import timezone

from replyqa.agents.models import Provider
from replyqa.channels.models import Attachment
from replyqa.conversations.models import Contact, Message
from replyqa.pipeline.playground import playground_say
from tests.admin.permissions import TABLES
from tests.support.factories import BAD, GOOD, QUESTION, make_agent, make_key, make_user, submit

MARKUP = "<img src=x onerror=alert(1)>"
PHONE = "13812345678"


class World:
    """What the product's services make is used as it is. A row of any other table is made up when it is asked for."""

    def __init__(self, slug, *, administrator, provider_url):
        self.slug, self.text, self.url = slug, f"{slug}{MARKUP} {PHONE}", provider_url
        before = {model: set(model._base_manager.values_list("pk", flat=True)) for model in apps.get_models()}
        self.agent = agent = make_agent(slug, name=self.text, guardrails=[self.text], knowledge=[self.text])
        asked, evidence = f"{QUESTION} {self.text}", [{"kind": "knowledge", "content": self.text}]
        submit(
            agent,
            asked,
            conversation=f"{slug}-1",
            contact=slug,
            draft=f"{BAD} {self.text}",
            evidence=evidence,
            judged={"reason": self.text},
        )
        submit(
            agent,
            self.text,
            conversation=f"{slug}-2",
            draft=GOOD,
            judged={"safetyLevel": "crisis", "category": "self_harm"},
        )
        Contact.objects.filter(agent=agent).update(name=self.text)
        agent.destinations.create(kind="email", name=self.text, settings={"recipients": [], "language": "en"})
        pictured = Message.objects.filter(conversation__agent=agent).first()
        Attachment.objects.create(message=pictured, kind="picture", content_type="image/png")
        make_key(agent)
        make_user("reviewer", agent, name=f"{slug}-colleague")
        Provider.objects.create(name=f"Shared {uuid4().hex}", base_url=provider_url, model=MARKUP)
        self.rows = {
            model._meta.label_lower: model._base_manager.exclude(pk__in=pks).order_by("pk").first()
            for model, pks in before.items()
        }
        self.rows["playground.chat"] = playground_say(
            agent=agent,
            user=administrator,
            chat=None,
            token=uuid4(),
            message=asked,
            stage="",
            request={"draft": f"{BAD} {self.text}", "evidence": evidence},
        ).conversation

    def row(self, label):
        if self.rows.get(label) is None:
            model = apps.get_model(label)
            given = dict(TABLES[label].values) if label in TABLES else {}
            needed = [one for one in model._meta.concrete_fields if one.name not in given and _is_needed(one)]
            self.rows[label] = model._base_manager.create(**{one.name: self._value(one) for one in needed}, **given)
        return self.rows[label]

    def _value(self, field):
        if field.is_relation:
            return self.row(field.related_model._meta.label_lower)
        if field.name == "agent_key":
            return self.agent.pk
        if field.choices:
            return field.flatchoices[0][0]
        if field.name.endswith("url"):
            return self.url
        if isinstance(field, models.CharField | models.TextField):
            return self.slug if isinstance(field, models.SlugField) else self.text[: field.max_length]
        plain = {"DateTimeField": timezone.now(), "JSONField": {}, "BinaryField": b"", "UUIDField": uuid4()}
        plain["DateField"] = timezone.localdate()
        return plain.get(field.get_internal_type(), 1)


def _is_needed(field):
    if field.name in ("agent", "agent_key") or (field.primary_key and field.is_relation):
        return True
    return not (field.primary_key or field.has_default() or field.null or field.blank)
