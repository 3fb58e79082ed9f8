"""Sharing a number of characters between the sections of a prompt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

BUSINESS_PROMPT, SYSTEM_CONTEXT = 0.7, 0.3

# Each section's sure share. What sections leave goes to the others in this order.
SHARES = {
    "authority": SYSTEM_CONTEXT * 0.30,
    "constraints": BUSINESS_PROMPT * 0.31,
    "conversation": BUSINESS_PROMPT * 0.32,
    "tool_facts": BUSINESS_PROMPT * 0.10,
    "profile": BUSINESS_PROMPT * 0.15,
    "open_items": BUSINESS_PROMPT * 0.12,
    "rules": SYSTEM_CONTEXT * 0.50,
    "memories": SYSTEM_CONTEXT * 0.20,
    "summary": 0.0,
}
CUT_MARK = " […]"
SHORTEST_USEFUL_CUT = 80


@dataclass(frozen=True)
class Fitted:
    lines: dict[str, list[str]]
    report: dict[str, dict[str, int]]


def fit(sections: Mapping[str, Sequence[str]], budget: int) -> Fitted:
    """Keep each section's lines from the front: callers put the most important first. Line ends count too."""
    shares = {name: int(budget * share) for name, share in SHARES.items()}
    wanted = {name: _cost(sections.get(name, ())) for name in SHARES}
    spare = budget - sum(min(wanted[name], shares[name]) for name in SHARES)
    fitted = Fitted({}, {})
    for name in SHARES:
        room = min(wanted[name], shares[name]) + spare
        offered = sections.get(name, ())
        kept = fitted.lines[name] = _front(offered, room)
        spare = room - _cost(kept)
        fitted.report[name] = {
            "share": shares[name],
            "wanted": wanted[name],
            "used": _cost(kept),
            "dropped": len(offered) - len(kept),
        }
    return fitted


def _front(lines: Sequence[str], room: int) -> list[str]:
    kept: list[str] = []
    for line in lines:
        if len(line) + 1 > room:
            if room >= SHORTEST_USEFUL_CUT:
                kept.append(line[: room - len(CUT_MARK) - 1] + CUT_MARK)
            break
        kept.append(line)
        room -= len(line) + 1
    return kept


def _cost(lines: Sequence[str]) -> int:
    return sum(len(line) + 1 for line in lines)
