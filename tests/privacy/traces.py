"""A customer whose words reach every table that can hold them, and a search of the whole database for those words."""

from django.apps import apps

from audit.events import SYSTEM
from replyqa.conversations.services import note_add
from replyqa.core.jobs import jobs_run_due
from replyqa.evaluation.regressions import regression_from_draft
from replyqa.review.decisions import draft_reject
from safety.services import precedent_record
from tests.support.factories import drafted, submit
from tests.support.model_server import ToolCall, verdict
from tests.tools.shop import says


def tables_with(word):
    """Every column of every table is read, so that a table added later is searched too."""
    return {
        model._meta.label_lower for model in apps.get_models() if word in str(list(model._base_manager.values_list()))
    }


def talk(model, agent, contact, word, *, conversation=None):
    """An answered turn with a tool call, a rejected draft, a crisis, and all that staff and memory make of them."""
    where = {"conversation": conversation or f"c-{contact}", "contact": contact}
    said = f"I like {word}. Is the oak desk in stock?"
    model.answer("SafetyVerdict", verdict(reason=f"They like {word}."))
    model.answer("chat", ToolCall("stock", {"item": word}), says(f"Yes, 4 oak desks are in stock, {word} fan."))
    remembered = {"kind": "fact", "text": f"Likes {word}", "quote": f"I like {word}"}
    model.answer("MemoryExtraction", {"memories": [remembered], "openItems": [], "summary": f"Likes {word}."})
    first = submit(agent, said, evidence=[], **where)
    assert first.outcome == "sent"
    jobs_run_due("memory.extract")

    model.answer("chat", says(f"The {word} costs $5."))
    model.answer("ReplyDraft", drafted(f"The {word} costs $6."))
    held = submit(agent, f"How much is {word}?", **where)
    draft_reject(draft_id=held.draft_id, actor=SYSTEM, reason=f"No price for {word}.")
    held.draft.refresh_from_db()
    regression_from_draft(draft=held.draft, actor=SYSTEM)
    note_add(conversation=held.conversation, text=f"Asked about {word}.", actor=SYSTEM)
    corrected = {"safety_level": "caution", "category": "other", "boundary_action": "soft_boundary"}
    precedent_record(assessment=first.message.assessment, example_text=said, **corrected)

    model.answer("SafetyVerdict", verdict(safetyLevel="crisis", category="self_harm"))
    assert submit(agent, f"Without {word} I can't go on.", **where).outcome == "crisis"
    model.answer("SafetyVerdict", verdict())
    return first.conversation
