from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [
        ("catalog", "0001_initial"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="product",
            name="product_featured",
        ),
        migrations.AddIndex(
            model_name="product",
            index=models.Index(
                fields=["status", "featured", "id", "sort_price"], name="product_picks"
            ),
        ),
        migrations.AddIndex(
            model_name="product",
            index=models.Index(
                fields=["status", "id", "featured", "sort_price"], name="product_by_id"
            ),
        ),
    ]
