import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="OrderBatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("confirm", "Confirm"),
                            ("ship", "Mark as shipped"),
                            ("deliver", "Mark as delivered"),
                            ("pay", "Record a payment"),
                            ("cancel", "Cancel the orders"),
                            ("cancel_flood", "Cancel all from the same network"),
                            ("book", "Book with a carrier"),
                            ("check_sheet", "Check the sheet"),
                            ("record_sheet", "Record the sheet"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Under way"),
                            ("done", "Finished"),
                            ("stopped", "Stopped"),
                        ],
                        default="running",
                        max_length=10,
                    ),
                ),
                ("actor", models.CharField(max_length=254)),
                ("role", models.CharField(max_length=20)),
                ("language", models.CharField(max_length=2)),
                ("total", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("options", models.JSONField()),
                ("items", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="ItemResult",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("order_id", models.UUIDField(null=True)),
                ("fault", models.TextField()),
                ("plan", models.JSONField(null=True)),
                ("paid", models.PositiveBigIntegerField(default=0)),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="order_batches.orderbatch",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("batch", "position"), name="one_result_each")
                ],
            },
        ),
    ]
