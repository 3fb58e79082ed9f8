from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError

from replyqa.agents.models import Agent
from replyqa.core.errors import InvalidInput, ServiceError

BAD_INPUT = 2


class Command(BaseCommand):
    """Reports a refusal as one line and exit status 2."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except ServiceError as error:
            raise CommandError(": ".join(filter(None, [error.field, error.message])), returncode=BAD_INPUT) from None
        except OSError as error:
            if error.filename is None:
                raise
            raise CommandError(f"{error.filename}: {error.strerror}.", returncode=BAD_INPUT) from None
        except ValidationError as error:
            raise CommandError(" ".join(error.messages), returncode=BAD_INPUT) from None

    def say(self, text: str) -> None:
        """Print at once, also into a pipe."""
        self.stdout.write(text)
        self.stdout.flush()


def agent_named(slug: str) -> Agent:
    if found := Agent.objects.filter(slug=slug).first():
        return found
    known = ", ".join(Agent.objects.filter(parent=None).values_list("slug", flat=True))
    raise InvalidInput(f"There is no agent {slug!r}. The agents are: {known}.")
