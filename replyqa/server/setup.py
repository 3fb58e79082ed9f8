"""Making a new REPLYQA_HOME, or one from an earlier release, ready for use."""

import secrets

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from audit.events import SYSTEM
from replyqa.agents.models import Agent, User
from replyqa.configuration.services import agent_save
from replyqa.core.errors import InvalidInput

FIRST_USER = "admin"


def database_prepare() -> None:
    if _has_migrations_to_run():
        call_command("migrate", interactive=False, verbosity=0)
    if not Agent.objects.exists():
        agent_save(document={"slug": "default", "name": "Default agent"}, actor=SYSTEM)


def require_shared_setup() -> None:
    """Processes that run side by side need a broker between them, and must not all migrate at once."""
    if settings.CELERY_BROKER_URL.startswith("memory:"):
        raise InvalidInput("Set CELERY_BROKER_URL, or use `replyqa start`, which needs no broker.")
    if _has_migrations_to_run():
        raise InvalidInput("The database is new, or from an earlier release. Run `replyqa setup` first.")
    connection.close()


@transaction.atomic
def login_lines() -> list[str]:
    """How to log in. The first time, this makes the user, and the password can't be had again."""
    if User.objects.exists():
        return [f"Login:     as before. For a new password: replyqa changepassword {FIRST_USER}"]
    password = secrets.token_hex(10)
    User.objects.create_superuser(FIRST_USER, password=password)
    return [f"User:      {FIRST_USER}", f"Password:  {password}  (shown only this once)"]


def _has_migrations_to_run() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
