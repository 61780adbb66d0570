from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [("cart", "0001_initial")]

    operations = [migrations.AddField("cart", "attempts", models.TextField(db_default=""))]
