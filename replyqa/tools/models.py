import uuid
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from replyqa.agents.models import Agent
from replyqa.agents.validators import validate_http_url
from replyqa.conversations.models import Contact, Conversation, Message
from replyqa.core.sealing import SealedField
from replyqa.tools import validators


class ActionType(models.TextChoices):
    """The gate's types of action. A reply may claim only the type that was done."""

    LOOK_UP = "", _("None: it only looks something up")
    REFUND = "refund", _("Refund")
    ORDER = "order", _("Order or booking")
    CANCEL = "cancel", _("Cancellation")
    UPDATE = "update", _("Change to a record")
    SEND = "send", _("Sending something")
    TICKET = "ticket", _("Ticket")
    CALLBACK = "callback", _("Callback")
    NOTIFY = "notify", _("Notification")
    VERIFY = "verify", _("Request to check something")
    HANDOFF = "handoff", _("Hand-over")
    OTHER = "other", _("Other action")


def no_parameters() -> dict[str, Any]:
    return {"type": "object", "properties": {}}


class Tool(models.Model):
    """An HTTP request that the agent's model may ask for."""

    class Method(models.TextChoices):
        GET = "GET", "GET"
        POST = "POST", "POST"
        PUT = "PUT", "PUT"
        PATCH = "PATCH", "PATCH"
        DELETE = "DELETE", "DELETE"

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="tools", verbose_name=_("agent"))
    name = models.CharField(_("name"), max_length=64, validators=[validators.validate_tool_name])
    description = models.TextField(
        _("description"), max_length=1000, help_text=_("For the model: what it does, and when to call it.")
    )
    parameters = models.JSONField(
        _("parameters"),
        default=no_parameters,
        validators=[validators.validate_parameters],
        help_text=_("A JSON Schema. Arguments that don't fit it are never sent."),
    )
    method = models.CharField(_("method"), max_length=6, choices=Method, default=Method.POST)
    url = models.CharField(
        _("address"),
        max_length=500,
        validators=[validate_http_url],
        help_text=_("It may hold {contact_id}, {conversation_id} and any required parameter, such as {order}."),
    )
    sealed_headers = SealedField(blank=True, editable=False)
    timeout = models.FloatField(
        _("deadline in seconds"), default=10, validators=[MinValueValidator(0.1), MaxValueValidator(60)]
    )
    action = models.CharField(
        _("action"),
        max_length=20,
        choices=ActionType,
        blank=True,
        help_text=_("Choose one if the tool changes anything. A look-up may be repeated, and runs in the playground."),
    )
    needs_approval = models.BooleanField(
        _("needs approval"), default=False, help_text=_("In review mode every action does.")
    )
    repeatable = models.BooleanField(
        _("repeatable"),
        default=False,
        help_text=_("Let a later message run the action again with the same arguments within a day."),
    )
    enabled = models.BooleanField(_("enabled"), default=True)

    class Meta:
        verbose_name = _("tool")
        verbose_name_plural = _("tools")
        ordering = ["agent_id", "name"]
        constraints = [models.UniqueConstraint(fields=["agent", "name"], name="one_tool_per_name")]

    def __str__(self) -> str:
        return self.name


class ToolCall(models.Model):
    """One call that a model asked for. The row is committed before the request leaves."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting for approval")
        APPROVED = "approved", _("Approved")
        RUNNING = "running", _("Running")
        OK = "ok", _("Succeeded")
        EMPTY = "empty", _("Found nothing")
        ERROR = "error", pgettext_lazy("a call", "Failed")
        UNKNOWN = "unknown", _("Result unknown")
        REFUSED = "refused", _("Refused")
        WITHDRAWN = "withdrawn", _("Withdrawn")
        SKIPPED = "skipped", _("Not run")

    class Reason(models.TextChoices):
        """Why it waits, was not run, or has no result."""

        MARKED = "marked", _("This tool always needs approval.")
        REVIEW_MODE = "review_mode", _("The agent is in review mode.")
        SAFETY = "safety", _("A message was not judged, or its verdict holds the reply.")
        SEND_BOUNDARY = "send_boundary", _("A send boundary would stop the reply.")
        SEVERAL_SENDERS = "several_senders", _("Several people wrote, so it is unclear who asked.")
        POSSIBLE_REPEAT = "possible_repeat", _("It may repeat an earlier call with other arguments.")
        CUSTOMER_WROTE = "customer_wrote", _("The customer wrote again before it could run.")

        INVALID_ARGUMENTS = "invalid_arguments", _("The arguments don't fit the tool's parameters.")
        NOT_LIVE = "not_live", _("No action runs in shadow mode or the playground.")
        NO_REVIEWERS = "no_reviewers", _("It needs approval, and this agent has no reviewers.")
        CRISIS = "crisis", _("The conversation is in crisis.")
        DRAFT_REJECTED = "draft_rejected", _("Its draft was rejected.")
        PERSON_ANSWERED = "person_answered", _("A person answered instead.")
        NO_DRAFT = "no_draft", _("The turn ended without a draft.")
        TOOL_CHANGED = "tool_changed", _("The tool was changed or removed meanwhile.")

        SECRET_HEADERS = "secret_headers", _("The secret headers must be entered again.")
        INVALID = "invalid", _("The request could not be put together.")
        BLOCKED = "blocked", _("The address is private. Add it to REPLYQA_ALLOWED_PRIVATE_HOSTS.")
        UNREACHABLE = "unreachable", _("The server could not be reached.")
        TLS = "tls", _("TLS failed. Check the server's certificate.")
        TIMEOUT = "timeout", _("The server did not answer in time.")
        BROKEN = "broken", _("The answer broke off.")
        TOO_LARGE = "too_large", _("The answer was too large.")
        WEB_PAGE = "web_page", _("The server answered with a web page.")
        HTTP_STATUS = "http_status", _("The server did not report success.")
        INTERRUPTED = "interrupted", _("ReplyQA stopped while the call was under way.")
        CHECKED = "checked", _("A person checked what happened.")

    NOT_STARTED = (Status.WAITING, Status.APPROVED)
    UNFINISHED = (*NOT_STARTED, Status.RUNNING)

    uid = models.UUIDField(_("call id"), default=uuid.uuid4, unique=True, editable=False)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="tool_calls", verbose_name=_("agent"))
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="tool_calls", verbose_name=_("conversation")
    )
    message = models.ForeignKey(
        Message, models.CASCADE, related_name="tool_calls", verbose_name=_("customer's message")
    )
    contact = models.ForeignKey(Contact, models.CASCADE, related_name="tool_calls", verbose_name=_("contact"))
    tool = models.ForeignKey(Tool, models.SET_NULL, null=True, related_name="calls", verbose_name=_("tool"))
    name = models.CharField(_("tool"), max_length=64)
    action = models.CharField(_("action"), max_length=20, choices=ActionType, blank=True)
    arguments = models.JSONField(_("arguments"), default=dict)
    status = models.CharField(_("status"), max_length=20, choices=Status)
    reason = models.CharField(_("reason"), max_length=20, choices=Reason, blank=True)
    result = models.JSONField(_("result"), null=True)
    http_status = models.PositiveSmallIntegerField(_("HTTP status"), null=True)
    milliseconds = models.PositiveIntegerField(_("time in ms"), null=True)
    deadline = models.DateTimeField(null=True, help_text="If it is still running then, its worker has died.")
    approved_at_message = models.BigIntegerField(null=True, help_text="The last one that the reviewer had seen.")
    decided_by = models.CharField(_("decided by"), max_length=150, blank=True)
    decided_at = models.DateTimeField(_("decided"), null=True)
    decision_note = models.TextField(_("reason or note"), blank=True)
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        verbose_name = _("tool call")
        verbose_name_plural = _("tool calls")
        indexes = [
            models.Index(fields=["conversation", "status"]),
            models.Index(fields=["conversation", "message"]),
            models.Index(fields=["conversation", "id"], condition=~models.Q(action=""), name="actions_by_conversation"),
            models.Index(fields=["agent", "status"]),
        ]

    def __str__(self) -> str:
        return f"{self.name} {self.pk}"
