from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0002_product_taxable_alter_stockmove_reason"),
    ]

    operations = [
        migrations.AddField(
            model_name="product",
            name="sale_terms",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AlterField(
            model_name="stockitem",
            name="product_id",
            field=models.BigIntegerField(db_index=True),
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
    ]
