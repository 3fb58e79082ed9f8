"""Who may open each page of the admin. test_permissions.py holds every route to it, and names any row that is missing.

It is written apart from the pages' own declarations, so that widening a page's audience takes two changes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

NOBODY = frozenset()
ADMINISTRATORS = frozenset({"administrator"})
DECIDERS = ADMINISTRATORS | {"reviewer"}
OBSERVERS = ADMINISTRATORS | {"analyst"}
EVERYONE = DECIDERS | OBSERVERS
SIGNED_IN = EVERYONE | {"no role"}
PUBLIC = SIGNED_IN | {"anonymous"}


@dataclass(frozen=True)
class Table:
    """A model admin: its list, and the add, change and delete pages. `add` and `delete` default to `change`."""

    see: frozenset
    change: frozenset = NOBODY
    add: frozenset | None = None
    delete: frozenset | None = None
    shared: bool = False  # Its rows belong to no agent.
    values: Mapping = field(default_factory=dict)  # For the row that world.py makes up, if the defaults won't do.


@dataclass(frozen=True)
class Page:
    """Any other route. `args` fill its URL: a model's label stands for the id of a row, anything else for itself."""

    get: frozenset
    args: tuple = ()
    post: frozenset | None = None  # Defaults to `get`.
    query: str = ""


TABLES = {
    "agents.agent": Table(see=EVERYONE, change=ADMINISTRATORS),
    "agents.agentversion": Table(see=OBSERVERS),
    "agents.apikey": Table(see=ADMINISTRATORS, add=ADMINISTRATORS),
    "agents.provider": Table(see=ADMINISTRATORS, change=ADMINISTRATORS, shared=True),
    "agents.user": Table(see=ADMINISTRATORS, change=ADMINISTRATORS),
    "audit.event": Table(see=OBSERVERS),
    "conversations.contact": Table(see=EVERYONE, change=ADMINISTRATORS, add=NOBODY, delete=NOBODY),
    "delivery.delivery": Table(see=DECIDERS),
    "delivery.notice": Table(see=DECIDERS),
    "knowledge.entry": Table(see=EVERYONE, change=ADMINISTRATORS),
    "knowledge.source": Table(see=EVERYONE, delete=ADMINISTRATORS),
    "memory.memory": Table(see=EVERYONE, change=DECIDERS, add=NOBODY),
    "memory.summary": Table(see=EVERYONE, delete=DECIDERS, values={"text": "A summary."}),
    "evaluation.dataset": Table(see=OBSERVERS, add=ADMINISTRATORS, delete=ADMINISTRATORS),
    "evaluation.run": Table(see=OBSERVERS, add=ADMINISTRATORS, delete=ADMINISTRATORS),
    "safety.guardrail": Table(see=EVERYONE, change=ADMINISTRATORS),
    "tools.tool": Table(see=ADMINISTRATORS, change=ADMINISTRATORS),
    "tools.toolcall": Table(see=EVERYONE, values={"action": "refund", "arguments": {"order": "<img src=x>"}}),
}

PAGES = {
    # The frame
    "admin:index": Page(SIGNED_IN),
    "admin:app_list": Page(EVERYONE, ("agents",)),
    "admin:autocomplete": Page(EVERYONE, query="app_label=conversations&model_name=message&field_name=sender"),
    "admin:jsi18n": Page(SIGNED_IN),
    "admin:login": Page(PUBLIC),
    "admin:logout": Page(SIGNED_IN),
    "admin:password_change": Page(SIGNED_IN),
    "admin:password_change_done": Page(SIGNED_IN),
    "admin:search": Page(SIGNED_IN, query="s=a&extended=1"),
    "admin:view_on_site": Page(NOBODY, (1, 1)),
    "preferences": Page(EVERYONE),
    "set_language": Page(PUBLIC),
    # The review desk
    "desk_alert": Page(EVERYONE, ("conversations.alert",)),
    "desk_alert_decide": Page(DECIDERS, ("conversations.alert",)),
    "desk_alerts": Page(EVERYONE),
    "desk_approve_selected": Page(DECIDERS),
    "desk_conversation": Page(EVERYONE, ("conversations.conversation",)),
    "desk_conversation_decide": Page(DECIDERS, ("conversations.conversation",)),
    "desk_draft": Page(EVERYONE, ("review.draft",)),
    "desk_draft_check": Page(DECIDERS, ("review.draft",)),
    "desk_draft_decide": Page(DECIDERS, ("review.draft",)),
    "desk_drafts": Page(EVERYONE),
    "desk_follow_up_close": Page(DECIDERS, ("conversations.openitem",)),
    "desk_follow_ups": Page(EVERYONE),
    "desk_next": Page(DECIDERS),
    "desk_queue": Page(EVERYONE),
    # Channels and delivery
    "attachment": Page(DECIDERS, ("channels.attachment",)),
    "channel_add": Page(ADMINISTRATORS, ("wecom_kf",)),
    "channel_allow": Page(ADMINISTRATORS, ("delivery.channel", "conversations.contact")),
    "channel_api": Page(ADMINISTRATORS, ("agents.agent",)),
    "channel_delete": Page(ADMINISTRATORS, ("delivery.channel",)),
    "channel_edit": Page(ADMINISTRATORS, ("delivery.channel",)),
    "channel_list": Page(ADMINISTRATORS),
    "channel_test": Page(ADMINISTRATORS, ("delivery.channel",)),
    "conversation_transfer": Page(DECIDERS, ("conversations.conversation",)),
    "delivery_decide": Page(DECIDERS, ("delivery.delivery",)),
    "destination_add": Page(ADMINISTRATORS, ("email",)),
    "destination_delete": Page(ADMINISTRATORS, ("delivery.destination",)),
    "destination_edit": Page(ADMINISTRATORS, ("delivery.destination",)),
    "destination_list": Page(ADMINISTRATORS),
    "destination_test": Page(ADMINISTRATORS, ("delivery.destination",)),
    "notice_decide": Page(DECIDERS, ("delivery.notice",)),
    "tool_call_decide": Page(DECIDERS, ("tools.toolcall",)),
    # Evaluation
    "agent_version_restore": Page(ADMINISTRATORS, ("agents.agentversion",)),
    "corrections": Page(DECIDERS),
    "data_set_act": Page(ADMINISTRATORS, ("evaluation.dataset",)),
    "data_set_export": Page(OBSERVERS, ("evaluation.dataset",)),
    "data_sets_add_shipped": Page(ADMINISTRATORS),
    "evaluation_rate": Page(DECIDERS, ("evaluation.result",)),
    "evaluation_review_next": Page(DECIDERS, ("evaluation.run",)),
    "evaluation_reviews": Page(DECIDERS),
    "evaluation_run_act": Page(ADMINISTRATORS, ("evaluation.run",)),
    "evaluation_run_export": Page(OBSERVERS, ("evaluation.run",)),
    "evaluation_run_progress": Page(OBSERVERS, ("evaluation.run",)),
    "evaluation_start": Page(ADMINISTRATORS, ("replay",)),
    "regression_from_draft": Page(DECIDERS, ("review.draft",)),
    "regression_from_precedent": Page(DECIDERS, ("safety.precedent",)),
    # Analysis
    "assessment": Page(EVERYONE, ("safety.assessment",)),
    "assessment_correct": Page(DECIDERS, ("safety.assessment",)),
    "assessments": Page(EVERYONE),
    "conversations": Page(EVERYONE),
    "dashboard": Page(SIGNED_IN),
    "high_risk_conversations": Page(EVERYONE),
    "precedents": Page(EVERYONE),
    "quality_audits": Page(EVERYONE),
    "turn_trace": Page(EVERYONE, ("pipeline.turn",)),
    "turns": Page(EVERYONE),
    # Set-up
    "api_key_revoke": Page(ADMINISTRATORS, ("agents.apikey",)),
    "contact_erase": Page(ADMINISTRATORS, ("conversations.contact",)),
    "contact_export": Page(ADMINISTRATORS, ("conversations.contact",)),
    "totals": Page(OBSERVERS),
    "default_provider_test": Page(ADMINISTRATORS),
    "knowledge_import": Page(ADMINISTRATORS),
    "knowledge_try": Page(EVERYONE),
    "playground": Page(ADMINISTRATORS),
    "playground_chat": Page(ADMINISTRATORS, ("playground.chat",)),
    "provider_test": Page(ADMINISTRATORS, ("agents.provider",)),
}
