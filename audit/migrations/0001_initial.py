import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("action", models.CharField(max_length=50, verbose_name="action")),
                ("actor_kind", models.CharField(max_length=10)),
                ("actor_key", models.BigIntegerField(null=True)),
                ("actor_name", models.CharField(max_length=150, verbose_name="by")),
                ("agent_key", models.BigIntegerField(null=True)),
                ("target_type", models.CharField(max_length=60, verbose_name="kind of object")),
                ("target_key", models.BigIntegerField(verbose_name="object id")),
                ("details", models.JSONField(default=dict, verbose_name="details")),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now, verbose_name="time"),
                ),
            ],
            options={
                "verbose_name": "audit event",
                "verbose_name_plural": "audit events",
                "indexes": [
                    models.Index(fields=["target_type", "target_key"], name="audit_event_target__e52181_idx"),
                    models.Index(fields=["agent_key", "created_at"], name="audit_event_agent_k_0c4904_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="QualityAudit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("agent_key", models.BigIntegerField()),
                ("contact_key", models.BigIntegerField(db_index=True)),
                ("conversation_key", models.BigIntegerField(db_index=True)),
                ("message_key", models.BigIntegerField(db_index=True)),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("draft", "First draft"),
                            ("rewrite", "Rewrite"),
                            ("before_sending", "Check before sending"),
                            ("advice", "Advice on a person's text"),
                        ],
                        max_length=20,
                        verbose_name="purpose",
                    ),
                ),
                ("case", models.JSONField(verbose_name="case")),
                ("verdict", models.JSONField(verbose_name="verdict")),
                ("passed", models.BooleanField(verbose_name="passed")),
                ("quality_score", models.PositiveSmallIntegerField(verbose_name="quality score")),
                ("scenario", models.CharField(max_length=30, verbose_name="scenario")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
            ],
            options={
                "verbose_name": "quality audit",
                "verbose_name_plural": "quality audits",
                "indexes": [
                    models.Index(fields=["agent_key", "created_at"], name="audit_quali_agent_k_f7cece_idx"),
                    models.Index(
                        fields=["created_at", "agent_key", "conversation_key", "purpose", "passed"],
                        name="audit_quali_created_31ca21_idx",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="FailedCheck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("check_id", models.CharField(max_length=40, verbose_name="check")),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("draft", "First draft"),
                            ("rewrite", "Rewrite"),
                            ("before_sending", "Check before sending"),
                            ("advice", "Advice on a person's text"),
                        ],
                        max_length=20,
                    ),
                ),
                ("agent_key", models.BigIntegerField()),
                ("message_key", models.BigIntegerField(db_index=True)),
                ("created_at", models.DateTimeField()),
                (
                    "audit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="failed_checks",
                        to="audit.qualityaudit",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["created_at", "agent_key", "check_id", "purpose", "audit"],
                        name="audit_faile_created_6958db_idx",
                    ),
                    models.Index(fields=["check_id", "audit", "message_key"], name="audit_faile_check_i_39778c_idx"),
                ],
            },
        ),
    ]
