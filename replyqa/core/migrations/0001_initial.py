import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=50)),
                ("subject", models.BigIntegerField(help_text="The id of the row to work on.")),
                ("due_at", models.DateTimeField()),
                (
                    "wake_at",
                    models.DateTimeField(db_index=True, help_text="When the sweep next wakes a worker for it."),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                (
                    "requested",
                    models.BooleanField(default=True, help_text="Whether it was asked for since its last run began."),
                ),
                ("lease", models.UUIDField(null=True)),
                ("lease_until", models.DateTimeField(null=True)),
                ("last_error", models.CharField(blank=True, max_length=100)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("kind", "subject"), name="one_job_per_subject")],
            },
        ),
    ]
