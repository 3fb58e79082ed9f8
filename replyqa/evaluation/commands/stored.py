"""The subcommands for stored data sets and agents' versions. Each returns the exit code."""

import tomllib
from typing import Any

from django.db import transaction
from django.db.models import Count

from audit.events import COMMAND_LINE
from replyqa.agents.models import Agent, AgentVersion
from replyqa.configuration.services import agent_version_restore
from replyqa.core.errors import InvalidInput
from replyqa.evaluation import datasets
from replyqa.evaluation.cases import cases_written
from replyqa.evaluation.commands.limits import WITHIN_LIMITS
from replyqa.evaluation.commands.terminal import Options, cases_in, data_print, opened, say, table_print
from replyqa.evaluation.models import DataSet
from replyqa.evaluation.reports.parts import Phrase, Table
from replyqa.evaluation.versions import changes_parsed, differences


def agent_of(options: Options) -> Agent:
    """Without --agent: the only one. The `default` that an installation starts with doesn't count until it is used."""
    agents = Agent.objects.filter(parent=None).order_by("slug")
    if options["agent"]:
        fitting = list(Agent.objects.filter(slug=options["agent"]))
    else:
        fitting = [one for one in agents if one.slug != "default" or one.version > 1 or one.turns.exists()] or [*agents]
    if len(fitting) != 1:
        raise InvalidInput(f"Name one of: {', '.join(agent.slug for agent in agents)}.", field="--agent")
    return fitting[0]


def changes_of(agent: Agent, options: Options) -> dict[str, Any]:
    changes = {} if options.get("agent_version") is None else dict(_version(agent, options["agent_version"]).document)
    if file := options.get("changes"):
        with opened(file) as source:
            changes |= changes_parsed(source.read().decode("utf-8-sig"), slug=agent.slug)
    for name, value in options.get("change", ()):
        try:
            changes |= tomllib.loads(f"{name} = {value}") if "." not in name else {name: value}
        except tomllib.TOMLDecodeError:
            changes[name] = value  # Text needs no quotation marks.
    return changes


def sets(options: Options) -> int:
    stored = DataSet.objects.annotate(size=Count("cases")).select_related("agent").order_by("agent__slug", "name")
    chosen = stored.filter(agent=agent_of(options)) if options["agent"] else stored
    rows = [(one.agent.slug, one.name, one.kind, one.size, one.content_hash[:12] or "open") for one in chosen]
    columns = {name: Phrase(name) for name in ("Agent", "Name", "Kind", "Cases", "Frozen as")}
    table_print(Table(Phrase("Data sets"), columns, rows))
    return WITHIN_LIMITS


@transaction.atomic
def import_(options: Options) -> int:
    name, cases = options["name"] or datasets.name_of(options["file"]), cases_in(options["file"], options)
    data_set = datasets.data_set_create(agent=agent_of(options), name=name, cases=cases, actor=COMMAND_LINE)
    return _settle(data_set, mask=options["mask"], freeze=options["freeze"])


@transaction.atomic
def freeze(options: Options) -> int:
    return _settle(_data_set(options), mask=options["mask"], freeze=True)


def _settle(data_set: DataSet, *, mask: bool, freeze: bool) -> int:
    if mask:
        datasets.data_set_mask(data_set=data_set, actor=COMMAND_LINE)
    if freeze:
        data_set = datasets.data_set_freeze(data_set=data_set, actor=COMMAND_LINE)
    state = f"frozen as {data_set.content_hash}" if freeze else "open"
    say(f"{data_set.name}: {data_set.cases.count()} lines of the kind {data_set.kind}, {state}")
    return WITHIN_LIMITS


def export(options: Options) -> int:
    data_print(cases_written(datasets.lines_of(_data_set(options))))
    return WITHIN_LIMITS


def versions(options: Options) -> int:
    before: AgentVersion | None = None
    for version in agent_of(options).versions.order_by("number"):
        say(f"Version {version.number}, {version.created_at:%Y-%m-%d %H:%M} UTC, by {version.created_by}", style="bold")
        for difference in differences(before.document, version.document) if before else ():
            say(f"  {difference.setting}")
            for sign, line in difference.lines:
                say(f"    {sign} {line}", style={"+": "green", "-": "red"}.get(sign, ""))
        before = version
    return WITHIN_LIMITS


def restore(options: Options) -> int:
    agent = agent_version_restore(version=_version(agent_of(options), options["number"]), actor=COMMAND_LINE)
    done = "is the present one" if agent.version == options["number"] else f"is restored, as version {agent.version}"
    say(f"{agent.slug}: version {options['number']} {done}")
    return WITHIN_LIMITS


def _data_set(options: Options) -> DataSet:
    agent = agent_of(options)
    if found := agent.data_sets.filter(name=options["name"]).first():
        return found
    raise InvalidInput(f"{agent.slug} has no such data set. `replyqa eval sets` lists them.", field=options["name"])


def _version(agent: Agent, number: int) -> AgentVersion:
    if found := agent.versions.filter(number=number).first():
        return found
    raise InvalidInput(f"{agent.slug} has versions 1 to {agent.version}.", field=f"version {number}")
