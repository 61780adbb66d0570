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
                (
                    "colour",
                    models.CharField(default="#1f4a3d", max_length=7, verbose_name="Main colour"),
                ),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="Shop email")),
                ("phone", models.CharField(blank=True, max_length=20, verbose_name="Shop phone")),
                (
                    "whatsapp",
                    models.CharField(blank=True, max_length=20, verbose_name="WhatsApp number"),
                ),
                (
                    "registration_number",
                    models.CharField(
                        blank=True, max_length=30, verbose_name="Commercial registration"
                    ),
                ),
                (
                    "invoices_enabled",
                    models.BooleanField(default=True, verbose_name="Issue invoices"),
                ),
                (
                    "seller_name",
                    models.CharField(
                        blank=True, max_length=127, verbose_name="Seller's legal name"
                    ),
                ),
                (
                    "seller_address",
                    models.CharField(blank=True, max_length=300, verbose_name="Seller's address"),
                ),
                (
                    "vat_number",
                    models.CharField(blank=True, max_length=30, verbose_name="VAT number"),
                ),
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
                    "max_quantity",
                    models.PositiveIntegerField(
                        default=20, verbose_name="Most of one item in an order"
                    ),
                ),
                (
                    "tax_shipping",
                    models.BooleanField(
                        default=True, verbose_name="Charge VAT on shipping and fees"
                    ),
                ),
                (
                    "cod_enabled",
                    models.BooleanField(default=True, verbose_name="Accept cash on delivery"),
                ),
                (
                    "cod_fee",
                    models.PositiveBigIntegerField(default=0, verbose_name="Cash on delivery fee"),
                ),
                (
                    "cod_max",
                    models.PositiveBigIntegerField(
                        blank=True, null=True, verbose_name="Largest cash order"
                    ),
                ),
                (
                    "cod_remind_hours",
                    models.PositiveSmallIntegerField(blank=True, default=24, null=True),
                ),
                ("cod_expire_days", models.PositiveSmallIntegerField(blank=True, null=True)),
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
                (
                    "logo",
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
