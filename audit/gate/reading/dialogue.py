"""The conversation up to the message being answered. A message is read only when it is asked for."""

from collections.abc import Iterator, Sequence

from audit.gate.case import Message
from audit.gate.lazy import lazy
from audit.gate.lexicon.matcher import Matcher
from audit.gate.reading.language import read_language
from audit.gate.reading.passage import Passage
from audit.gate.reading.rereading import read_passage

_VOICES = {"user": "customer", "assistant": "reply"}


class Dialogue:
    def __init__(self, messages: Sequence[Message], additions: Matcher | None = None) -> None:
        self.messages = messages
        self._additions = additions
        self._read: dict[int, Passage] = {}
        self.customer_turns = [index for index, message in enumerate(messages) if message.role == "user"]
        self.agent_turns = [index for index, message in enumerate(messages) if message.role == "assistant"]

    def read(self, index: int) -> Passage:
        if index not in self._read:
            message = self.messages[index]
            self._read[index] = read_passage(message.text, _VOICES[message.role], self._additions)
        return self._read[index]

    @property
    def message(self) -> Passage:
        """The message being answered."""
        return self.read(self.customer_turns[-1])

    @lazy
    def unanswered(self) -> list[Passage]:
        """The message being answered, after any that the customer sent just before it."""
        before = [index for index in self.agent_turns if index < self.customer_turns[-1]]
        return [self.read(index) for index in self.customer_turns[-5:] if not before or index > before[-1]]

    @property
    def previous_reply(self) -> Passage | None:
        return self.read(self.agent_turns[-1]) if self.agent_turns else None

    def customer_said(self, limit: int = 12) -> Iterator[Passage]:
        """The customer's messages, newest first."""
        return map(self.read, reversed(self.customer_turns[-limit:]))

    def agent_said(self, limit: int = 12) -> Iterator[Passage]:
        """The agent's messages, newest first."""
        return map(self.read, reversed(self.agent_turns[-limit:]))

    @lazy
    def language(self) -> str | None:
        """The customer's language: "zh", "en", or None when nothing that they wrote tells."""
        for passage in self.customer_said(4):
            language = read_language(passage.text)
            # "ok" and a product's name are written in Latin letters in every language.
            if language == "zh-hans" or (language == "en" and passage.text.count(" ") >= 2):
                return language[:2]
        return None
