import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Edition",
            fields=[
                (
                    "agent",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="knowledge_edition",
                        serialize=False,
                        to="agents.agent",
                    ),
                ),
                ("stamp", models.UUIDField(default=uuid.uuid4, help_text="Made anew by every change.")),
                (
                    "embedded_with",
                    models.CharField(blank=True, help_text="The model that has seen every entry.", max_length=200),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("expires_at", models.DateTimeField(blank=True, null=True, verbose_name="expires")),
                ("imported_by", models.CharField(max_length=150, verbose_name="imported by")),
                ("imported_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="imported")),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="knowledge_sources",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
            ],
            options={
                "verbose_name": "knowledge source",
                "verbose_name_plural": "knowledge sources",
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(blank=True, max_length=200, verbose_name="title")),
                ("text", models.TextField(verbose_name="text")),
                (
                    "record",
                    models.JSONField(default=list, editable=False, help_text="A table row, as [column, value] pairs."),
                ),
                (
                    "expires_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="From then on it is no longer evidence.",
                        null=True,
                        verbose_name="expires",
                    ),
                ),
                ("terms", models.BinaryField(help_text="What searches match: see terms.py.")),
                (
                    "digest",
                    models.CharField(
                        editable=False, help_text="Of the title and text. It finds the vector.", max_length=32
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="knowledge",
                        to="agents.agent",
                        verbose_name="agent",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="knowledge.source",
                        verbose_name="source",
                    ),
                ),
            ],
            options={
                "verbose_name": "knowledge entry",
                "verbose_name_plural": "knowledge entries",
            },
        ),
        migrations.CreateModel(
            name="Vector",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model", models.CharField(max_length=200)),
                ("digest", models.CharField(max_length=32)),
                (
                    "values",
                    models.BinaryField(
                        help_text="Little-endian float32, of length 1. Empty if the provider refused the text."
                    ),
                ),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.agent"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(fields=("agent", "name"), name="one_source_per_name"),
        ),
        migrations.AddConstraint(
            model_name="vector",
            constraint=models.UniqueConstraint(fields=("agent", "model", "digest"), name="one_vector_per_text"),
        ),
    ]
