"""The verdict's `notes`: what is worth saying of a reply and is no check."""

from collections.abc import Iterator, Mapping

from audit.gate.checks import Judge
from audit.gate.finding import Finding, Words
from audit.gate.reading.deeds import offers
from audit.gate.reading.language import read_language
from audit.gate.turn import Turn


def conditional_offer(turn: Turn) -> Iterator[Finding]:
    for clause in offers(turn.reply):
        yield Finding("waits", clause)


def unchecked_language(turn: Turn) -> Iterator[Finding]:
    if read_language(turn.reply.text) == "other":
        yield Finding("unreadable", Words(0, len(turn.reply.text)))


REMARKS: Mapping[str, Judge] = {"conditional_offer": conditional_offer, "unchecked_language": unchecked_language}
