import django.db.models.deletion
from django.db import migrations, models

import replyqa.core.sealing


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("conversations", "0001_initial"),
        ("delivery", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Attachment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("picture", "Picture"),
                            ("voice", "Voice message"),
                            ("video", "Video"),
                            ("file", "File"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "sealed_reference",
                    replyqa.core.sealing.SealedField(
                        blank=True, help_text="What the adapter fetches it by. Emptied once that is over."
                    ),
                ),
                ("content", models.BinaryField(default=b"")),
                (
                    "content_type",
                    models.CharField(blank=True, help_text="Empty until it has been fetched.", max_length=100),
                ),
                ("cause", models.CharField(blank=True, max_length=300)),
                ("detail", models.CharField(blank=True, max_length=300)),
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attachment",
                        to="conversations.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ServiceAccount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("open_kfid", models.CharField(max_length=64)),
                ("cursor", models.CharField(blank=True, max_length=200)),
                ("sealed_token", replyqa.core.sealing.SealedField(blank=True, help_text="From the latest callback.")),
                ("token_at", models.DateTimeField(null=True)),
                (
                    "channel",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="service_accounts",
                        to="delivery.channel",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("channel", "open_kfid"), name="one_cursor_per_account")
                ],
            },
        ),
    ]
