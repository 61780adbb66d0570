from typing import Any

from django.db import migrations, models
from django.db.models import F


class RemoveReplacedConstraint(migrations.RemoveConstraint):
    """On SQLite, adding the replacement rebuilds the table, and that removes this one too."""

    def database_forwards(self, app_label: str, schema_editor: Any, *states: Any) -> None:
        if schema_editor.connection.vendor != "sqlite":
            super().database_forwards(app_label, schema_editor, *states)


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0003_network_hash"),
    ]

    operations = [
        RemoveReplacedConstraint(
            model_name="order",
            name="order_gives_back_no_more",
        ),
        migrations.RemoveIndex(
            model_name="order",
            name="order_owed",
        ),
        migrations.AddField(
            model_name="order",
            name="cash_at_door",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="order",
            name="hold",
            field=models.CharField(
                blank=True,
                choices=[
                    ("paying", "A payment for it is still being processed by the gateway."),
                    ("refunded", "Part of its payment was refunded at the gateway."),
                    ("disputed", "The customer has disputed its payment with the bank."),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="order",
            name="price_at_door",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="order",
            name="sheet_cash",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="order",
            name="sheet_number",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="order",
            name="with_courier",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="orderevent",
            name="method",
            field=models.CharField(blank=True, max_length=30),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(
                    paid__gt=F("total") - F("credited") - F("with_courier") + F("refunded")
                ),
                fields=["id"],
                name="order_owed",
            ),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(paid__lt=F("total") - F("credited") + F("refunded"))
                | models.Q(with_courier__gt=0),
                fields=["status", "id"],
                name="order_outstanding",
            ),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(("hold", ""), _negated=True), fields=["id"], name="order_on_hold"
            ),
        ),
        migrations.AddConstraint(
            model_name="order",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    credited__lte=F("total"), refunded__lte=F("paid") + F("with_courier")
                ),
                name="order_gives_back_no_more",
            ),
        ),
    ]
