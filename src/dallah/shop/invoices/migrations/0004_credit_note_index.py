from django.db import migrations, models


class Migration(migrations.Migration):
    compatible = True

    dependencies = [("invoices", "0003_zatca")]

    operations = [
        migrations.AddIndex(
            model_name="invoice",
            index=models.Index(
                condition=models.Q(("position__gt", 0)), fields=["number"], name="credit_notes"
            ),
        ),
    ]
