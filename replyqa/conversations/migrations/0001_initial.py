import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("safety", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Contact",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("external_id", models.CharField(max_length=160, verbose_name="id")),
                ("name", models.CharField(blank=True, max_length=200, verbose_name="name")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="first seen")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contacts",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
                (
                    "provider",
                    models.OneToOneField(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="contact",
                        to="agents.provider",
                    ),
                ),
            ],
            options={
                "verbose_name": "contact",
                "verbose_name_plural": "contacts",
            },
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("external_id", models.CharField(max_length=160, verbose_name="id")),
                (
                    "kind",
                    models.CharField(
                        choices=[("live", "Live"), ("sample", "Sample data"), ("playground", "Playground")],
                        default="live",
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                ("is_group", models.BooleanField(default=False, verbose_name="group chat")),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("zh-hans", "简体中文"), ("zh-hant", "繁體中文")],
                        max_length=10,
                        verbose_name="language",
                    ),
                ),
                ("stage", models.CharField(blank=True, max_length=64, verbose_name="stage")),
                ("safety_level", models.CharField(blank=True, max_length=20, verbose_name="highest safety level")),
                ("high_risk", models.BooleanField(default=False, verbose_name="high risk")),
                (
                    "support_until",
                    models.DateTimeField(
                        blank=True,
                        help_text="Until then, drafts leave the persona out.",
                        null=True,
                        verbose_name="supporting until",
                    ),
                ),
                ("taken_over_by", models.CharField(blank=True, max_length=150, verbose_name="taken over by")),
                ("disclosed_at", models.DateTimeField(editable=False, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="started")),
                (
                    "last_message_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="last message"),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conversations",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
                (
                    "contact",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conversations",
                        to="conversations.contact",
                        verbose_name="contact",
                    ),
                ),
            ],
            options={
                "verbose_name": "conversation",
                "verbose_name_plural": "conversations",
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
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
                ("text", models.TextField(blank=True, verbose_name="text")),
                ("external_id", models.CharField(blank=True, help_text="The sender's own id for it.", max_length=200)),
                ("metadata_json", models.JSONField(blank=True, default=dict, verbose_name="metadata")),
                ("high_risk", models.BooleanField(default=False, verbose_name="high risk")),
                ("withdrawn", models.BooleanField(default=False, verbose_name="withdrawn before delivery")),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now, verbose_name="time"),
                ),
                (
                    "assessment",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="message",
                        to="safety.assessment",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="conversations.conversation",
                        verbose_name="conversation",
                    ),
                ),
                (
                    "sender",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="conversations.contact",
                        verbose_name="contact",
                    ),
                ),
            ],
            options={
                "verbose_name": "message",
                "verbose_name_plural": "messages",
            },
        ),
        migrations.CreateModel(
            name="Alert",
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
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("crisis", "Crisis"),
                            ("crisis_vote", "One model voted for crisis"),
                            ("self_harm", "Self-harm was mentioned"),
                            ("filtered", "The provider's content filter refused the message"),
                            ("watch_phrase", "A watch phrase in a message that was not judged"),
                            ("repeated_caution", "Repeated caution"),
                            ("handoff", "The agent handed the conversation over"),
                            ("action_unknown", "An action's result is unknown"),
                            ("unreadable", "A picture, voice message or file"),
                            ("customer_waiting", "The customer wrote during a take-over"),
                        ],
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("open", "Open"), ("closed", "Closed")],
                        default="open",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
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
                "verbose_name": "alert",
                "verbose_name_plural": "alerts",
            },
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField(verbose_name="note")),
                ("written_by", models.CharField(max_length=150, verbose_name="by")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notes",
                        to="conversations.conversation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OpenItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("question", "Open question"), ("todo", "To-do"), ("risk", "Risk")],
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                ("text", models.TextField(verbose_name="text")),
                ("action", models.CharField(blank=True, max_length=20, verbose_name="action")),
                (
                    "taken_on_by",
                    models.CharField(
                        blank=True,
                        help_text="Only a to-do that a person took on is evidence.",
                        max_length=150,
                        verbose_name="taken on by",
                    ),
                ),
                ("due_at", models.DateTimeField(blank=True, null=True, verbose_name="due")),
                ("closed_at", models.DateTimeField(blank=True, null=True, verbose_name="closed")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="open_items",
                        to="conversations.conversation",
                        verbose_name="conversation",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="conversations.message",
                        verbose_name="message",
                    ),
                ),
            ],
            options={
                "verbose_name": "follow-up",
                "verbose_name_plural": "follow-ups",
            },
        ),
        migrations.AddConstraint(
            model_name="contact",
            constraint=models.UniqueConstraint(fields=("agent", "external_id"), name="one_contact_per_id"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["agent", "last_message_at"], name="conversatio_agent_i_378f48_idx"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("high_risk", True)), fields=["last_message_at"], name="high_risk_conversations"
            ),
        ),
        migrations.AddConstraint(
            model_name="conversation",
            constraint=models.UniqueConstraint(fields=("agent", "external_id"), name="one_conversation_per_id"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id", ""), _negated=True),
                fields=("conversation", "external_id"),
                name="one_message_per_id",
            ),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["status", "priority", "waiting_since"], name="conversatio_status_0084d8_idx"),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["status", "agent", "priority", "due_at"], name="conversatio_status_4b7e4f_idx"),
        ),
        migrations.AddConstraint(
            model_name="alert",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "open")), fields=("conversation", "kind"), name="one_open_alert_per_kind"
            ),
        ),
        migrations.AddIndex(
            model_name="openitem",
            index=models.Index(
                condition=models.Q(("closed_at", None)), fields=["due_at"], name="open_items_by_due_time"
            ),
        ),
    ]
