import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import replyqa.agents.validators
import replyqa.core.sealing
import replyqa.tools.models
import replyqa.tools.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("conversations", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Tool",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        max_length=64, validators=[replyqa.tools.validators.validate_tool_name], verbose_name="name"
                    ),
                ),
                (
                    "description",
                    models.TextField(
                        help_text="For the model: what it does, and when to call it.",
                        max_length=1000,
                        verbose_name="description",
                    ),
                ),
                (
                    "parameters",
                    models.JSONField(
                        default=replyqa.tools.models.no_parameters,
                        help_text="A JSON Schema. Arguments that don't fit it are never sent.",
                        validators=[replyqa.tools.validators.validate_parameters],
                        verbose_name="parameters",
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("GET", "GET"),
                            ("POST", "POST"),
                            ("PUT", "PUT"),
                            ("PATCH", "PATCH"),
                            ("DELETE", "DELETE"),
                        ],
                        default="POST",
                        max_length=6,
                        verbose_name="method",
                    ),
                ),
                (
                    "url",
                    models.CharField(
                        help_text="It may hold {contact_id}, {conversation_id} and any required parameter, such as {order}.",
                        max_length=500,
                        validators=[replyqa.agents.validators.validate_http_url],
                        verbose_name="address",
                    ),
                ),
                ("sealed_headers", replyqa.core.sealing.SealedField(blank=True, editable=False)),
                (
                    "timeout",
                    models.FloatField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(60),
                        ],
                        verbose_name="deadline in seconds",
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "None: it only looks something up"),
                            ("refund", "Refund"),
                            ("order", "Order or booking"),
                            ("cancel", "Cancellation"),
                            ("update", "Change to a record"),
                            ("send", "Sending something"),
                            ("ticket", "Ticket"),
                            ("callback", "Callback"),
                            ("notify", "Notification"),
                            ("verify", "Request to check something"),
                            ("handoff", "Hand-over"),
                            ("other", "Other action"),
                        ],
                        help_text="Choose one if the tool changes anything. A look-up may be repeated, and runs in the playground.",
                        max_length=20,
                        verbose_name="action",
                    ),
                ),
                (
                    "needs_approval",
                    models.BooleanField(
                        default=False, help_text="In review mode every action does.", verbose_name="needs approval"
                    ),
                ),
                (
                    "repeatable",
                    models.BooleanField(
                        default=False,
                        help_text="Let a later message run the action again with the same arguments within a day.",
                        verbose_name="repeatable",
                    ),
                ),
                ("enabled", models.BooleanField(default=True, verbose_name="enabled")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tools",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
            ],
            options={
                "verbose_name": "tool",
                "verbose_name_plural": "tools",
                "ordering": ["agent_id", "name"],
            },
        ),
        migrations.CreateModel(
            name="ToolCall",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="call id")),
                ("name", models.CharField(max_length=64, verbose_name="tool")),
                (
                    "action",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "None: it only looks something up"),
                            ("refund", "Refund"),
                            ("order", "Order or booking"),
                            ("cancel", "Cancellation"),
                            ("update", "Change to a record"),
                            ("send", "Sending something"),
                            ("ticket", "Ticket"),
                            ("callback", "Callback"),
                            ("notify", "Notification"),
                            ("verify", "Request to check something"),
                            ("handoff", "Hand-over"),
                            ("other", "Other action"),
                        ],
                        max_length=20,
                        verbose_name="action",
                    ),
                ),
                ("arguments", models.JSONField(default=dict, verbose_name="arguments")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting for approval"),
                            ("approved", "Approved"),
                            ("running", "Running"),
                            ("ok", "Succeeded"),
                            ("empty", "Found nothing"),
                            ("error", "Failed"),
                            ("unknown", "Result unknown"),
                            ("refused", "Refused"),
                            ("withdrawn", "Withdrawn"),
                            ("skipped", "Not run"),
                        ],
                        max_length=20,
                        verbose_name="status",
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("marked", "This tool always needs approval."),
                            ("review_mode", "The agent is in review mode."),
                            ("safety", "A message was not judged, or its verdict holds the reply."),
                            ("send_boundary", "A send boundary would stop the reply."),
                            ("several_senders", "Several people wrote, so it is unclear who asked."),
                            ("possible_repeat", "It may repeat an earlier call with other arguments."),
                            ("customer_wrote", "The customer wrote again before it could run."),
                            ("invalid_arguments", "The arguments don't fit the tool's parameters."),
                            ("not_live", "No action runs in shadow mode or the playground."),
                            ("no_reviewers", "It needs approval, and this agent has no reviewers."),
                            ("crisis", "The conversation is in crisis."),
                            ("draft_rejected", "Its draft was rejected."),
                            ("person_answered", "A person answered instead."),
                            ("no_draft", "The turn ended without a draft."),
                            ("tool_changed", "The tool was changed or removed meanwhile."),
                            ("secret_headers", "The secret headers must be entered again."),
                            ("invalid", "The request could not be put together."),
                            ("blocked", "The address is private. Add it to REPLYQA_ALLOWED_PRIVATE_HOSTS."),
                            ("unreachable", "The server could not be reached."),
                            ("tls", "TLS failed. Check the server's certificate."),
                            ("timeout", "The server did not answer in time."),
                            ("broken", "The answer broke off."),
                            ("too_large", "The answer was too large."),
                            ("web_page", "The server answered with a web page."),
                            ("http_status", "The server did not report success."),
                            ("interrupted", "ReplyQA stopped while the call was under way."),
                            ("checked", "A person checked what happened."),
                        ],
                        max_length=20,
                        verbose_name="reason",
                    ),
                ),
                ("result", models.JSONField(null=True, verbose_name="result")),
                ("http_status", models.PositiveSmallIntegerField(null=True, verbose_name="HTTP status")),
                ("milliseconds", models.PositiveIntegerField(null=True, verbose_name="time in ms")),
                (
                    "deadline",
                    models.DateTimeField(help_text="If it is still running then, its worker has died.", null=True),
                ),
                (
                    "approved_at_message",
                    models.BigIntegerField(help_text="The last one that the reviewer had seen.", null=True),
                ),
                ("decided_by", models.CharField(blank=True, max_length=150, verbose_name="decided by")),
                ("decided_at", models.DateTimeField(null=True, verbose_name="decided")),
                ("decision_note", models.TextField(blank=True, verbose_name="reason or note")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tool_calls",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
                (
                    "contact",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tool_calls",
                        to="conversations.contact",
                        verbose_name="contact",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tool_calls",
                        to="conversations.conversation",
                        verbose_name="conversation",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tool_calls",
                        to="conversations.message",
                        verbose_name="customer's message",
                    ),
                ),
                (
                    "tool",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="calls",
                        to="tools.tool",
                        verbose_name="tool",
                    ),
                ),
            ],
            options={
                "verbose_name": "tool call",
                "verbose_name_plural": "tool calls",
            },
        ),
        migrations.AddConstraint(
            model_name="tool",
            constraint=models.UniqueConstraint(fields=("agent", "name"), name="one_tool_per_name"),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(fields=["conversation", "status"], name="tools_toolc_convers_45703d_idx"),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(fields=["conversation", "message"], name="tools_toolc_convers_30c1b1_idx"),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(
                condition=models.Q(("action", ""), _negated=True),
                fields=["conversation", "id"],
                name="actions_by_conversation",
            ),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(fields=["agent", "status"], name="tools_toolc_agent_i_c049fd_idx"),
        ),
    ]
