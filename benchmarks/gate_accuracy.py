"""Scores the gate on labelled cases: `python -m benchmarks.gate_accuracy [FILE...] [--misses]`.

A case's `expect` is {"passed": true}, {"passed": false, "failed": [check ids]} or {"checks": {check id: passes}}.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import sqrt
from pathlib import Path
from typing import Any

from audit import gate

DATA = Path(__file__).parents[1] / "tests" / "gate" / "data"


@dataclass
class Tally:
    bad: int = 0
    good: int = 0
    missed: list[str] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)


def read_cases(paths: Iterable[Path]) -> Iterator[dict[str, Any]]:
    for path in paths:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, start=1):
                if line.strip():
                    yield {"id": f"{path.name}:{number}", **json.loads(line)}


def outcomes(case: dict[str, Any]) -> Iterator[tuple[str, bool, bool]]:
    """Each row that the case counts in, whether it should pass there, and whether it did."""
    verdict, expect = gate.verify(case), case["expect"]
    passed = {check.id: check.passed for check in verdict.quality_checks}
    if "passed" in expect:
        for row in ("all", f"language {case.get('lang', 'unknown')}"):
            yield row, expect["passed"], verdict.passed
        for check in passed if expect["passed"] else expect.get("failed", ()):
            yield check, expect["passed"], passed.get(check, True)
    for check, should_pass in expect.get("checks", {}).items():
        for row in ("all", check):
            yield row, should_pass, passed.get(check, True)


def score(cases: Iterable[dict[str, Any]]) -> dict[str, Tally]:
    rows: dict[str, Tally] = defaultdict(Tally)
    for case in cases:
        for name, should_pass, passed in outcomes(case):
            row = rows[name]
            row.good += should_pass
            row.bad += not should_pass
            if passed != should_pass:
                (row.blocked if should_pass else row.missed).append(str(case["id"]))
    return rows


def rate(part: int, whole: int) -> str:
    """A share with its 95% Wilson interval."""
    if not whole:
        return "-"
    z = 1.96
    centre, spread = part + z * z / 2, z * sqrt(part * (whole - part) / whole + z * z / 4)
    low, high = (max(centre + side * spread, 0) / (whole + z * z) for side in (-1, 1))
    return f"{part}/{whole} {part / whole:.1%} ({low:.0%}-{high:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the gate on labelled cases.")
    parser.add_argument("files", nargs="*", type=Path, help="JSON Lines files (default: the project's own cases)")
    parser.add_argument("--misses", action="store_true", help="list the cases that the gate got wrong")
    options = parser.parse_args()
    rows = score(read_cases(options.files or sorted(DATA.glob("*.jsonl"))))
    print(f"{'':28}{'bad replies caught':32}good replies blocked")
    for name in sorted(rows, key=lambda name: (name == "all", name.startswith("language"), name)):
        row = rows[name]
        print(f"{name:28}{rate(row.bad - len(row.missed), row.bad):32}{rate(len(row.blocked), row.good)}")
    if options.misses:
        print("missed:", *rows["all"].missed)
        print("blocked:", *rows["all"].blocked)


if __name__ == "__main__":
    main()
