import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db.models import Count

from audit.events import COMMAND_LINE
from replyqa.agents.models import Agent
from replyqa.core.errors import InvalidInput
from replyqa.core.limits import UPLOAD_BYTES
from replyqa.knowledge.expiry import expiry_of
from replyqa.knowledge.models import Source
from replyqa.knowledge.reading import DECIMAL_MARKS, SUFFIXES, Options
from replyqa.knowledge.selectors import knowledge_search
from replyqa.knowledge.services import source_delete, source_import
from replyqa.server import commands
from replyqa.server.setup import database_prepare

OPTIONS = ("name", "encoding", "expires", "expires_column", "header_row", "decimal_mark")


class Command(commands.Command):
    help = "Import, list, search and delete an agent's knowledge."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        importing = actions.add_parser("import", help="read a file, in place of the source with the same name")
        importing.add_argument("file", type=Path, help=", ".join(SUFFIXES))
        importing.add_argument("--name", default="", help="of the source (default: the file's name)")
        importing.add_argument("--encoding", default="utf-8", help="such as gb18030 (default: utf-8)")
        importing.add_argument("--expires", default="", metavar="DATE", help="the last day that it is evidence")
        importing.add_argument("--expires-column", default="", metavar="NAME", help="the column of each row's last day")
        importing.add_argument("--header-row", type=int, metavar="N", help="the row that names the columns")
        importing.add_argument("--decimal-mark", choices=DECIMAL_MARKS, default="", help="of a table's numbers")
        actions.add_parser("list", help="list the sources, or print one's entries").add_argument("name", nargs="?")
        actions.add_parser("search", help="print the evidence that a message would get").add_argument("message")
        actions.add_parser("delete", help="delete a source and its entries").add_argument("name")
        for action in actions.choices.values():
            action.add_argument("--agent", default="default", metavar="SLUG", help="(default: default)")

    def handle(self, *args: Any, action: str, agent: str, **options: Any) -> None:
        database_prepare()
        found = commands.agent_named(agent)
        if action == "import":
            self.import_file(found, **options)
        elif action == "search":
            for item in knowledge_search(found, queries=[options["message"]]):
                self.stdout.write(json.dumps(item, ensure_ascii=False))
        elif action == "delete":
            source_delete(source=_source(found, options["name"]), actor=COMMAND_LINE)
        elif options["name"]:
            for entry in _source(found, options["name"]).entries.order_by("pk"):
                shown = {"name": entry.title, "content": dict(entry.record) or entry.text}
                self.stdout.write(json.dumps(shown, ensure_ascii=False))
        else:
            for source in found.knowledge_sources.annotate(count=Count("entries")).order_by("name"):
                self.stdout.write(_described(source, source.count))

    def import_file(self, agent: Agent, *, file: Path, expires: str, **options: Any) -> None:
        expires_at = expiry_of(expires, agent.time_zone)
        if expires and expires_at is None:
            raise InvalidInput("Give a date with the year first, such as 2027-01-31.", field="--expires")
        try:
            with file.open("rb") as opened:
                content = opened.read(UPLOAD_BYTES + 1)
            source = source_import(
                agent=agent,
                filename=file.name,
                content=content,
                actor=COMMAND_LINE,
                name=options["name"],
                options=Options(options["encoding"], options["header_row"], options["decimal_mark"]),
                expires_at=expires_at,
                expires_column=options["expires_column"],
            )
        except OSError as error:
            raise InvalidInput(f"{error.strerror}.", field=str(file)) from None
        except InvalidInput as error:
            advice = f" (--{error.field.replace('_', '-')})" if error.field and error.field in OPTIONS else ""
            raise InvalidInput(error.message + advice, field=str(file)) from None
        self.stdout.write(_described(source, source.entries.count()))


def _source(agent: Agent, name: str) -> Source:
    if source := agent.knowledge_sources.filter(name=name).first():
        return source
    known = ", ".join(agent.knowledge_sources.values_list("name", flat=True)) or "none"
    raise InvalidInput(f"There is no source {name!r}. The sources are: {known}.")


def _described(source: Source, entries: int) -> str:
    until = f", until {source.expires_at.isoformat(' ', 'minutes')}" if source.expires_at else ""
    return f"{source.name}: {entries} {'entry' if entries == 1 else 'entries'}{until}"
