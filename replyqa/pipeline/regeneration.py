"""Writing a waiting draft again because a reviewer asked, or because its action was settled."""

from dataclasses import replace

from django.db import transaction

from replyqa.conversations.models import Message
from replyqa.core.leases import Lease
from replyqa.pipeline.actions import actions_recheck, draft_release
from replyqa.pipeline.burst import covered_by
from replyqa.pipeline.decision import Circumstances
from replyqa.pipeline.drafting import attempts_record, draft_and_gate
from replyqa.pipeline.ending import turn_load, turn_lock
from replyqa.pipeline.prompt import action_request, reviewer_request
from replyqa.pipeline.providers import Providers
from replyqa.pipeline.relay import RelayWriter
from replyqa.pipeline.situation import situation_of, with_calls
from replyqa.pipeline.trace import TRACE_FIELDS
from replyqa.pipeline.writers import InstructedWriter
from replyqa.review.drafts import draft_revise
from replyqa.review.models import Draft


def draft_write_again(draft_id: int, lease: Lease, *, after_action: bool = False) -> None:
    asked = Draft.objects.filter(pk=draft_id, status=Draft.Status.PENDING, regenerating=True)
    if not (draft := asked.first()):
        return
    turn = turn_load(draft.turn.pk)
    situation = situation_of(turn, covered=covered_by(turn))
    if "evidence" in draft.case:
        # What the reviewer sees beside the draft, with any tool results that have joined it since.
        situation = replace(situation, case=situation.case | {"evidence": draft.case["evidence"]})
        situation = with_calls(situation, situation.calls)
    writer = RelayWriter if "chat" in turn.request else InstructedWriter
    request = action_request(draft.text) if after_action else reviewer_request(draft.text, draft.instruction)
    drafted = draft_and_gate(turn, situation, writer(Providers(turn), request))
    with transaction.atomic():
        turn_lock(turn)
        lease.confirm()
        given = actions_recheck(turn, situation, Circumstances(turn.mode, situation.verdict))
        audit = attempts_record(turn.message, drafted)
        turn.save(update_fields=TRACE_FIELDS)
        if not asked.filter(instruction=draft.instruction).update(regenerating=False):
            return
        if last := drafted.last:
            draft_revise(
                draft, text=last.written.text, author=Message.Author.AGENT, audit=audit, instruction=draft.instruction
            )
            draft.case = {name: value for name, value in last.case.items() if name != "reply"}
            draft.confidence = last.written.confidence
        else:
            draft.regeneration_error = drafted.error
        draft.save(update_fields=["case", "confidence", "regeneration_error"])
        if after_action:
            draft.refresh_from_db()
            draft_release(turn, draft, drafted, given)
