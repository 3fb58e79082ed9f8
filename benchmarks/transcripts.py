"""Times the audit of a large log: `python -m benchmarks.transcripts [--replies N] [--format csv] [--jobs N]`.

The log is made of the gate's own cases, half of them bad, joined into conversations of five replies in one language.
As JSON Lines it has their evidence too, as tool results. One line in the middle is broken.
"""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.gate_accuracy import DATA, read_cases

COMMAND = str(Path(sys.executable).with_name("replyqa"))
REPLIES_EACH = 5
Message = dict[str, Any]


def conversations(count: int) -> Iterator[list[Message]]:
    cases = [case for case in read_cases([DATA / "dev.jsonl"]) if case["reply"].strip()]
    by_language = [[case for case in cases if case["lang"] == language] for language in ("zh", "en")]
    chance = random.Random(0)
    for number in range(count):
        chosen = chance.sample(by_language[number % 2], REPLIES_EACH)
        yield [
            message for place, case in enumerate(chosen) for message in exchange(case, number * REPLIES_EACH + place)
        ]


def exchange(case: dict[str, Any], number: int) -> Iterator[Message]:
    """Trailing blanks spell the number, so that no two texts are equal and no cache of texts can flatter the result."""
    mark = f"{number:b}".replace("0", " ").replace("1", "\t")
    yield {"role": "user", "content": f"{case['messages'][-1]['content']}{mark}"}
    for item in case.get("evidence", ()):
        yield {"role": "tool", "name": item.get("name", "search"), "content": json.dumps(item.get("content")) + mark}
    yield {"role": "assistant", "content": case["reply"] + mark}


def log_write(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        if path.suffix == ".csv":
            rows.writerow(["conversation", "role", "text"])
        for number, messages in enumerate(conversations(count)):
            if number == count // 2:
                file.write("{broken\n")
            if path.suffix == ".csv":
                rows.writerows([number, one["role"], one["content"]] for one in messages if one["role"] != "tool")
            else:
                file.write(json.dumps({"id": number, "messages": messages}, ensure_ascii=False) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replies", type=int, default=100_000)
    parser.add_argument("--format", choices=("jsonl", "csv"), default="jsonl")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="replyqa-benchmark-") as folder:
        log, report = Path(folder, f"log.{options.format}"), Path(folder, "report.html")
        log_write(log, options.replies // REPLIES_EACH)
        command = [COMMAND, "eval", "transcripts", str(log), "--out", str(report), "--json"]
        started = time.perf_counter()
        done = subprocess.run([*command, f"--jobs={options.jobs}"], stdout=subprocess.PIPE, check=True)
        seconds, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        figures = json.loads(done.stdout)["figures"]
        # The system tells only the largest process's peak. Counting each as that large gives an upper bound.
        peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        processes = 1 if options.jobs == 1 else options.jobs + 2  # With the parent, and Python's small tracker.
        print(f"{figures['replies']:,} replies in {log.stat().st_size / 1e6:.0f} MB, bad lines: {figures['bad_lines']}")
        print(f"{seconds:.0f} s by the clock, {used.ru_utime + used.ru_stime:.0f} s of CPU")
        print(f"At most {processes * peak:.0f} MB: {processes} processes, of which the largest took {peak:.0f} MB")
        print(f"{figures['stopped']['count']:,} stopped, and a report of {report.stat().st_size / 1e3:.0f} kB")


if __name__ == "__main__":
    main()
