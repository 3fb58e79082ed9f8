import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("conversations", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Summary",
            fields=[
                (
                    "conversation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="summary",
                        serialize=False,
                        to="conversations.conversation",
                        verbose_name="conversation",
                    ),
                ),
                ("text", models.TextField(blank=True, verbose_name="summary")),
                (
                    "read_up_to",
                    models.BigIntegerField(default=0, help_text="The id of the last message read. None is read twice."),
                ),
                (
                    "strictest_policy",
                    models.CharField(
                        choices=[
                            ("full", "Remember as usual"),
                            ("boundary_only", "Remember boundaries only"),
                            ("none", "Remember nothing"),
                        ],
                        default="full",
                        help_text="Of the messages read. Any later reply may repeat one of them, so replies come under it too.",
                        max_length=16,
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0, help_text="Counts people's changes: each voids a run under way."
                    ),
                ),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="updated")),
            ],
            options={
                "verbose_name": "summary",
                "verbose_name_plural": "summaries",
            },
        ),
        migrations.CreateModel(
            name="Memory",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("fact", "Fact"), ("profile", "Profile"), ("boundary", "Boundary")],
                        default="fact",
                        max_length=10,
                        verbose_name="kind",
                    ),
                ),
                ("field", models.CharField(blank=True, max_length=60, verbose_name="profile field")),
                ("text", models.TextField(max_length=300, verbose_name="text")),
                ("quote", models.TextField(verbose_name="the customer's words")),
                ("corrected_by", models.CharField(blank=True, max_length=150, verbose_name="corrected by")),
                (
                    "stated_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="said or corrected"),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                (
                    "contact",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memories",
                        to="conversations.contact",
                        verbose_name="contact",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memories",
                        to="conversations.message",
                        verbose_name="message",
                    ),
                ),
                (
                    "only_in",
                    models.ForeignKey(
                        help_text="What was said in a group chat or the playground stays there.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="conversations.conversation",
                        verbose_name="used only in",
                    ),
                ),
            ],
            options={
                "verbose_name": "memory",
                "verbose_name_plural": "memories",
            },
        ),
    ]
