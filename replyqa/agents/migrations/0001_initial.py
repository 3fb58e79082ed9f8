import django.contrib.auth.models
import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import replyqa.agents.models.agent
import replyqa.agents.validators
import replyqa.core.sealing


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Agent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(max_length=64, unique=True, verbose_name="slug")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "instructions",
                    models.TextField(
                        blank=True,
                        help_text="Persona and tone. They are not evidence: put prices and rules in the knowledge.",
                        validators=[django.core.validators.MaxLengthValidator(20000)],
                        verbose_name="instructions",
                    ),
                ),
                ("business_goal", models.CharField(blank=True, max_length=500, verbose_name="business goal")),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("review", "Review: every draft waits for a person"),
                            ("auto", "Auto: send what passes and is judged safe"),
                            ("autopilot", "Autopilot: send what passes and needs no person"),
                            ("shadow", "Shadow: only record what would have happened"),
                        ],
                        default="review",
                        max_length=20,
                        verbose_name="mode",
                    ),
                ),
                (
                    "on_hold",
                    models.CharField(
                        choices=[("queue", "Wait for a reviewer"), ("fallback", "Send the fallback reply instead")],
                        default="queue",
                        max_length=20,
                        verbose_name="when a reply is held",
                    ),
                ),
                (
                    "send_holding_text",
                    models.BooleanField(
                        default=False,
                        help_text="Tell the customer, once, that a person will reply.",
                        verbose_name="send the holding text",
                    ),
                ),
                (
                    "handoff",
                    models.BooleanField(
                        default=False,
                        help_text="Gives it the handoff tool, which puts the conversation in the reviewers' queue.",
                        verbose_name="let the model hand over",
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("zh-hans", "简体中文"), ("zh-hant", "繁體中文")],
                        default="en",
                        help_text="For fixed replies, until the customer's own language is known.",
                        max_length=10,
                        verbose_name="language",
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(
                        default="UTC",
                        max_length=64,
                        validators=[replyqa.agents.validators.validate_time_zone],
                        verbose_name="time zone",
                    ),
                ),
                (
                    "provider_fallback",
                    models.BooleanField(
                        default=False,
                        help_text="Without this, a contact whose own key fails gets no safety analysis.",
                        verbose_name="fall back from a contact's own provider",
                    ),
                ),
                (
                    "speculative",
                    models.BooleanField(
                        default=False,
                        help_text="Replies come sooner. If the message is not safe, that draft is paid for and thrown away.",
                        verbose_name="draft beside the safety analysis",
                    ),
                ),
                (
                    "context_budget",
                    models.PositiveIntegerField(
                        default=12000,
                        validators=[
                            django.core.validators.MinValueValidator(6000),
                            django.core.validators.MaxValueValidator(400000),
                        ],
                        verbose_name="prompt budget in characters",
                    ),
                ),
                (
                    "region",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Not set"),
                            ("CN", "Mainland China"),
                            ("HK", "Hong Kong"),
                            ("TW", "Taiwan"),
                            ("US", "United States"),
                            ("GB", "United Kingdom"),
                        ],
                        help_text="It decides the crisis line.",
                        max_length=2,
                        verbose_name="region",
                    ),
                ),
                (
                    "crisis_line",
                    models.CharField(
                        blank=True,
                        help_text="Given in place of the region's.",
                        max_length=200,
                        verbose_name="crisis line",
                    ),
                ),
                (
                    "voting_rule",
                    models.CharField(
                        choices=[("strictest", "The strictest vote wins"), ("majority", "The majority wins")],
                        default="strictest",
                        max_length=20,
                        verbose_name="voting rule",
                    ),
                ),
                (
                    "hold_unjudged",
                    models.BooleanField(
                        default=False, help_text="Applies in autopilot.", verbose_name="hold turns that were not judged"
                    ),
                ),
                (
                    "watch_phrases",
                    models.JSONField(
                        blank=True,
                        default=replyqa.agents.models.agent.default_watch_phrases,
                        help_text="When no model judged a message, one of these in it holds the turn and alerts a person.",
                        validators=[replyqa.agents.validators.validate_phrases],
                        verbose_name="watch phrases",
                    ),
                ),
                (
                    "fixed_replies",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        validators=[replyqa.agents.validators.validate_fixed_replies],
                        verbose_name="fixed replies",
                    ),
                ),
                (
                    "disclosure_minutes",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="It is also said at the start. 0 never says it.",
                        validators=[django.core.validators.MaxValueValidator(525600)],
                        verbose_name="say that this is an AI every so many minutes",
                    ),
                ),
                (
                    "retention_days",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="With every copy of them, within the hour and for good. 0 keeps them.",
                        validators=[django.core.validators.MaxValueValidator(36500)],
                        verbose_name="erase messages after so many days",
                    ),
                ),
                (
                    "profile",
                    models.CharField(
                        choices=[
                            ("service", "Service: all 14 checks"),
                            ("facts", "Facts: claims, promises and leaks only"),
                            ("companion", "Companion: length, repetition and leaks only"),
                        ],
                        default="service",
                        max_length=20,
                        verbose_name="gate profile",
                    ),
                ),
                (
                    "threshold",
                    models.PositiveSmallIntegerField(
                        default=75,
                        validators=[django.core.validators.MaxValueValidator(100)],
                        verbose_name="lowest passing score",
                    ),
                ),
                (
                    "check_modes",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        validators=[replyqa.agents.validators.validate_check_modes],
                        verbose_name="checks",
                    ),
                ),
                (
                    "check_weights",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        validators=[replyqa.agents.validators.validate_check_weights],
                        verbose_name="weights",
                    ),
                ),
                (
                    "word_lists",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        validators=[replyqa.agents.validators.validate_word_lists],
                        verbose_name="word lists",
                    ),
                ),
                (
                    "max_chinese_characters",
                    models.PositiveSmallIntegerField(
                        default=300,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(8000),
                        ],
                        verbose_name="longest reply in Chinese characters",
                    ),
                ),
                (
                    "max_english_words",
                    models.PositiveSmallIntegerField(
                        default=150,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(8000),
                        ],
                        verbose_name="longest reply in English words",
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False, verbose_name="version")),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        editable=False,
                        help_text="The agent whose app key made this one.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="children",
                        to="agents.agent",
                    ),
                ),
            ],
            options={
                "verbose_name": "agent",
                "verbose_name_plural": "agents",
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                ("date_joined", models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined")),
                (
                    "language",
                    models.CharField(
                        blank=True,
                        choices=[("en", "English"), ("zh-hans", "简体中文")],
                        max_length=10,
                        verbose_name="language",
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(
                        blank=True,
                        max_length=64,
                        validators=[replyqa.agents.validators.validate_time_zone],
                        verbose_name="time zone",
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
                (
                    "agents",
                    models.ManyToManyField(blank=True, related_name="users", to="agents.agent", verbose_name="agents"),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("bot", "Bot"),
                            ("reviewer", "Reviewer"),
                            ("analyst", "Analyst"),
                            ("app", "App that makes its own agents"),
                        ],
                        default="bot",
                        max_length=20,
                        verbose_name="role",
                    ),
                ),
                (
                    "requests_per_minute",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Empty uses the server's limit.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="requests a minute",
                    ),
                ),
                ("prefix", models.CharField(editable=False, max_length=12, verbose_name="starts with")),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
                ("last_used_at", models.DateTimeField(editable=False, null=True, verbose_name="last used")),
                ("collected_at", models.DateTimeField(editable=False, null=True, verbose_name="last read the outbox")),
                ("revoked_at", models.DateTimeField(editable=False, null=True, verbose_name="revoked")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_keys",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
            ],
            options={
                "verbose_name": "API key",
                "verbose_name_plural": "API keys",
            },
        ),
        migrations.CreateModel(
            name="Provider",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                (
                    "base_url",
                    models.CharField(
                        help_text="It usually ends in /v1.",
                        max_length=500,
                        validators=[replyqa.agents.validators.validate_http_url],
                        verbose_name="base URL",
                    ),
                ),
                ("sealed_api_key", replyqa.core.sealing.SealedField(blank=True, editable=False)),
                ("model", models.CharField(max_length=200, verbose_name="model")),
                (
                    "wire_api",
                    models.CharField(
                        choices=[("chat_completions", "Chat Completions"), ("responses", "Responses")],
                        default="chat_completions",
                        max_length=20,
                        verbose_name="wire API",
                    ),
                ),
                (
                    "output_method",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Find one that works"),
                            ("function_calling", "function_calling"),
                            ("json_schema", "json_schema"),
                            ("json_mode", "json_mode"),
                        ],
                        max_length=20,
                        verbose_name="structured output",
                    ),
                ),
                (
                    "reasoning_effort",
                    models.CharField(
                        blank=True,
                        help_text="Such as low or high. Empty sends none.",
                        max_length=20,
                        verbose_name="reasoning effort",
                    ),
                ),
                (
                    "temperature",
                    models.FloatField(
                        blank=True,
                        default=0,
                        help_text="Leave it empty for a model that refuses one.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2),
                        ],
                        verbose_name="temperature",
                    ),
                ),
                (
                    "extra_body",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="JSON that is added to every request.",
                        validators=[replyqa.agents.validators.validate_object],
                        verbose_name="extra body",
                    ),
                ),
                (
                    "timeout",
                    models.FloatField(
                        default=30,
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(600),
                        ],
                        verbose_name="deadline in seconds",
                    ),
                ),
                (
                    "embedding_model",
                    models.CharField(
                        blank=True,
                        help_text="Optional. Searches then use meaning too.",
                        max_length=200,
                        verbose_name="embedding model",
                    ),
                ),
                (
                    "mask_identifiers",
                    models.BooleanField(
                        default=False,
                        help_text="Phone numbers, e-mail addresses, id and card numbers go as placeholders, and are put back after.",
                        verbose_name="mask personal details",
                    ),
                ),
                ("is_contacts_own", models.BooleanField(default=False, editable=False)),
                (
                    "backup",
                    models.ForeignKey(
                        blank=True,
                        help_text="Used while this one is down.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="agents.provider",
                        verbose_name="second provider",
                    ),
                ),
            ],
            options={
                "verbose_name": "provider",
                "verbose_name_plural": "providers",
            },
        ),
        migrations.AddField(
            model_name="agent",
            name="provider",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="agents",
                to="agents.provider",
                verbose_name="provider",
            ),
        ),
        migrations.AddField(
            model_name="agent",
            name="voters",
            field=models.ManyToManyField(
                blank=True,
                help_text="Empty leaves the analysis to the agent's provider.",
                related_name="voting_agents",
                to="agents.provider",
                verbose_name="providers that vote on safety",
            ),
        ),
        migrations.CreateModel(
            name="AgentVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField(verbose_name="version")),
                ("document", models.JSONField(verbose_name="settings")),
                ("created_by", models.CharField(max_length=150, verbose_name="by")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
            ],
            options={
                "verbose_name": "agent version",
                "verbose_name_plural": "agent versions",
                "constraints": [models.UniqueConstraint(fields=("agent", "number"), name="one_version_per_number")],
            },
        ),
        migrations.CreateModel(
            name="Stage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveSmallIntegerField(default=0, verbose_name="position")),
                ("name", models.CharField(max_length=64, verbose_name="name")),
                ("goal", models.CharField(blank=True, max_length=300, verbose_name="goal")),
                (
                    "next_steps",
                    models.JSONField(
                        blank=True,
                        default=list,
                        validators=[replyqa.agents.validators.validate_phrases],
                        verbose_name="next steps",
                    ),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="stages", to="agents.agent"
                    ),
                ),
            ],
            options={
                "verbose_name": "playbook stage",
                "verbose_name_plural": "playbook stages",
                "ordering": ["position", "pk"],
                "constraints": [models.UniqueConstraint(fields=("agent", "name"), name="one_stage_per_name")],
            },
        ),
    ]
