import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import replyqa.agents.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("audit", "0001_initial"),
        ("conversations", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Channel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(default="api", max_length=30, verbose_name="kind")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("allow_list_on", models.BooleanField(default=False, verbose_name="send only to the allow-list")),
                (
                    "allow_list",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="Contact ids.",
                        validators=[replyqa.agents.validators.validate_phrases],
                        verbose_name="allow-list",
                    ),
                ),
                ("private_only", models.BooleanField(default=True, verbose_name="private chats only")),
                (
                    "max_characters",
                    models.PositiveIntegerField(
                        default=8000,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(8000),
                        ],
                        verbose_name="longest message in characters",
                    ),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="channels",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
            ],
            options={
                "verbose_name": "channel",
                "verbose_name_plural": "channels",
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="delivery id")),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("reply", "Reply"),
                            ("interim", "Said beside a tool call"),
                            ("holding", "Holding text"),
                            ("fallback", "Fallback reply"),
                            ("refusal", "Refusal"),
                            ("crisis", "Crisis reply"),
                            ("manual", "Manual message"),
                        ],
                        max_length=20,
                        verbose_name="purpose",
                    ),
                ),
                (
                    "request_key",
                    models.CharField(blank=True, help_text="Makes a repeated manual send harmless.", max_length=128),
                ),
                ("overridden", models.BooleanField(default=False, verbose_name="sent by override")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting to be delivered"),
                            ("delivered", "Delivered"),
                            ("voided", "Withdrawn"),
                        ],
                        default="pending",
                        max_length=20,
                        verbose_name="status",
                    ),
                ),
                ("inline", models.BooleanField(default=False, verbose_name="returned with the turn")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("delivered_at", models.DateTimeField(null=True, verbose_name="delivered")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
                (
                    "audit",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="deliveries",
                        to="audit.qualityaudit",
                    ),
                ),
                (
                    "channel",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="deliveries",
                        to="delivery.channel",
                        verbose_name="channel",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="conversations.conversation",
                        verbose_name="conversation",
                    ),
                ),
                (
                    "in_reply_to",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="conversations.message",
                    ),
                ),
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="delivery",
                        to="conversations.message",
                        verbose_name="message",
                    ),
                ),
            ],
            options={
                "verbose_name": "delivery",
                "verbose_name_plural": "outbox",
            },
        ),
        migrations.AddConstraint(
            model_name="channel",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "api")), fields=("agent",), name="one_api_channel_per_agent"
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["status", "agent"], name="delivery_de_status_717e5a_idx"),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(fields=("in_reply_to", "purpose"), name="one_delivery_per_purpose"),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(
                condition=models.Q(("request_key", ""), _negated=True),
                fields=("conversation", "request_key"),
                name="one_send_per_request",
            ),
        ),
    ]
