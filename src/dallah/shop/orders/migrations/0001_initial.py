import django.db.models.deletion
import django.db.models.expressions
import django.db.models.functions.text
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="BlockedPhone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("phone", models.CharField(max_length=20, unique=True, verbose_name="Phone")),
                ("reason", models.CharField(blank=True, max_length=200, verbose_name="Reason")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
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
                            ("awaiting_payment", "Awaiting payment"),
                            ("pending", "Awaiting confirmation"),
                            ("confirmed", "Confirmed"),
                            ("shipped", "Shipped"),
                            ("delivered", "Delivered"),
                            ("cancelled", "Cancelled"),
                            ("refused", "Refused at the door"),
                            ("returned", "Returned"),
                        ],
                        default="pending",
                        max_length=20,
                        verbose_name="Status",
                    ),
                ),
                ("language", models.CharField(max_length=2)),
                ("created_at", models.DateTimeField(verbose_name="Date")),
                ("invoiced_at", models.DateTimeField(db_index=True, null=True)),
                ("version", models.PositiveIntegerField(default=0)),
                ("entered_by", models.CharField(blank=True, max_length=254)),
                ("customer_id", models.BigIntegerField(db_index=True, null=True)),
                ("name", models.CharField(max_length=100, verbose_name="Name")),
                ("phone", models.CharField(max_length=20, verbose_name="Phone")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="Email")),
                ("country_code", models.CharField(max_length=2)),
                ("city", models.CharField(max_length=100)),
                ("district", models.CharField(blank=True, max_length=100)),
                ("line1", models.CharField(max_length=200)),
                ("short_address", models.CharField(blank=True, max_length=8)),
                ("note", models.CharField(blank=True, max_length=500)),
                ("shipping_rate_id", models.BigIntegerField(null=True)),
                ("shipping_name", models.CharField(blank=True, max_length=100)),
                ("shipping_name_en", models.CharField(blank=True, max_length=100)),
                ("shipping_note", models.CharField(blank=True, max_length=200)),
                ("is_pickup", models.BooleanField(default=False)),
                ("carrier", models.CharField(blank=True, max_length=100, verbose_name="Carrier")),
                (
                    "tracking_number",
                    models.CharField(blank=True, max_length=100, verbose_name="Tracking number"),
                ),
                ("payment_method", models.CharField(max_length=30)),
                ("payment_name", models.CharField(blank=True, max_length=100)),
                ("payment_name_en", models.CharField(blank=True, max_length=100)),
                ("payment_instructions", models.TextField(blank=True)),
                ("coupon_code", models.CharField(blank=True, max_length=40)),
                ("coupon_kind", models.CharField(blank=True, max_length=20)),
                ("coupon_value", models.PositiveBigIntegerField(default=0)),
                ("currency", models.CharField(max_length=3)),
                ("subtotal", models.PositiveBigIntegerField()),
                ("discount", models.PositiveBigIntegerField(default=0)),
                ("shipping", models.PositiveBigIntegerField()),
                ("cod_fee", models.PositiveBigIntegerField(default=0)),
                ("tax", models.PositiveBigIntegerField()),
                ("tax_rate", models.PositiveIntegerField()),
                ("tax_included", models.BooleanField()),
                ("tax_shipping", models.BooleanField(default=True)),
                ("total", models.PositiveBigIntegerField(verbose_name="Total")),
                ("credited", models.PositiveBigIntegerField(default=0)),
                ("paid", models.PositiveBigIntegerField(default=0)),
                ("refunded", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "verbose_name": "order",
                "verbose_name_plural": "orders",
                "indexes": [
                    models.Index(fields=["status", "id"], name="order_by_status"),
                    models.Index(
                        condition=models.Q(
                            (
                                "paid__gt",
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        models.F("total"), "-", models.F("credited")
                                    ),
                                    "+",
                                    models.F("refunded"),
                                ),
                            )
                        ),
                        fields=["id"],
                        name="order_owed",
                    ),
                    models.Index(fields=["phone", "status"], name="order_by_phone"),
                    models.Index(
                        django.db.models.functions.text.Lower("email"), name="order_by_email"
                    ),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("credited__lte", models.F("total")),
                            ("refunded__lte", models.F("paid")),
                        ),
                        name="order_gives_back_no_more",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Credit",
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
                ("reason", models.CharField(max_length=200)),
                ("parts", models.JSONField()),
                ("total", models.PositiveBigIntegerField()),
                ("taxable", models.PositiveBigIntegerField()),
                ("tax", models.PositiveBigIntegerField()),
                ("restocked", models.BooleanField()),
                ("after_invoice", models.BooleanField()),
                ("created_at", models.DateTimeField(db_index=True)),
                (
                    "order",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="credits",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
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
                ("amount", models.BigIntegerField(null=True)),
                ("text", models.CharField(blank=True, max_length=500)),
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
                ("discount", models.PositiveBigIntegerField(default=0)),
                ("taxable", models.BooleanField(default=True)),
                ("grams", models.PositiveIntegerField(default=0)),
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
