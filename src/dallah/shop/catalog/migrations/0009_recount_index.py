from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [("catalog", "0008_partial_indexes")]

    operations = [
        migrations.AddIndex(
            model_name="stockmove",
            index=models.Index(
                condition=models.Q(("reason", "adjustment"), ("reason", "import"), _connector="OR"),
                fields=["item", "reason"],
                name="stock_recounts",
            ),
        ),
    ]
