import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("audit", "0001_initial"),
        ("conversations", "0001_initial"),
        ("delivery", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Draft",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "priority",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Crisis"), (1, "High"), (2, "Normal"), (3, "Routine")], verbose_name="priority"
                    ),
                ),
                (
                    "waiting_since",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="waiting since"),
                ),
                ("due_at", models.DateTimeField(verbose_name="deadline")),
                ("overdue_announced", models.BooleanField(default=False)),
                ("claimed_until", models.DateTimeField(null=True)),
                ("decided_by", models.CharField(blank=True, max_length=150, verbose_name="decided by")),
                ("decided_at", models.DateTimeField(null=True, verbose_name="decided")),
                ("decision_note", models.TextField(blank=True, verbose_name="reason or note")),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now, verbose_name="created"),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("replaced", "Replaced by a newer draft"),
                            ("retired", "A person answered instead"),
                            ("voided", "Voided by a crisis"),
                        ],
                        default="pending",
                        max_length=20,
                        verbose_name="status",
                    ),
                ),
                ("text", models.TextField(blank=True, verbose_name="text")),
                ("revision", models.PositiveIntegerField(default=1, verbose_name="revision")),
                (
                    "case",
                    models.JSONField(
                        default=dict, help_text="What a reply here is gated on: everything but the reply."
                    ),
                ),
                (
                    "hold_reason",
                    models.CharField(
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
                ("confidence", models.FloatField(null=True, verbose_name="confidence")),
                (
                    "holding_sent",
                    models.BooleanField(default=False, help_text="Whether this wait has had its holding text."),
                ),
                ("regenerating", models.BooleanField(default=False, verbose_name="being written again")),
                ("instruction", models.TextField(blank=True, verbose_name="instruction")),
                ("regeneration_error", models.CharField(blank=True, max_length=30)),
                ("edited", models.BooleanField(default=False, verbose_name="edited")),
                ("overridden", models.BooleanField(default=False, verbose_name="overridden")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
                (
                    "audit",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="drafts",
                        to="audit.qualityaudit",
                    ),
                ),
                (
                    "claimed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="claimed by",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="conversations.conversation",
                        verbose_name="conversation",
                    ),
                ),
                (
                    "delivery",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="draft",
                        to="delivery.delivery",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="conversations.message",
                        verbose_name="customer's message",
                    ),
                ),
            ],
            options={
                "verbose_name": "draft",
                "verbose_name_plural": "drafts",
            },
        ),
        migrations.CreateModel(
            name="DraftRevision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField(verbose_name="revision")),
                ("text", models.TextField(blank=True, verbose_name="text")),
                (
                    "author",
                    models.CharField(
                        choices=[
                            ("customer", "Customer"),
                            ("agent", "Agent"),
                            ("person", "Person"),
                            ("fixed", "Fixed reply"),
                            ("outside", "Sent outside ReplyQA"),
                        ],
                        max_length=20,
                        verbose_name="author",
                    ),
                ),
                ("instruction", models.TextField(blank=True, verbose_name="instruction")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                (
                    "audit",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="audit.qualityaudit",
                    ),
                ),
                (
                    "draft",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="revisions", to="review.draft"
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.AddIndex(
            model_name="draft",
            index=models.Index(fields=["status", "priority", "waiting_since"], name="review_draf_status_b70988_idx"),
        ),
        migrations.AddIndex(
            model_name="draft",
            index=models.Index(fields=["status", "agent", "priority", "due_at"], name="review_draf_status_0222c9_idx"),
        ),
        migrations.AddConstraint(
            model_name="draft",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "pending")),
                fields=("conversation",),
                name="one_pending_draft_per_conversation",
            ),
        ),
        migrations.AddConstraint(
            model_name="draftrevision",
            constraint=models.UniqueConstraint(fields=("draft", "number"), name="one_revision_per_number"),
        ),
    ]
