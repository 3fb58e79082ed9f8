"""The reply gate: decides, with no model, network, database or clock, whether a reply may reach a customer."""

from audit.gate.case import ACTIONS, CaseError, check_evidence
from audit.gate.contract import CHECKS, PROFILES, WORD_LISTS, Check
from audit.gate.judging import evidence_status, plan, promised_actions, verify
from audit.gate.policy import Mode, Policy, Stage
from audit.gate.reading.language import language_of
from audit.gate.reading.rereading import reading_once
from audit.gate.verdict import CheckResult, Note, Plan, Promise, Verdict

__all__ = [
    "ACTIONS",
    "CHECKS",
    "PROFILES",
    "WORD_LISTS",
    "CaseError",
    "Check",
    "CheckResult",
    "Mode",
    "Note",
    "Plan",
    "Policy",
    "Promise",
    "Stage",
    "Verdict",
    "check_evidence",
    "evidence_status",
    "language_of",
    "plan",
    "promised_actions",
    "reading_once",
    "verify",
]
