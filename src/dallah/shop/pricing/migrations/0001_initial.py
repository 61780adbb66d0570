import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Coupon",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=40, unique=True, verbose_name="Coupon code")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("percent", "Percentage off"),
                            ("amount", "Amount off"),
                            ("free_shipping", "Free shipping"),
                        ],
                        max_length=20,
                        verbose_name="Type",
                    ),
                ),
                ("value", models.PositiveBigIntegerField(default=0)),
                ("minimum", models.PositiveBigIntegerField(default=0)),
                ("starts", models.DateTimeField(blank=True, null=True)),
                ("ends", models.DateTimeField(blank=True, null=True)),
                ("max_uses", models.PositiveIntegerField(blank=True, null=True)),
                ("max_per_customer", models.PositiveIntegerField(blank=True, null=True)),
                ("uses", models.PositiveIntegerField(default=0, editable=False)),
                ("is_active", models.BooleanField(default=True)),
            ],
        ),
        migrations.CreateModel(
            name="ShippingRate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="Name")),
                (
                    "name_en",
                    models.CharField(blank=True, max_length=100, verbose_name="Name in English"),
                ),
                (
                    "note",
                    models.CharField(
                        blank=True, max_length=200, verbose_name="Note for the shopper"
                    ),
                ),
                (
                    "note_en",
                    models.CharField(
                        blank=True, max_length=200, verbose_name="Note for the shopper in English"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("flat", "One fee"),
                            ("weight", "By weight"),
                            ("pickup", "Pickup"),
                        ],
                        default="flat",
                        max_length=10,
                        verbose_name="Type",
                    ),
                ),
                ("country_code", models.CharField(max_length=2, verbose_name="Country")),
                ("cities", models.JSONField(default=list)),
                ("fee", models.PositiveBigIntegerField(default=0, verbose_name="Fee")),
                ("included_grams", models.PositiveIntegerField(default=0)),
                ("per_kg", models.PositiveBigIntegerField(default=0)),
                ("free_above", models.PositiveBigIntegerField(blank=True, null=True)),
                ("is_active", models.BooleanField(default=True)),
                ("position", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Redemption",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order_id", models.UUIDField(unique=True)),
                ("customer", models.CharField(max_length=64)),
                (
                    "coupon",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="pricing.coupon",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["coupon", "customer"], name="redemption_by_customer")
                ],
            },
        ),
    ]
