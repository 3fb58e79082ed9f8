"""2,000 turns while processes are killed and the broker, the model and the receiver fail. Then checks each promise.

It starts everything itself, on loopback. It gives up after 20 minutes, and exits with 1 on a broken promise.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from benchmarks import shop
from benchmarks.faults.promises import broken_promises, is_settled, stored
from benchmarks.faults.world import Customers, Model, Receiver
from tests.support.model_server import Hang, Raw, Status
from tests.support.serving import eventually

CONVERSATIONS, FAULT_SECONDS, LONGEST_SECONDS = 40, 4, 1200
SETTINGS = {"REPLYQA_LLM_TIMEOUT": "3", "REPLYQA_LEASE_SECONDS": "5", "REPLYQA_ALLOWED_PRIVATE_HOSTS": "127.0.0.1"}


def faults(deployment, model, receiver):
    def killing(*names):
        def fault():
            deployment.kill(*names)
            time.sleep(1)
            deployment.start(*names)
            deployment.wait_until_ready()

        return f"kill -9 {', '.join(names)}", fault

    def failing(label, server, answer):
        def fault():
            server.fault = answer
            time.sleep(FAULT_SECONDS)
            server.fault = None

        return label, fault

    names = list(deployment.commands)
    workers = [name for name in names if name.startswith("worker")]
    groups = [names] * 4 if len(names) == 1 else [["web"], workers[:1], ["broker"], workers, ["beat"], names]
    kills = [killing(*group) for group in groups]
    return [
        *kills[:2],
        failing("the receiver answers 503", receiver, Raw(b"", 503)),
        failing("the model hangs", model, Hang()),
        *kills[2:-1],
        failing("the receiver takes replies and hangs", receiver, Hang()),
        failing("the model answers 500", model, Status(500)),
        kills[-1],
    ]


def main():
    parser = shop.set_up_parser(__doc__)
    parser.add_argument("--turns", type=int, default=2000)
    options = parser.parse_args()
    deadline = time.monotonic() + LONGEST_SECONDS
    with (
        Model() as model,
        Receiver() as receiver,
        shop.deployed(model.settings | SETTINGS, shared=options.shared) as deployment,
        ThreadPoolExecutor(CONVERSATIONS) as pool,
        ExitStack() as stack,
    ):
        keys = deployment.add_agent("shop", 'mode = "auto"', roles=("bot", "reviewer"))
        receiver.subscribe(deployment)
        deployment.start()
        deployment.wait_until_ready()
        customers = Customers(deployment.url, keys, receiver, deadline)
        stack.callback(customers.leave)
        talks = [pool.submit(customers.talk, number, options.turns // CONVERSATIONS) for number in range(CONVERSATIONS)]
        planned = faults(deployment, model, receiver)
        for position, (label, fault) in enumerate(planned, 1):
            due = options.turns * position // (len(planned) + 2)
            eventually(lambda due=due: len(customers.accepted) >= due, timeout=deadline - time.monotonic())
            print(f"After {len(customers.accepted):,} turns: {label}", flush=True)
            fault()
        for talk in talks:
            talk.result()
        while not is_settled(rows := stored(deployment)) and time.monotonic() < deadline:
            time.sleep(5)

    print(f"\n{len(customers.accepted):,} turns accepted, with {customers.retries:,} requests repeated.")
    return int(broken_promises(rows, customers.accepted, receiver.shown) > 0)


sys.exit(main())
