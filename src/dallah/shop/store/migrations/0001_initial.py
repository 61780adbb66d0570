import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("pictures", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Store",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(
                        default=1, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("is_set_up", models.BooleanField(default=False)),
                ("name", models.CharField(blank=True, max_length=80, verbose_name="Shop name")),
                (
                    "name_en",
                    models.CharField(
                        blank=True, max_length=80, verbose_name="Shop name in English"
                    ),
                ),
                ("tagline", models.CharField(blank=True, max_length=120, verbose_name="Headline")),
                (
                    "tagline_en",
                    models.CharField(
                        blank=True, max_length=120, verbose_name="Headline in English"
                    ),
                ),
                (
                    "about",
                    models.CharField(blank=True, max_length=400, verbose_name="About the shop"),
                ),
                (
                    "about_en",
                    models.CharField(
                        blank=True, max_length=400, verbose_name="About the shop in English"
                    ),
                ),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="Shop email")),
                ("phone", models.CharField(blank=True, max_length=20, verbose_name="Shop phone")),
                (
                    "country_code",
                    models.CharField(default="SA", max_length=2, verbose_name="Country"),
                ),
                (
                    "currency",
                    models.CharField(default="SAR", max_length=3, verbose_name="Currency"),
                ),
                ("tax_rate", models.PositiveIntegerField(default=1500)),
                (
                    "prices_include_tax",
                    models.BooleanField(default=True, verbose_name="Prices include VAT"),
                ),
                (
                    "shipping_fee",
                    models.PositiveBigIntegerField(default=2500, verbose_name="Shipping fee"),
                ),
                (
                    "max_quantity",
                    models.PositiveIntegerField(
                        default=20, verbose_name="Most of one item in an order"
                    ),
                ),
                (
                    "banner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="pictures.picture",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="store_one_row")
                ],
            },
        ),
    ]
