import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.CharField(max_length=500, verbose_name="Receiving address")),
                ("events", models.JSONField(default=list)),
                (
                    "enabled",
                    models.BooleanField(default=True, verbose_name="Send events to this address"),
                ),
                ("secret", models.TextField()),
                ("old_secret", models.TextField(blank=True)),
                ("rotated_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("event_type", models.CharField(max_length=40)),
                ("subject", models.CharField(db_index=True, max_length=40)),
                ("body", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("delivered", "Delivered"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("status", models.PositiveSmallIntegerField(null=True)),
                (
                    "cause",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("status", "The receiver answered with an error."),
                            (
                                "gone",
                                "The receiver asked for no more events, so sending was switched off.",
                            ),
                            (
                                "unreachable",
                                "The receiver could not be reached, or answered too late.",
                            ),
                            ("refused", "The address is not on the public internet."),
                            ("off", "Sending to this address is switched off."),
                            ("no_secret", "The signing secret cannot be read. Make a new one."),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                ("attempted_at", models.DateTimeField(null=True)),
                (
                    "endpoint",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="deliveries",
                        to="webhooks.endpoint",
                    ),
                ),
            ],
        ),
    ]
