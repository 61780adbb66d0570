import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="OrderKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("idempotency_key", models.CharField(max_length=64, unique=True)),
                ("request_digest", models.CharField(max_length=64)),
                ("order_id", models.UUIDField(unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Order",
            fields=[
                ("id", models.UUIDField(editable=False, primary_key=True, serialize=False)),
                ("number", models.BigIntegerField(db_index=True, verbose_name="Number")),
                ("secret", models.CharField(max_length=32)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Awaiting confirmation"),
                            ("confirmed", "Confirmed"),
                            ("shipped", "Shipped"),
                            ("delivered", "Delivered"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="pending",
                        max_length=20,
                        verbose_name="Status",
                    ),
                ),
                ("language", models.CharField(max_length=2)),
                ("created_at", models.DateTimeField(verbose_name="Date")),
                ("name", models.CharField(max_length=100, verbose_name="Name")),
                ("phone", models.CharField(max_length=20, verbose_name="Phone")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="Email")),
                ("country_code", models.CharField(max_length=2)),
                ("city", models.CharField(max_length=100)),
                ("district", models.CharField(blank=True, max_length=100)),
                ("line1", models.CharField(max_length=200)),
                ("short_address", models.CharField(blank=True, max_length=8)),
                ("note", models.CharField(blank=True, max_length=500)),
                (
                    "payment_method",
                    models.CharField(choices=[("cod", "Cash on delivery")], max_length=20),
                ),
                ("currency", models.CharField(max_length=3)),
                ("subtotal", models.PositiveBigIntegerField()),
                ("shipping", models.PositiveBigIntegerField()),
                ("tax", models.PositiveBigIntegerField()),
                ("tax_rate", models.PositiveIntegerField()),
                ("tax_included", models.BooleanField()),
                ("total", models.PositiveBigIntegerField(verbose_name="Total")),
                ("paid", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "verbose_name": "order",
                "verbose_name_plural": "orders",
                "indexes": [
                    models.Index(fields=["status", "id"], name="order_by_status"),
                    models.Index(fields=["phone", "status"], name="order_by_phone"),
                ],
            },
        ),
        migrations.CreateModel(
            name="OrderEvent",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "order_id",
                        "position",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("position", models.PositiveSmallIntegerField()),
                ("kind", models.CharField(max_length=20)),
                ("actor", models.CharField(blank=True, max_length=254)),
                ("created_at", models.DateTimeField()),
                (
                    "order",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="OrderLine",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "order_id",
                        "position",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("position", models.PositiveSmallIntegerField()),
                ("variant_id", models.BigIntegerField()),
                ("sku", models.CharField(max_length=100)),
                ("name", models.CharField(max_length=255)),
                ("name_en", models.CharField(max_length=255)),
                ("options", models.CharField(blank=True, max_length=310)),
                ("options_en", models.CharField(blank=True, max_length=310)),
                ("quantity", models.PositiveIntegerField()),
                ("unit_price", models.PositiveBigIntegerField()),
                ("total", models.PositiveBigIntegerField()),
                ("took_stock", models.BooleanField()),
                (
                    "order",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lines",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
    ]
