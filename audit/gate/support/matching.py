"""Matches a deed in a reply to an action in the evidence, by type and by object."""

from audit.gate.lexicon import family
from audit.gate.reading.asks import specific
from audit.gate.reading.deeds import CONTACT, Deed
from audit.gate.reading.passage import Clause
from audit.gate.reading.sources import Source
from audit.gate.reading.terms import same_script

_ARRANGING = frozenset({"order", "update", "other"})
# One act goes by several types: a rebooking is an order or an update. These back each other if the words agree too.
_NEAR = {
    "handoff": {"ticket"},
    "callback": {"order", "ticket"},
    "notify": {"send", "callback", "handoff", "ticket", "verify"},
    "verify": {"ticket", "handoff", "notify"},
    "refund": {"update"},
    "order": {"callback", "update", "ticket"},
    "cancel": {"update", "refund"},
    "update": {"order", "cancel", "notify", "ticket"},
    "send": {"notify", "order"},
    "ticket": {"handoff", "verify", "refund", "update"},
}


def fit(deed: Deed, action: Source, *, reported: int, done: int) -> int:
    """How well an action matches: 0 for not at all, and more for each of type, verb and object.

    `reported` and `done` are how many actions the reply and the evidence have.
    """
    gist = action.gist
    if _is_for_another(deed.clause, action) or _only_requests(action, deed):
        return 0
    switches_alert_on = action.action == "notify" and deed.types == {"update"} and deed.clause.has("deed.notify")
    same_type = action.action in deed.types or switches_alert_on
    same_verb = bool(deed.word) and deed.word in gist.terms
    about = specific(deed.about)
    shared = not about.isdisjoint(gist.terms) or any(
        gist.has(f"object.{kind}") for kind in deed.clause.members("object") if not deed.clause.has("and_did")
    )
    if "light" in deed.classes and not about.isdisjoint(gist.clauses[0].terms if action.name and gist.clauses else ()):
        return 2 + same_type
    if action.action == "handoff" and deed.clause.has("verb.handoff") and deed.clause.has("human_role"):
        return 2
    if same_type or (same_verb and "light" not in deed.classes):
        return 2 + shared
    if "handoff" in deed.types and deed.clause.has("human_role") and action.action != "other":
        return int(action.action == "ticket" and (gist.has("verb.handoff") or ("ticket" in deed.types and shared)))
    if any(gist.has(f"verb.{kind}", f"deed.{kind}") for kind in deed.types & {"refund", "notify", "send", "callback"}):
        return 1  # a consequence that the result shows
    is_near = (
        not deed.types or action.action == "other" or any(action.action in _NEAR.get(kind, ()) for kind in deed.types)
    )
    if action.action == "callback" and deed.clause.has("in_writing"):
        return 0
    if reported == 1 and deed.types <= _ARRANGING and action.action in (*_ARRANGING, "other", "callback"):
        return 1  # one thing was arranged and one is reported, in whatever words
    if (
        action.action == "handoff"
        and deed.clause.passage.has("human_role")
        and {"send"} <= deed.types <= {"send", "notify"}
    ):
        return 1
    if reported == done == 1 and "light" in deed.classes and not deed.clause.has("deed"):
        return 1
    is_bare = not deed.verb or ("light" in deed.classes and not deed.types)
    return int(is_near and (shared or is_bare or not about or not same_script(about, _own_words(action))))


def keeps(action: Source, deed: Deed, types: frozenset[str]) -> bool:
    """Whether a successful action is the one that a promise rests on."""
    gist = action.gist
    if _is_for_another(deed.clause, action):
        return False
    if action.action in types or deed.word in gist.terms:
        return True
    shown = types | ({"notify", "send"} if types & {"notify", "send"} else set())
    if any(gist.has(f"verb.{kind}", f"deed.{kind}") for kind in shown):
        return True
    if action.action in ("handoff", "ticket", "callback", "verify") and not types & {
        "callback",
        "send",
        "refund",
        "cancel",
    }:
        # Whoever took the matter over will look into it. That they will also write needs more.
        return "notify" not in types or "verify" in types or action.action != "ticket"
    if (action.action == "notify" and "send" in types) or (action.action == "send" and "notify" in types):
        return True
    if types & (CONTACT | {"refund", "verify"}) and action.action != "other":
        return (
            action.action in ("order", "cancel", "update")
            and deed.voice != "own"
            and not types & {"callback", "notify", "verify"}
        )
    about = specific(deed.about)
    return not about.isdisjoint(gist.terms) or not same_script(about, gist.terms) or deed.voice != "own"


def _only_requests(action: Source, deed: Deed) -> bool:
    """A ticket that asks for a refund is no refund."""
    is_outright = bool(deed.types) and deed.types <= {"refund", "cancel"} and "light" not in deed.classes
    return action.action in ("ticket", "verify") and is_outright and not deed.clause.has("requested", "under_way")


def _is_for_another(clause: Clause, action: Source) -> bool:
    """A bus ticket is no hotel booking, and order 1 is not order 2."""
    gist = action.gist
    claimed = {f"object.{kind}" for kind in clause.members("object")}
    if (
        claimed
        and action.action != "handoff"
        and (done := gist.names & family("object"))
        and claimed.isdisjoint(done)
        and specific(clause.terms).isdisjoint(_own_words(action) - gist.clauses[0].terms)
    ):
        return True
    codes = [value.code for value in clause.values if value.kind == "code"]
    known = [value.code for value in gist.values if value.kind == "code"] if codes else []
    alike = [(code, other) for code in codes for other in known if len(code) == len(other) and code[0] == other[0]]
    return bool(alike) and set(codes).isdisjoint(known)


def _own_words(action: Source) -> frozenset[str]:
    return specific(action.terms)
