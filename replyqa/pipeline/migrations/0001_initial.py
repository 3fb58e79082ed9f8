import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("audit", "0001_initial"),
        ("conversations", "0001_initial"),
        ("delivery", "0001_initial"),
        ("review", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Turn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="turn id")),
                ("agent_version", models.PositiveIntegerField(verbose_name="agent version")),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("review", "Review: every draft waits for a person"),
                            ("auto", "Auto: send what passes and is judged safe"),
                            ("autopilot", "Autopilot: send what passes and needs no person"),
                            ("shadow", "Shadow: only record what would have happened"),
                        ],
                        max_length=20,
                        verbose_name="mode",
                    ),
                ),
                ("is_playground", models.BooleanField(default=False)),
                (
                    "request",
                    models.JSONField(default=dict, help_text="What the caller brought: its draft, evidence and flags."),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("analysing", "Being analysed"),
                            ("drafting", "Being answered"),
                            ("paused", "Waiting for the caller"),
                            ("with_tools", "Waiting for the caller's tools"),
                            ("done", "Done"),
                        ],
                        default="analysing",
                        max_length=20,
                        verbose_name="state",
                    ),
                ),
                ("safety_level", models.CharField(blank=True, max_length=20, verbose_name="safety level")),
                ("category", models.CharField(blank=True, max_length=30, verbose_name="category")),
                ("boundary_action", models.CharField(blank=True, max_length=20, verbose_name="boundary action")),
                ("safety_source", models.CharField(blank=True, max_length=20, verbose_name="verdict source")),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("sent", "Sent"),
                            ("held", "Held"),
                            ("silent", "Silent"),
                            ("refused", "Refused"),
                            ("crisis", "Crisis"),
                            ("superseded", "Superseded"),
                            ("shadow", "Shadow"),
                        ],
                        default="pending",
                        max_length=20,
                        verbose_name="outcome",
                    ),
                ),
                (
                    "shadow_outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("pending", "Pending"),
                            ("sent", "Sent"),
                            ("held", "Held"),
                            ("silent", "Silent"),
                            ("refused", "Refused"),
                            ("crisis", "Crisis"),
                            ("superseded", "Superseded"),
                            ("shadow", "Shadow"),
                        ],
                        max_length=20,
                        verbose_name="would have been",
                    ),
                ),
                (
                    "hold_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("safety", "Safety verdict"),
                            ("quality", "Did not pass the gate"),
                            ("requires_human", "Needs a person"),
                            ("taken_over", "Taken over"),
                            ("send_boundary", "Send boundary"),
                            ("tool_approval", "An action needs approval"),
                            ("low_confidence", "Low confidence"),
                            ("review_mode", "Review mode"),
                        ],
                        max_length=20,
                        verbose_name="held because",
                    ),
                ),
                (
                    "fallback_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("quality_gate_failed", "It failed the gate and was not rewritten"),
                            ("rewrite_limit_reached", "The rewrite failed too"),
                            ("requires_human", "It passed, but needs a person"),
                            ("quality_unavailable", "No checked draft could be had"),
                        ],
                        max_length=30,
                        verbose_name="fallback reason",
                    ),
                ),
                ("requires_human", models.BooleanField(default=False, verbose_name="needs a person")),
                ("rewrite_count", models.PositiveSmallIntegerField(default=0, verbose_name="rewrites")),
                ("confidence", models.FloatField(null=True, verbose_name="confidence")),
                (
                    "circumstances",
                    models.JSONField(default=list, help_text="What else bore on sending or holding, for a replay."),
                ),
                ("provider_error", models.CharField(blank=True, max_length=30, verbose_name="provider error")),
                (
                    "trace",
                    models.JSONField(
                        default=list, help_text="Steps with their times and model calls; no text.", verbose_name="trace"
                    ),
                ),
                ("model_calls", models.PositiveSmallIntegerField(default=0, verbose_name="model calls")),
                ("model_milliseconds", models.PositiveIntegerField(default=0, verbose_name="model time in ms")),
                ("input_tokens", models.PositiveIntegerField(default=0, verbose_name="input tokens")),
                ("output_tokens", models.PositiveIntegerField(default=0, verbose_name="output tokens")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
                (
                    "audit",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="turns",
                        to="audit.qualityaudit",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="conversations.conversation",
                        verbose_name="conversation",
                    ),
                ),
                (
                    "delivery",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="turns",
                        to="delivery.delivery",
                    ),
                ),
                (
                    "draft",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="turn", to="review.draft"
                    ),
                ),
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turn",
                        to="conversations.message",
                        verbose_name="message",
                    ),
                ),
                (
                    "superseded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="covered",
                        to="pipeline.turn",
                    ),
                ),
            ],
            options={
                "verbose_name": "turn",
                "verbose_name_plural": "turns",
            },
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(db_index=True, help_text="Of the request.", max_length=64)),
                (
                    "next_digest",
                    models.CharField(
                        blank=True, db_index=True, help_text="Of the tool calls it led to.", max_length=64
                    ),
                ),
                ("answer", models.JSONField(help_text="The provider's, as it came.", null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "turn",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rounds", to="pipeline.turn"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(fields=["conversation", "state"], name="pipeline_tu_convers_6010ab_idx"),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(fields=["agent", "created_at"], name="pipeline_tu_agent_i_d2886f_idx"),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(
                fields=[
                    "created_at",
                    "agent",
                    "is_playground",
                    "safety_level",
                    "category",
                    "safety_source",
                    "outcome",
                    "shadow_outcome",
                    "hold_reason",
                    "fallback_reason",
                    "rewrite_count",
                    "model_calls",
                    "model_milliseconds",
                    "input_tokens",
                    "output_tokens",
                    "message",
                ],
                name="turn_list",
            ),
        ),
    ]
