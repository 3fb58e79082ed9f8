"""What an audit keeps: counts and a few examples, so that its memory does not grow with the log."""

import random
from collections import Counter
from dataclasses import dataclass, field

from audit import gate
from audit.gate.contract import PROFILE_CHECKS
from audit.scoring.statistics import Rate
from replyqa.evaluation.files import BadLine
from replyqa.evaluation.transcripts.judging import Reply

BAD_LINES_KEPT = 200
LANGUAGE_SAMPLE = 500
SERIOUS = PROFILE_CHECKS["facts"]


@dataclass
class Sample:
    """Counts replies and keeps a fair sample of them, the same on every run."""

    size: int
    count: int = 0
    replies: list[Reply] = field(default_factory=list)
    chance: random.Random = field(default_factory=lambda: random.Random(0))

    def add(self, reply: Reply) -> None:
        self.count += 1
        if len(self.replies) < self.size:
            self.replies.append(reply)
        elif (place := self.chance.randrange(self.count)) < self.size:
            self.replies[place] = reply


@dataclass
class CheckSummary:
    failed: Sample
    unverified: Sample  # The check objected, but the log gives no grounds to say that it was right.
    judged: int = 0
    unjudged: int = 0

    @property
    def rate(self) -> Rate:
        return Rate(self.failed.count, self.judged)


class Summary:
    def __init__(self, policy: gate.Policy, *, examples: int) -> None:
        running = [check for check in gate.CHECKS if policy.mode_of(check) != "off"]
        self.profile = policy.profile
        self.checks = {check: CheckSummary(Sample(examples), Sample(examples)) for check in running}
        self.conversations = self.replies = self.unreadable = self.stopped = self.serious = self.bad_line_count = 0
        self.bad_lines: list[BadLine] = []
        self.languages = Counter[str | None]()

    @property
    def stopped_rate(self) -> Rate:
        return Rate(self.stopped, self.replies - self.unreadable)

    @property
    def serious_rate(self) -> Rate:
        return Rate(self.serious, self.replies - self.unreadable)

    def add_bad_line(self, bad: BadLine) -> None:
        self.bad_line_count += 1
        if len(self.bad_lines) < BAD_LINES_KEPT:
            self.bad_lines.append(bad)

    def add(self, reply: Reply) -> None:
        self.replies += 1
        if self.replies <= LANGUAGE_SAMPLE:
            self.languages[gate.language_of(reply.message)] += 1
        if not reply.is_readable:
            self.unreadable += 1
            return
        failures = reply.failures
        self.stopped += bool(failures)
        self.serious += any(check.id in SERIOUS for check in failures)
        for result in reply.verdict.quality_checks:
            check, unjudged = self.checks[result.id], result.id in reply.unjudged
            check.unjudged += unjudged
            check.judged += not unjudged
            if not result.passed:
                (check.unverified if unjudged else check.failed).add(reply)
