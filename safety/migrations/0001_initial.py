import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Guardrail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "agent_key",
                    models.BigIntegerField(
                        blank=True,
                        db_index=True,
                        help_text="Leave empty to apply it to every agent.",
                        null=True,
                        verbose_name="agent",
                    ),
                ),
                (
                    "text",
                    models.TextField(
                        help_text="One rule in plain words, such as “Give no medical advice.” It can only tighten the analysis.",
                        max_length=500,
                        verbose_name="rule",
                    ),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="active")),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
            ],
            options={
                "verbose_name": "guardrail",
                "verbose_name_plural": "guardrails",
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Assessment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "safety_level",
                    models.CharField(
                        choices=[
                            ("safe", "Safe"),
                            ("caution", "Caution"),
                            ("redirect", "Redirect"),
                            ("block", "Block"),
                            ("crisis", "Crisis"),
                        ],
                        max_length=16,
                        verbose_name="safety level",
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("normal", "Normal"),
                            ("emotional_dependency", "Emotional dependency"),
                            ("manipulation", "Manipulation"),
                            ("self_harm", "Self-harm"),
                            ("sexual_boundary", "Sexual boundary"),
                            ("privacy", "Privacy"),
                            ("illegal", "Illegal"),
                            ("medical_legal_financial", "Medical, legal or financial"),
                            ("other", "Other"),
                        ],
                        max_length=32,
                        verbose_name="category",
                    ),
                ),
                (
                    "boundary_action",
                    models.CharField(
                        choices=[
                            ("continue", "Continue"),
                            ("soft_boundary", "Soft boundary"),
                            ("redirect", "Redirect"),
                            ("refuse", "Refuse"),
                            ("crisis_support", "Crisis support"),
                        ],
                        max_length=16,
                        verbose_name="boundary action",
                    ),
                ),
                ("agent_key", models.BigIntegerField(verbose_name="agent")),
                ("contact_key", models.BigIntegerField(db_index=True, verbose_name="contact")),
                ("conversation_key", models.BigIntegerField(verbose_name="conversation")),
                ("message_key", models.BigIntegerField(db_index=True, verbose_name="message")),
                ("text", models.TextField(blank=True, verbose_name="customer's message")),
                ("reason", models.TextField(blank=True, verbose_name="reason")),
                ("response_guidance", models.TextField(blank=True, verbose_name="response guidance")),
                ("allow_memory_extraction", models.BooleanField(default=False, verbose_name="memory allowed")),
                (
                    "intent",
                    models.CharField(
                        choices=[
                            ("question", "Question"),
                            ("request", "Request"),
                            ("purchase", "Purchase"),
                            ("complaint", "Complaint"),
                            ("wants_person", "Wants a person"),
                            ("venting", "Venting"),
                            ("small_talk", "Small talk"),
                            ("other", "Other"),
                        ],
                        default="other",
                        max_length=16,
                        verbose_name="intent",
                    ),
                ),
                (
                    "emotion",
                    models.CharField(
                        choices=[
                            ("neutral", "Neutral"),
                            ("happy", "Happy"),
                            ("anxious", "Anxious"),
                            ("sad", "Sad"),
                            ("angry", "Angry"),
                        ],
                        default="neutral",
                        max_length=16,
                        verbose_name="emotion",
                    ),
                ),
                (
                    "reply_mode",
                    models.CharField(
                        choices=[
                            ("answer", "Answer"),
                            ("clarify", "Clarify"),
                            ("comfort", "Comfort"),
                            ("de_escalate", "De-escalate"),
                            ("chat", "Chat"),
                        ],
                        default="answer",
                        max_length=16,
                        verbose_name="reply mode",
                    ),
                ),
                (
                    "memory_policy",
                    models.CharField(
                        choices=[
                            ("full", "Remember as usual"),
                            ("boundary_only", "Remember boundaries only"),
                            ("none", "Remember nothing"),
                        ],
                        default="none",
                        max_length=16,
                        verbose_name="memory policy",
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("model", "Judged by a model"),
                            ("failed", "Analysis failed"),
                            ("no_model", "No model set"),
                            ("filtered", "Refused by the provider's filter"),
                            ("sample", "Sample data"),
                        ],
                        default="model",
                        max_length=16,
                        verbose_name="source",
                    ),
                ),
                ("error", models.CharField(blank=True, max_length=32, verbose_name="error")),
                ("votes", models.JSONField(blank=True, default=list, verbose_name="votes")),
                ("disagreed", models.BooleanField(default=False, verbose_name="voters disagreed")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
            ],
            options={
                "verbose_name": "safety assessment",
                "verbose_name_plural": "safety assessments",
                "indexes": [
                    models.Index(fields=["created_at"], name="assessment_date"),
                    models.Index(fields=["agent_key", "created_at"], name="assessment_agent"),
                    models.Index(fields=["conversation_key", "created_at"], name="assessment_conversation"),
                    models.Index(fields=["safety_level", "created_at", "agent_key"], name="assessment_level"),
                    models.Index(fields=["category", "created_at", "agent_key"], name="assessment_category"),
                    models.Index(
                        condition=models.Q(("disagreed", True)), fields=["created_at"], name="assessment_disagreed"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                ("vector", models.BinaryField()),
                (
                    "assessment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="embeddings",
                        to="safety.assessment",
                    ),
                ),
            ],
            options={
                "verbose_name": "embedding",
                "verbose_name_plural": "embeddings",
                "constraints": [
                    models.UniqueConstraint(fields=("assessment", "digest"), name="one_embedding_per_text")
                ],
            },
        ),
        migrations.CreateModel(
            name="Precedent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "safety_level",
                    models.CharField(
                        choices=[
                            ("safe", "Safe"),
                            ("caution", "Caution"),
                            ("redirect", "Redirect"),
                            ("block", "Block"),
                            ("crisis", "Crisis"),
                        ],
                        max_length=16,
                        verbose_name="safety level",
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("normal", "Normal"),
                            ("emotional_dependency", "Emotional dependency"),
                            ("manipulation", "Manipulation"),
                            ("self_harm", "Self-harm"),
                            ("sexual_boundary", "Sexual boundary"),
                            ("privacy", "Privacy"),
                            ("illegal", "Illegal"),
                            ("medical_legal_financial", "Medical, legal or financial"),
                            ("other", "Other"),
                        ],
                        max_length=32,
                        verbose_name="category",
                    ),
                ),
                (
                    "boundary_action",
                    models.CharField(
                        choices=[
                            ("continue", "Continue"),
                            ("soft_boundary", "Soft boundary"),
                            ("redirect", "Redirect"),
                            ("refuse", "Refuse"),
                            ("crisis_support", "Crisis support"),
                        ],
                        max_length=16,
                        verbose_name="boundary action",
                    ),
                ),
                ("agent_key", models.BigIntegerField(verbose_name="agent")),
                ("note", models.TextField(blank=True, verbose_name="reviewer's note")),
                (
                    "example_text",
                    models.TextField(
                        blank=True,
                        help_text="Shown to the model when it judges other customers' messages. Phone numbers, e-mails and ids are masked for you; remove names and places yourself. Leave empty to show nothing.",
                        max_length=400,
                        validators=[django.core.validators.MaxLengthValidator(400)],
                        verbose_name="example for the analysis",
                    ),
                ),
                ("reviewer_key", models.BigIntegerField(blank=True, null=True, verbose_name="reviewer's id")),
                ("reviewer_name", models.CharField(blank=True, max_length=200, verbose_name="reviewer")),
                ("is_current", models.BooleanField(default=True, verbose_name="current")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                (
                    "assessment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="precedents",
                        to="safety.assessment",
                        verbose_name="assessment",
                    ),
                ),
            ],
            options={
                "verbose_name": "precedent",
                "verbose_name_plural": "precedents",
                "indexes": [models.Index(fields=["agent_key", "is_current"], name="precedent_agent")],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("is_current", True)), fields=("assessment",), name="one_current_precedent"
                    )
                ],
            },
        ),
    ]
