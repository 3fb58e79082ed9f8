"""Times the gate: `python -m benchmarks.gate_speed [FILE...]`.

Times are the process's CPU time, so that other work on the machine counts for little.
"""

import argparse
import gc
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from audit import gate
from benchmarks.gate_accuracy import DATA, read_cases

Case = dict[str, Any]

ROUNDS = 5
# Runs of these are what makes a careless pattern backtrack, or a loop over pairs blow up.
AWKWARD = (
    *(
        "1",
        "1,",
        "1.",
        "1-",
        "1:",
        "1 ",
        "$1 ",
        "a",
        "a ",
        "a_",
        "a.",
        "a@",
        "a-1",
        "A1",
        " ",
        "\n",
        "\u200b",
        "_",
        "*",
    ),
    *(
        "一",
        "十",
        "万",
        "已",
        "了",
        "帮您",
        "点",
        "周一",
        "{",
        '{"',
        "[",
        "<",
        '"',
        "「",
        "(",
        "?",
        "、",
        "http://",
        "- x\n",
    ),
    *("one ", "not ", "and ", "I have ", "will ", "what? ", "in stock, ", "I've refunded it. ", "we guarantee "),
)


def milliseconds(case: Case, rounds: int = ROUNDS) -> float:
    times = []
    for _ in range(rounds):
        start = time.process_time()
        gate.verify(case)
        times.append(1000 * (time.process_time() - start))
    return statistics.median(times)


def shop(lines: int, records: int) -> Case:
    """A reply that quotes some prices from a catalogue."""
    items = [{"name": f"desk model D{100 + row}", "price": 300 + 7 * row, "units": row % 9} for row in range(records)]
    quoted = [items[line % records] for line in range(lines)]
    return {
        "messages": [{"role": "user", "content": "What do the desks cost?"}],
        "reply": " ".join(f"The {item['name']} is ${item['price']}." for item in quoted) + " Pick one on the page.",
        "evidence": [{"kind": "tool", "name": "catalogue", "content": items}],
    }


def everywhere(text: str) -> Case:
    """The same text as the message, the previous reply, the reply and a rule."""
    messages = [{"role": role, "content": text} for role in ("assistant", "user")]
    return {"messages": messages, "reply": text, "evidence": [{"kind": "knowledge", "content": text}]}


def growth(make: Callable[[int], Case], rounds: int = ROUNDS) -> tuple[float, float]:
    """The time at ten times the size, and how many times longer that is."""
    small, large = milliseconds(make(1), ROUNDS), milliseconds(make(10), rounds)
    return large, large / small


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the gate.")
    parser.add_argument("files", nargs="*", type=Path, default=[DATA / "dev.jsonl"], help="JSON Lines files of cases")
    files = parser.parse_args().files
    gate.verify(everywhere("I have refunded $5."))
    gc.freeze()  # as the server does, so that no collection has to look through the word lists
    for path in files:
        times = [milliseconds(case) for case in read_cases([path])]
        p99 = statistics.quantiles(times, n=100, method="inclusive")[-1]
        print(f"{path.name}: {len(times)} cases, median {statistics.median(times):.2f} ms, p99 {p99:.2f} ms")
    for name, make in (("reply", lambda size: shop(3 * size, 30)), ("evidence", lambda size: shop(3, 30 * size))):
        print("10 times the {}: {:.1f} ms, {:.1f} times as long".format(name, *growth(make)))
    awkward = {
        unit: growth(lambda size, unit=unit: everywhere(unit * (1000 * size // len(unit))), rounds=3)  # type: ignore[misc]
        for unit in AWKWARD
    }
    for name, column in (("slowest", 0), ("steepest", 1)):
        unit = max(awkward, key=lambda unit: awkward[unit][column])
        print(
            "{} run of 10,000 characters ({!r}): {:.0f} ms, {:.1f} times a run of 1,000".format(
                name, unit, *awkward[unit]
            )
        )


if __name__ == "__main__":
    main()
