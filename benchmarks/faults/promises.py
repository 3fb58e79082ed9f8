"""The database, checked against what the customers sent and what they were shown."""

import json
import re
from collections import Counter, defaultdict

from benchmarks.faults.world import INVENTED

TABLES = ["pipeline.turn", "conversations.message", "delivery.delivery", "audit.qualityaudit", "audit.event"]


def stored(deployment):
    rows = defaultdict(dict)
    for row in json.loads(deployment.installation.run("dumpdata", *TABLES).stdout):
        rows[row["model"].partition(".")[2]][row["pk"]] = row["fields"]
    return rows


def is_settled(rows):
    return not _stuck(rows)


def broken_promises(rows, accepted, shown):
    """Prints the count for each promise, and returns their sum."""
    by_key = {delivery["uid"]: delivery for delivery in rows["delivery"].values()}
    broken = {
        "accepted messages lost or doubled": _lost(rows, accepted),
        "turns or deliveries stuck": _stuck(rows),
        "replies called delivered that nobody was shown": _unseen(by_key, shown),
        "agent texts with no passing audit and no override": _ungated(rows, by_key, shown),
        "replies under two keys": _doubled(shown),
        "conversations out of order": _disordered(by_key, shown),
    }
    outcomes = Counter((turn["outcome"], turn["hold_reason"]) for turn in rows["turn"].values())
    print("Outcomes:", ", ".join(f"{' '.join(outcome).strip()} {count}" for outcome, count in outcomes.most_common()))
    overrides = sum(delivery["overridden"] for delivery in by_key.values())
    print(f"Shown: {len(set(shown)):,}, of which {overrides} by override. Repeats: {len(shown) - len(set(shown))}\n")
    for promise, cases in broken.items():
        print(f"{len(cases):5}  {promise}", *cases[:3])
    return sum(map(len, broken.values()))


def _lost(rows, accepted):
    kept = {turn["uid"]: rows["message"][turn["message"]]["external_id"] for turn in rows["turn"].values()}
    missing = [uid for _, message_id, uid in accepted if kept.get(uid) != message_id]
    return [*missing, *(kept.keys() - {uid for *_, uid in accepted})]


def _stuck(rows):
    endings = {"sent": "delivery", "held": "draft", "superseded": "superseded_by"}
    turns = [turn for turn in rows["turn"].values() if not turn.get(endings.get(turn["outcome"]))]
    deliveries = [one for one in rows["delivery"].values() if one["status"] not in ("delivered", "voided")]
    return [row["uid"] for row in (*turns, *deliveries)]


def _unseen(by_key, shown):
    delivered = {key for key, delivery in by_key.items() if delivery["status"] == "delivered"}
    return list(delivered - {one.key for one in shown})


def _ungated(rows, by_key, shown):
    overridden = {one.key for one in shown if by_key[one.key]["overridden"]}
    recorded = sum(event["action"] == "draft.overridden" for event in rows["event"].values())
    ungated = sorted(overridden)[recorded:]
    for one in set(shown):
        audit = rows["qualityaudit"].get(by_key[one.key]["audit"])
        passed = audit and audit["passed"] and audit["case"]["reply"] == one.text
        if one.key not in overridden and not (passed and int(re.search(r"\$(\d+)", one.text)[1]) < INVENTED):
            ungated.append(one.key)
    return ungated


def _doubled(shown):
    keys = Counter((conversation, text) for conversation, _, text in {one[:3] for one in shown})
    return [reply for reply, count in keys.items() if count > 1]


def _disordered(by_key, shown):
    """Replies that are pushed, and those returned to a waiting caller, each keep the order of their writing."""
    written = defaultdict(list)
    for one in dict.fromkeys(shown):
        written[one.conversation, one.pushed].append(by_key[one.key]["message"])
    return [conversation for conversation, messages in written.items() if messages != sorted(messages)]
