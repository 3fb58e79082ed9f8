"""ReplyQA. The names exported here are the public Python API, and they work without Django."""

from audit.gate import CaseError, CheckResult, Note, Policy, Stage, Verdict, verify

__all__ = ["CaseError", "CheckResult", "Note", "Policy", "Stage", "Verdict", "verify"]
