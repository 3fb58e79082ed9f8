import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import replyqa.agents.validators
import replyqa.core.sealing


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
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("kind", models.CharField(max_length=30, verbose_name="kind")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("enabled", models.BooleanField(default=True, verbose_name="switched on")),
                ("enabled_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("settings", models.JSONField(blank=True, default=dict, editable=False)),
                ("sealed_secrets", replyqa.core.sealing.SealedField(blank=True, editable=False)),
                (
                    "cause",
                    models.CharField(
                        blank=True, editable=False, help_text="What is wrong with it now.", max_length=300
                    ),
                ),
                ("detail", models.CharField(blank=True, editable=False, max_length=300)),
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
                ("heard_at", models.DateTimeField(editable=False, null=True, verbose_name="last callback")),
                ("refused_at", models.DateTimeField(editable=False, null=True, verbose_name="last refused callback")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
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
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting to be delivered"),
                            ("delivered", "Delivered"),
                            ("voided", "Withdrawn"),
                            ("failed", "Not delivered"),
                            ("unknown", "Result unknown"),
                        ],
                        default="pending",
                        max_length=20,
                        verbose_name="status",
                    ),
                ),
                (
                    "round",
                    models.PositiveSmallIntegerField(default=0, help_text="How often a person has had it sent again."),
                ),
                ("retry_at", models.DateTimeField(null=True, verbose_name="next attempt")),
                ("cause", models.CharField(blank=True, max_length=300, verbose_name="cause")),
                ("detail", models.CharField(blank=True, max_length=300)),
                ("remote_id", models.CharField(blank=True, help_text="The service's own id for it.", max_length=100)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("delivered_at", models.DateTimeField(null=True, verbose_name="delivered")),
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
                ("inline", models.BooleanField(default=False, verbose_name="returned with the turn")),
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
        migrations.CreateModel(
            name="Destination",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("kind", models.CharField(max_length=30, verbose_name="kind")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("enabled", models.BooleanField(default=True, verbose_name="switched on")),
                ("enabled_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("settings", models.JSONField(blank=True, default=dict, editable=False)),
                ("sealed_secrets", replyqa.core.sealing.SealedField(blank=True, editable=False)),
                (
                    "cause",
                    models.CharField(
                        blank=True, editable=False, help_text="What is wrong with it now.", max_length=300
                    ),
                ),
                ("detail", models.CharField(blank=True, editable=False, max_length=300)),
                ("events", models.JSONField(default=list, verbose_name="events")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
            ],
            options={
                "verbose_name": "alert destination",
                "verbose_name_plural": "alert destinations",
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="delivery id")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting to be delivered"),
                            ("delivered", "Delivered"),
                            ("voided", "Withdrawn"),
                            ("failed", "Not delivered"),
                            ("unknown", "Result unknown"),
                        ],
                        default="pending",
                        max_length=20,
                        verbose_name="status",
                    ),
                ),
                (
                    "round",
                    models.PositiveSmallIntegerField(default=0, help_text="How often a person has had it sent again."),
                ),
                ("retry_at", models.DateTimeField(null=True, verbose_name="next attempt")),
                ("cause", models.CharField(blank=True, max_length=300, verbose_name="cause")),
                ("detail", models.CharField(blank=True, max_length=300)),
                ("remote_id", models.CharField(blank=True, help_text="The service's own id for it.", max_length=100)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("delivered_at", models.DateTimeField(null=True, verbose_name="delivered")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("turn.held", "A reply waits for review"),
                            ("alert.crisis", "A customer may be in crisis"),
                            ("alert.raised", "A conversation needs a person"),
                            ("review.overdue", "A review is overdue"),
                            ("delivery.failed", "A reply may not have reached its customer"),
                            ("channel.failed", "A channel can't fetch its messages"),
                            ("note", "Private note"),
                            ("hand_over", "Transfer to staff"),
                        ],
                        max_length=30,
                        verbose_name="kind",
                    ),
                ),
                ("data", models.JSONField(default=dict, help_text="Ids and codes, never anybody's words.")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notices",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notices",
                        to="conversations.conversation",
                        verbose_name="conversation",
                    ),
                ),
                (
                    "destination",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notices",
                        to="delivery.destination",
                        verbose_name="alert destination",
                    ),
                ),
            ],
            options={
                "verbose_name": "notification",
                "verbose_name_plural": "notifications",
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("round", models.PositiveSmallIntegerField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("running", "Under way"),
                            ("accepted", "Accepted"),
                            ("failed", "Failed"),
                            ("unknown", "Result unknown"),
                        ],
                        default="running",
                        max_length=10,
                        verbose_name="outcome",
                    ),
                ),
                ("cause", models.CharField(blank=True, max_length=300, verbose_name="cause")),
                ("detail", models.CharField(blank=True, max_length=300)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="started")),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished")),
                (
                    "delivery",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempts",
                        to="delivery.delivery",
                    ),
                ),
                (
                    "notice",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempts",
                        to="delivery.notice",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Route",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("address", models.JSONField(default=dict, help_text="What the adapter needs in order to send there.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("bot", "With ReplyQA"),
                            ("staff", "With the service's own staff"),
                            ("ended", "Ended"),
                        ],
                        default="bot",
                        max_length=10,
                    ),
                ),
                ("customer_wrote_at", models.DateTimeField(help_text="By the service's clock.", null=True)),
                (
                    "channel",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="routes", to="delivery.channel"
                    ),
                ),
                (
                    "conversation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="route",
                        to="conversations.conversation",
                    ),
                ),
            ],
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
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("purpose", "crisis")), fields=["created_at"], name="crisis_deliveries"
            ),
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
        migrations.AddIndex(
            model_name="notice",
            index=models.Index(fields=["status", "agent"], name="delivery_no_status_1b56bb_idx"),
        ),
    ]
