"""Writing a waiting draft again because a reviewer asked."""

from dataclasses import replace

from django.db import transaction

from replyqa.conversations.models import Message
from replyqa.core.leases import Lease
from replyqa.pipeline.burst import covered_by
from replyqa.pipeline.drafting import attempts_record, draft_and_gate
from replyqa.pipeline.ending import turn_load, turn_lock
from replyqa.pipeline.prompt import reviewer_request
from replyqa.pipeline.providers import Providers
from replyqa.pipeline.relay import RelayWriter
from replyqa.pipeline.situation import situation_of
from replyqa.pipeline.trace import TRACE_FIELDS
from replyqa.pipeline.writers import InstructedWriter
from replyqa.review.drafts import draft_revise
from replyqa.review.models import Draft


def draft_write_again(draft_id: int, lease: Lease) -> None:
    asked = Draft.objects.filter(pk=draft_id, status=Draft.Status.PENDING, regenerating=True)
    if not (draft := asked.first()):
        return
    turn = turn_load(draft.turn.pk)
    situation = situation_of(turn, covered=covered_by(turn))
    if "evidence" in draft.case:
        # What the reviewer sees beside the draft, with any tool results that have joined it since.
        situation = replace(situation, case=situation.case | {"evidence": draft.case["evidence"]})
    writer = RelayWriter if "chat" in turn.request else InstructedWriter
    drafted = draft_and_gate(turn, situation, writer(Providers(turn), reviewer_request(draft.text, draft.instruction)))
    with transaction.atomic():
        turn_lock(turn)
        lease.confirm()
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
