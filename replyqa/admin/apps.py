from typing import Any

from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class AdminPagesConfig(AppConfig):
    name = "replyqa.admin"
    label = "admin_pages"

    def ready(self) -> None:
        # A signal, not a data migration: it also fires after a flush, and brings back a group that was deleted.
        post_migrate.connect(_roles_create, sender=apps.get_app_config("auth"))


def _roles_create(*, using: str, **kwargs: Any) -> None:
    from django.contrib.auth.models import Group

    from replyqa.admin.access import Role

    Group.objects.using(using).bulk_create([Group(name=role.value) for role in Role], ignore_conflicts=True)
