import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("pictures", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="StockItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("product_id", models.BigIntegerField(db_index=True)),
                ("quantity", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Category",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "slug",
                    models.CharField(
                        blank=True, max_length=120, unique=True, verbose_name="Name in the address"
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="Name")),
                (
                    "name_en",
                    models.CharField(blank=True, max_length=100, verbose_name="Name in English"),
                ),
                (
                    "description",
                    models.CharField(blank=True, max_length=400, verbose_name="Description"),
                ),
                (
                    "description_en",
                    models.CharField(
                        blank=True, max_length=400, verbose_name="Description in English"
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0, verbose_name="Position")),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.category",
                        verbose_name="Parent category",
                    ),
                ),
                (
                    "picture",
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
                "verbose_name": "category",
                "verbose_name_plural": "categories",
            },
        ),
        migrations.CreateModel(
            name="OldSlug",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=10)),
                ("slug", models.CharField(max_length=120)),
                ("target_id", models.BigIntegerField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("kind", "slug"), name="old_slug_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Product",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "slug",
                    models.CharField(
                        blank=True, max_length=120, unique=True, verbose_name="Name in the address"
                    ),
                ),
                (
                    "import_key",
                    models.CharField(blank=True, db_index=True, editable=False, max_length=300),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("published", "Published"), ("draft", "Draft")],
                        default="published",
                        max_length=10,
                        verbose_name="Status",
                    ),
                ),
                (
                    "featured",
                    models.BooleanField(default=False, verbose_name="Show on the home page"),
                ),
                ("name", models.CharField(max_length=255, verbose_name="Name")),
                (
                    "name_en",
                    models.CharField(blank=True, max_length=255, verbose_name="Name in English"),
                ),
                (
                    "summary",
                    models.CharField(blank=True, max_length=200, verbose_name="Short description"),
                ),
                (
                    "summary_en",
                    models.CharField(
                        blank=True, max_length=200, verbose_name="Short description in English"
                    ),
                ),
                ("description", models.TextField(blank=True, verbose_name="Description")),
                (
                    "description_en",
                    models.TextField(blank=True, verbose_name="Description in English"),
                ),
                (
                    "taxable",
                    models.BooleanField(default=True, verbose_name="VAT applies to this product"),
                ),
                ("options", models.JSONField(default=list)),
                (
                    "shared_stock",
                    models.BooleanField(default=False, verbose_name="All variants share one stock"),
                ),
                ("sale_terms", models.JSONField(default=list, editable=False)),
                ("sort_price", models.BigIntegerField(default=0, editable=False)),
                ("reprice_at", models.DateTimeField(editable=False, null=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "updated_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "categories",
                    models.ManyToManyField(
                        blank=True,
                        related_name="products",
                        to="catalog.category",
                        verbose_name="Categories",
                    ),
                ),
            ],
            options={
                "verbose_name": "product",
                "verbose_name_plural": "products",
            },
        ),
        migrations.CreateModel(
            name="ProductPicture",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("alt", models.CharField(blank=True, max_length=255)),
                (
                    "picture",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="pictures.picture",
                    ),
                ),
                (
                    "product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="gallery",
                        to="catalog.product",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sale",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="Name")),
                ("rate", models.PositiveSmallIntegerField()),
                ("starts", models.DateTimeField(blank=True, null=True)),
                ("ends", models.DateTimeField(blank=True, null=True)),
                ("categories", models.ManyToManyField(related_name="+", to="catalog.category")),
                ("products", models.ManyToManyField(related_name="+", to="catalog.product")),
            ],
        ),
        migrations.CreateModel(
            name="StockMove",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("delta", models.IntegerField()),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("order", "Sold"),
                            ("return", "Back from an order"),
                            ("adjustment", "Changed by staff"),
                            ("import", "Imported"),
                        ],
                        max_length=20,
                    ),
                ),
                ("order_id", models.UUIDField(db_index=True, null=True)),
                ("actor", models.CharField(blank=True, max_length=254)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="moves",
                        to="catalog.stockitem",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Variant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "sku",
                    models.CharField(blank=True, max_length=100, unique=True, verbose_name="SKU"),
                ),
                ("barcode", models.CharField(blank=True, max_length=64, verbose_name="Barcode")),
                ("choices", models.JSONField(default=list)),
                ("price", models.PositiveBigIntegerField(verbose_name="Price")),
                (
                    "compare_at",
                    models.PositiveBigIntegerField(
                        blank=True, null=True, verbose_name="Price before"
                    ),
                ),
                (
                    "sale_price",
                    models.PositiveBigIntegerField(
                        blank=True, null=True, verbose_name="Sale price"
                    ),
                ),
                (
                    "sale_starts",
                    models.DateTimeField(blank=True, null=True, verbose_name="Sale starts"),
                ),
                (
                    "sale_ends",
                    models.DateTimeField(blank=True, null=True, verbose_name="Sale ends"),
                ),
                ("grams", models.PositiveIntegerField(default=0, verbose_name="Weight in grams")),
                ("position", models.PositiveIntegerField(default=0)),
                (
                    "picture",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="pictures.picture",
                    ),
                ),
                (
                    "product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="variants",
                        to="catalog.product",
                    ),
                ),
                (
                    "stock",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.stockitem",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="product",
            index=models.Index(fields=["status", "sort_price", "id"], name="product_by_price"),
        ),
        migrations.AddIndex(
            model_name="product",
            index=models.Index(fields=["status", "featured", "id"], name="product_featured"),
        ),
        migrations.AddIndex(
            model_name="product",
            index=models.Index(
                condition=models.Q(("reprice_at__isnull", False)),
                fields=["reprice_at"],
                name="product_reprice",
            ),
        ),
    ]
