"""Making a new REPLYQA_HOME, or one from an earlier release, ready for use."""

import secrets

from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from audit.events import SYSTEM
from replyqa.agents.models import Agent, User
from replyqa.configuration.services import agent_save

FIRST_USER = "admin"


def database_prepare() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", interactive=False, verbosity=0)
    if not Agent.objects.exists():
        agent_save(document={"slug": "default", "name": "Default agent"}, actor=SYSTEM)


@transaction.atomic
def first_user_create() -> str | None:
    """The new administrator's password, or None if there are users already."""
    if User.objects.exists():
        return None
    password = secrets.token_hex(10)
    User.objects.create_superuser(FIRST_USER, password=password)
    return password
