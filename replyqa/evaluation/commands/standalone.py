"""The subcommands that need no database, model or server. Each returns the exit code."""

from collections.abc import Callable, Mapping
from pathlib import Path

from audit import gate
from replyqa.core.errors import InvalidInput
from replyqa.evaluation.cases import Cases, cases_written, content_hash, identifiers_in, listed
from replyqa.evaluation.commands.limits import OUTSIDE_LIMITS, WITHIN_LIMITS, limits_of
from replyqa.evaluation.commands.terminal import Options, cases_in, data_print, report_print, say, table_print
from replyqa.evaluation.commands.transcripts import transcripts
from replyqa.evaluation.reports.detection import gate_finding, gate_report
from replyqa.evaluation.reports.parts import Phrase, Table
from replyqa.evaluation.shipped import example_agent, shipped_sets

EXAMPLE_AGENT = "property-agent"


def cases_named(name: str, kind: str, options: Options) -> Cases:
    """A file, or failing that a shipped set."""
    if name == "-" or Path(name).exists():
        return cases_in(name, options, kind)
    fitting = {known: one for known, one in shipped_sets().items() if one.kind == kind}
    if name not in fitting:
        hint = "" if options.get("agent") else " A stored set may need --agent."
        problem = f"There is no such file or data set. The shipped ones of this kind are: {', '.join(fitting)}.{hint}"
        raise InvalidInput(problem, field=name)
    return fitting[name].read()


def gate_measure(options: Options, policy: gate.Policy, read: Callable[[str], Cases]) -> int:
    sets = {name: read(name).lines for name in options["sets"] or ("core", "bad-replies")}
    report = gate_report((case, gate_finding(case, policy)) for cases in sets.values() for case in cases)
    hashes = {name: content_hash(cases) for name, cases in sets.items()}
    return report_print(report, limits_of(options), as_json=options["json"], content_hashes=hashes)


def _gate(options: Options) -> int:
    policy = gate.Policy(profile=options["profile"] or "service")
    return gate_measure(options, policy, lambda name: cases_named(name, "gate", options))


def _validate(options: Options) -> int:
    cases = cases_in(options["file"], options)
    digest = content_hash(cases.lines)
    say(f"{len(cases.lines)} lines of the kind {cases.kind}. Content hash: {digest}")
    if sightings := identifiers_in(cases.lines):
        say(f"These identifiers would block freezing:\n{listed(sightings)}")
    if changed := options["hash"] not in (None, digest):
        say("That is not the hash that was expected: the content has changed.")
    return OUTSIDE_LIMITS if sightings or changed else WITHIN_LIMITS


def _shipped(options: Options) -> int:
    name, sets = options["name"], shipped_sets()
    if name == EXAMPLE_AGENT:
        data_print([example_agent()])
    elif name in sets:
        data_print(cases_written(sets[name].read().lines))
    elif name:
        raise InvalidInput(f"The shipped ones are: {', '.join([*sets, EXAMPLE_AGENT])}.", field=name)
    else:
        rows = [(known, one.kind, one.about) for known, one in sets.items()]
        rows.append((EXAMPLE_AGENT, "agent", "The agent of the property scenarios, for `replyqa agents load`."))
        columns = {"name": Phrase("Name"), "kind": Phrase("Kind"), "about": Phrase("About")}
        table_print(Table(Phrase("Shipped with ReplyQA, all model-written and model-labelled"), columns, rows))
    return WITHIN_LIMITS


STANDALONE: Mapping[str, Callable[[Options], int]] = {
    "transcripts": transcripts,
    "gate": _gate,
    "validate": _validate,
    "shipped": _shipped,
}


def is_standalone(options: Options) -> bool:
    of_an_agent = any(options.get(name) for name in ("agent", "agent_version", "changes", "change"))
    return options["command"] in STANDALONE and not of_an_agent
