import json
from typing import Any

from django.core.management.base import CommandParser
from django.core.serializers.json import DjangoJSONEncoder

from audit.events import COMMAND_LINE
from replyqa.privacy.erasure import contact_erase
from replyqa.privacy.export import contact_export
from replyqa.server import commands
from replyqa.server.setup import database_prepare


class Command(commands.Command):
    help = "Print all that is stored about a contact as JSON, or erase it for good."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["export", "erase"])
        parser.add_argument("contact", help="your id for the customer")
        parser.add_argument("--agent", required=True, metavar="SLUG")

    def handle(self, *args: Any, action: str, contact: str, agent: str, **options: Any) -> None:
        database_prepare()
        found = commands.agent_named(agent)
        if action == "erase":
            contact_erase(agent=found, contact_id=contact, actor=COMMAND_LINE)
            self.stdout.write("Erased.")
        else:
            exported = contact_export(agent=found, contact_id=contact, actor=COMMAND_LINE)
            self.stdout.write(json.dumps(exported, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2))
