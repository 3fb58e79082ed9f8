"""Many conversations at once, each waiting for its reply and then writing again. A model call takes 300 ms.

Every turn is analysed, drafted, gated and sent, and memory is extracted in the background. Exits with 1 on any error.
"""

import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait

import psutil

from benchmarks import shop


def processes(deployment):
    parents = [psutil.Process(process.pid) for process in deployment.processes.values()]
    return [one for parent in parents for one in (parent, *parent.children(True))]


def megabytes(deployment):
    return sum(one.memory_info().rss for one in processes(deployment)) / 1e6


def processor_seconds(deployment):
    return sum(sum(one.cpu_times()[:2]) for one in processes(deployment))


def converse(client, name, turns, results):
    for number in range(turns):
        started = time.perf_counter()
        try:
            status, answer = client.call("turns", shop.turn(name, number))
            outcome = answer.get("outcome", status)
        except Exception as error:
            outcome = type(error).__name__
        results.append((outcome, time.perf_counter() - started))


def main():
    parser = shop.set_up_parser(__doc__)
    parser.add_argument("--conversations", type=int, default=200)
    parser.add_argument("--turns", type=int, default=10_000)
    options = parser.parse_args()
    results, memory = [], {}
    with shop.ShopModel() as model, shop.deployed(model.settings, shared=options.shared) as deployment:
        model.delay = 0.3
        [key] = deployment.add_agent("shop", 'mode = "auto"')
        deployment.start()
        deployment.wait_until_ready()
        logged_before = len(deployment.log.read_text())
        used_before = processor_seconds(deployment)
        started, each = time.perf_counter(), options.turns // options.conversations
        with ThreadPoolExecutor(options.conversations) as pool:
            talks = [
                pool.submit(converse, shop.Client(deployment.url, key), f"c-{number}", each, results)
                for number in range(options.conversations)
            ]
            while wait(talks, timeout=1).not_done:
                memory[len(results) * 5 // options.turns] = megabytes(deployment)
        seconds, used = time.perf_counter() - started, processor_seconds(deployment) - used_before
        calls = Counter(request.title for request in model.requests)
        problems = [line for line in deployment.log.read_text()[logged_before:].splitlines() if '"level"' in line]

    outcomes, times = Counter(outcome for outcome, _ in results), [time for _, time in results]
    print(f"{len(results):,} turns in {seconds:.0f} s: {len(results) / seconds:.1f} a second. {dict(outcomes)}")
    print(f"A turn: median {statistics.median(times):.2f} s, p99 {statistics.quantiles(times, n=100)[-1]:.2f} s")
    print(f"Processor time for each turn, without a database server's: {used / len(results) * 1000:.0f} ms")
    print("Resident MB at the end of each fifth:", ", ".join(f"{size:.0f}" for size in list(memory.values())[:5]))
    print(f"Model calls: {dict(calls)}. Warnings and errors logged: {len(problems)}", *problems[:3], sep="\n")
    return int(set(outcomes) != {"sent"} or bool(problems))


if __name__ == "__main__":
    sys.exit(main())
