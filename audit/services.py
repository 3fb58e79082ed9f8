from collections.abc import Mapping
from typing import Any

from audit.gate import Verdict
from audit.models import FailedCheck, QualityAudit


def audit_record(
    *,
    case: Mapping[str, Any],
    verdict: Verdict,
    purpose: QualityAudit.Purpose,
    agent_key: int,
    contact_key: int,
    conversation_key: int,
    message_key: int,
) -> QualityAudit:
    audit = QualityAudit.objects.create(
        agent_key=agent_key,
        contact_key=contact_key,
        conversation_key=conversation_key,
        message_key=message_key,
        purpose=purpose,
        case=case,
        verdict=verdict.as_dict(),
        passed=verdict.passed,
        quality_score=verdict.quality_score,
        scenario=verdict.scenario,
    )
    FailedCheck.objects.bulk_create(
        FailedCheck(
            audit=audit,
            check_id=check.id,
            purpose=purpose,
            agent_key=agent_key,
            message_key=message_key,
            created_at=audit.created_at,
        )
        for check in verdict.quality_checks
        if not check.passed
    )
    return audit
