from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="product",
            name="taxable",
            field=models.BooleanField(default=True, verbose_name="VAT applies to this product"),
        ),
        migrations.AlterField(
            model_name="stockmove",
            name="reason",
            field=models.CharField(
                choices=[
                    ("order", "Sold"),
                    ("return", "Back from an order"),
                    ("adjustment", "Changed by staff"),
                    ("import", "Imported"),
                ],
                max_length=20,
            ),
        ),
    ]
