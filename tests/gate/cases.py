"""Short ways to write a case."""

from audit import gate


def case(*texts, evidence=(), **fields):
    """The last text is the reply. Before it comes the customer's message, and before that the two take turns."""
    *said, reply = texts
    roles = ["user" if (len(said) - index) % 2 else "assistant" for index in range(len(said))]
    messages = [{"role": role, "content": text} for role, text in zip(roles, said, strict=True)]
    return {"messages": messages, "reply": reply, "evidence": list(evidence), **fields}


def tool(name, content, status="ok"):
    return {"kind": "tool", "name": name, "content": content, "status": status}


def rule(content):
    return {"kind": "knowledge", "content": content}


def profile(content):
    return {"kind": "profile", "content": content}


def action(kind, content, status="ok"):
    return {"kind": "action", "action": kind, "content": content, "status": status}


def result(check, case, policy=None):
    return next(result for result in gate.verify(case, policy).quality_checks if result.id == check)


def flagged(check, case, policy=None):
    """The words that a check points at, or None if it passes."""
    outcome = result(check, case, policy)
    return None if outcome.passed else [case["reply"][start:end] for start, end in outcome.spans]
