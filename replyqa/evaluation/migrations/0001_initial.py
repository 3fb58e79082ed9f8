import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        ("conversations", "0001_initial"),
        ("pipeline", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="DataSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(allow_unicode=True, db_index=False, max_length=80, verbose_name="name")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("gate", "Gate cases"),
                            ("safety", "Safety cases"),
                            ("scenarios", "Scenarios"),
                            ("replies", "Replies to scenarios"),
                        ],
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                ("content_hash", models.CharField(blank=True, max_length=64, verbose_name="content hash")),
                ("frozen_at", models.DateTimeField(null=True, verbose_name="frozen")),
                ("created_by", models.CharField(max_length=150, verbose_name="by")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="data_sets",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
            ],
            options={
                "verbose_name": "data set",
                "verbose_name_plural": "data sets",
            },
        ),
        migrations.CreateModel(
            name="Case",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=128, verbose_name="id")),
                ("content", models.JSONField()),
                (
                    "contact",
                    models.ForeignKey(
                        help_text="Whose words it was made from. Erasing them erases it, even from a frozen set.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluation_cases",
                        to="conversations.contact",
                    ),
                ),
                (
                    "data_set",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cases",
                        to="evaluation.dataset",
                    ),
                ),
            ],
            options={
                "verbose_name": "case",
                "verbose_name_plural": "cases",
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("done", models.BooleanField(default=False)),
                ("finding", models.JSONField(default=dict, help_text="It has an `error` if no answer could be had.")),
                (
                    "case",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="evaluation.case"
                    ),
                ),
                (
                    "new",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="evaluation.case"
                    ),
                ),
                (
                    "old",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="evaluation.case"
                    ),
                ),
                (
                    "turn",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replays",
                        to="pipeline.turn",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("content", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "result",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="ratings", to="evaluation.result"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("gate", "Test of the gate"),
                            ("safety", "Test of the safety analysis"),
                            ("draft", "Replies to scenarios"),
                            ("score", "Rubric scores"),
                            ("compare", "Blind comparison"),
                            ("replay", "Replay"),
                        ],
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("awaiting_candidates", "Waiting for both sides to be frozen"),
                            ("running", "Running"),
                            ("awaiting_reviews", "Waiting for reviewers"),
                            ("stopped", "Stopped"),
                            ("done", "Done"),
                        ],
                        default="running",
                        max_length=30,
                        verbose_name="status",
                    ),
                ),
                (
                    "problem",
                    models.TextField(
                        blank=True, help_text="Why it stopped, if nobody stopped it.", verbose_name="problem"
                    ),
                ),
                (
                    "content_hashes",
                    models.JSONField(default=dict, help_text="Of each data set, by name, when the run began."),
                ),
                ("agent_version", models.PositiveIntegerField(verbose_name="agent version")),
                (
                    "settings",
                    models.JSONField(
                        default=dict, help_text="The agent's settings on trial, whole, so that it can resume."
                    ),
                ),
                ("by_people", models.BooleanField(default=False, verbose_name="judged by reviewers")),
                (
                    "judge",
                    models.CharField(
                        blank=True, help_text="A provider. Empty is the agent's.", max_length=100, verbose_name="judge"
                    ),
                ),
                (
                    "seed",
                    models.PositiveIntegerField(
                        default=0,
                        validators=[django.core.validators.MaxValueValidator(2147483647)],
                        verbose_name="seed",
                    ),
                ),
                ("analyse_again", models.BooleanField(default=False, verbose_name="judge each message's safety again")),
                ("draft_again", models.BooleanField(default=False, verbose_name="write each reply again")),
                (
                    "concurrency",
                    models.PositiveSmallIntegerField(
                        default=4,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(32),
                        ],
                        verbose_name="model calls at a time",
                    ),
                ),
                (
                    "limits",
                    models.JSONField(default=dict, help_text="What the command that began it holds the result to."),
                ),
                ("created_by", models.CharField(max_length=150, verbose_name="by")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="started")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
                (
                    "data_set",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="evaluation.dataset",
                        verbose_name="data set",
                    ),
                ),
                (
                    "new",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="evaluation.dataset",
                        verbose_name="new replies",
                    ),
                ),
                (
                    "old",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="evaluation.dataset",
                        verbose_name="old replies",
                    ),
                ),
            ],
            options={
                "verbose_name": "evaluation run",
                "verbose_name_plural": "evaluation runs",
            },
        ),
        migrations.AddField(
            model_name="result",
            name="run",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="results", to="evaluation.run"
            ),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.UniqueConstraint(fields=("agent", "name"), name="one_data_set_per_name"),
        ),
        migrations.AddConstraint(
            model_name="case",
            constraint=models.UniqueConstraint(fields=("data_set", "key"), name="one_case_per_id"),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(fields=["run", "done"], name="evaluation__run_id_91d114_idx"),
        ),
    ]
