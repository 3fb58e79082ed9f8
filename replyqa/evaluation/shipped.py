"""The data sets and the example agent that come with ReplyQA. They are data, in replyqa/examples."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from replyqa.evaluation.cases import Cases, cases_read

EXAMPLES = files("replyqa") / "examples"


@dataclass(frozen=True)
class Shipped:
    file: str
    kind: str
    about: str
    about_zh: str
    content_hash: str

    def read(self) -> Cases:
        with (EXAMPLES / self.file).open("rb") as source:
            return cases_read(source, kind=self.kind)


@cache
def shipped_sets() -> dict[str, Shipped]:
    index = tomllib.loads((EXAMPLES / "index.toml").read_text(encoding="utf-8"))
    return {name: Shipped(**entry) for name, entry in index.items()}


def example_agent() -> str:
    """TOML, as `replyqa agents load` takes it."""
    return (EXAMPLES / "property-agency" / "agent.toml").read_text(encoding="utf-8")
